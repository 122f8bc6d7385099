"""Build a document's text from paragraphs, and a paragraph from tokens."""

import re
from collections.abc import Iterable

from sense_tagger.lines import Span

# A paragraph's text, and whether it is a note.
Paragraph = tuple[str, bool]

_NO_SPACE_BEFORE = re.compile(r"[.,;:!?%)\]}”’…]+|['’](?:s|d|m|re|ve|ll)|n['’]t", re.IGNORECASE)
_NO_SPACE_AFTER = frozenset("([{“‘$£€")
_TOKENISER_SPACE = re.compile(
    rf" (?=(?:{_NO_SPACE_BEFORE.pattern})(?!\S))|(?<=(?<!\S)[(\[{{“‘$£€]) ", re.IGNORECASE
)
# The Penn Treebank's spellings, which taggers have taken over.
_PENN_SIGNS = {"-LRB-": "(", "-RRB-": ")", "-LSB-": "[", "-RSB-": "]", "-LCB-": "{", "-RCB-": "}"}
_PENN_SIGN = re.compile("|".join(_PENN_SIGNS))


def join_paragraphs(paragraphs: Iterable[Paragraph]) -> tuple[str, tuple[Span, ...]]:
    """The text, with single spaces and a blank line between paragraphs, and its notes."""
    texts, notes, start = [], [], 0
    for raw, is_note in paragraphs:
        if text := " ".join(raw.split()):
            texts.append(text)
            if is_note:
                notes.append((start, start + len(text)))
            start += len(text) + 2
    return "\n\n".join(texts), tuple(notes)


def space_between(before: str, token: str) -> str:
    """For formats that do not record their spaces."""
    return "" if before in _NO_SPACE_AFTER or _NO_SPACE_BEFORE.fullmatch(token) else " "


def untokenised(text: str) -> str:
    """As `space_between`, for tokens that have been joined by single spaces."""
    return _TOKENISER_SPACE.sub("", _PENN_SIGN.sub(lambda sign: _PENN_SIGNS[sign[0]], text))
