"""Words that have their tags joined to them, as in saw_VVD, saw/VBD or saw|see|VERB."""

import re
from collections.abc import Callable
from functools import partial
from statistics import mode

# A part of speech, in any tag set that writes capitals.
TAG = re.compile(r"[A-Z][A-Z0-9$:+*@_-]{0,11}")
_MARKS = "_/|\\#^~§"
# Ordinary words have these in them too, so they join only tags in capitals.
_COMMON_MARKS = "-.:+*=@[({"
_SAMPLE_CHARACTERS = 8_000
_ANGLE_TAG = re.compile(r"<[^<>\n]*>")
_LETTER = re.compile(r"[^\W\d_]")


def tag_remover(text: str) -> Callable[[str], str] | None:
    """What takes the tags off, if most words at the start of this text have one."""
    sample = _ANGLE_TAG.sub(" ", text[:_SAMPLE_CHARACTERS])
    tokens = sample.split()
    for mark in _MARKS + _COMMON_MARKS:
        if 2 * sample.count(mark) <= len(tokens):
            continue
        words = list(filter(_LETTER.search, tokens))
        tagged = [parts for word in words if _is_tagged(parts := word.split(mark), mark)]
        if 2 * len(tagged) > len(words):
            return partial(_tags(tagged, re.escape(mark)).sub, "")
    return None


def _is_tagged(parts: list[str], mark: str) -> bool:
    if len(parts) < 2 or not all(parts) or not _LETTER.search("".join(parts[1:])):
        return False
    return mark in _MARKS or bool(TAG.fullmatch(parts[-1].rstrip("])}")))


def _tags(tagged: list[list[str]], mark: str) -> re.Pattern[str]:
    first, last = (sum(bool(TAG.fullmatch(parts[end])) for parts in tagged) for end in (0, -1))
    if first == len(tagged) > 2 * last:
        return re.compile(rf"(?<!\S)[^\s{mark}]++{mark}(?=\S)")
    # Counted from the end, as a word may have the mark in it: and/or/CC.
    fields = mode(map(len, tagged)) - 1
    return re.compile(rf"(?:{mark}[^\s{mark}<>]++){{1,{fields}}}(?![^\s<>])")
