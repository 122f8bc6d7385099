"""What a token is, for n-grams and collocates, and for the page's search, which must find them."""

import re
from collections.abc import Iterable
from typing import Any

from sense_tagger.corpus.old_print import BREAK_SIGNS, HYPHENS
from sense_tagger.model.windows import plain_spelling

# Named outright, since `\w` would cut words at the vowel signs of Indic scripts.
_PUNCTUATION = r"!-/:-@\[-`{-~¡«»¿।\u2010-\u205e\u3001-\u303f"
# JavaScript reads these patterns too.
_WORD = rf"[^\s{_PUNCTUATION}]+"
_TOKEN = re.compile(rf"{_WORD}(?:['-]{_WORD})*|\S")
# The stretch within which spelling may change: "don’t", "do n't", "per- ceive".
_STRETCH = re.compile(rf"\S+(?:(?:(?<=[{HYPHENS}{BREAK_SIGNS}]) | (?=[nN]['’]|['’]))\S+)*")
# A keyboard may give these, though the corpus has none.
_TYPED = "‘’“”–—æœſ"


def tokenise(plain: str) -> list[str]:
    """For text in plain spelling. A punctuation mark is a token, and so is "don't"."""
    return _TOKEN.findall(plain.lower())


def search_data(texts: Iterable[str]) -> dict[str, Any]:
    """The patterns, and the plain spelling of each stretch of these texts that has another."""
    stretches = {*_STRETCH.findall("\n".join(set(texts))), *_TYPED}
    spelt = ((each, plain_spelling(each)) for each in stretches if not _is_plain(each))
    return {
        "word": _WORD,
        "stretch": _STRETCH.pattern,
        "spellings": sorted((written, plain) for written, plain in spelt if written != plain),
    }


def _is_plain(stretch: str) -> bool:
    """A quick test that spares most words the slow one."""
    return stretch.isascii() and stretch.rstrip(",.;").isalnum()
