"""The stretch of a line that a model reads: its own sentence, in plain spelling."""

import re
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from sense_tagger.corpus.old_print import normalised
from sense_tagger.lines import Line

_ABBREVIATIONS = [
    "p",
    "pp",
    "v",
    "vs",
    "cf",
    "ch",
    "chap",
    "vol",
    "viz",
    "fig",
    "figs",
    "sec",
    "sect",
    "no",
    "nos",
    "op",
    "cit",
    "mr",
    "mrs",
    "ms",
    "dr",
    "st",
    "prof",
]
_SENTENCE_END = re.compile(r"""\n|[.!?]["')\]]*(?= ["'(\[]*[A-ZÀ-Þ])""")
_ENDS_IN_ABBREVIATION = re.compile(
    rf"\b(?:(?i:{'|'.join(_ABBREVIATIONS)})|[A-HJ-Z]|[a-z]\.[a-z])\Z"
)
_PLAIN = (
    *(("_", ""), ("*", ""), ("``", '"'), ("''", '"'), ("--", " - "), ("—", " - "), ("–", "-")),
    *(("‘", "'"), ("’", "'"), ("“", '"'), ("”", '"')),
)
_TOKENISER_SPACE = re.compile(r" (?=[,.;:!?)%]|n't\b|'(?:s|d|m|ll|re|ve)\b)|(?<=\() ")
_SHOUTED = re.compile(r"[A-Z][A-Z']+")


class Window(NamedTuple):
    left: str
    target: str
    right: str


# A text that is cut just before each of its targets. The first part leads up to the first target.
Passage = tuple[str, ...]


def sentence_ends(text: str) -> list[int]:
    return [
        end.end()
        for end in _SENTENCE_END.finditer(text)
        if end[0] != "."
        or not _ENDS_IN_ABBREVIATION.search(text, max(0, end.start() - 5), end.start())
    ]


def plain_spelling(text: str) -> str:
    text = normalised(text)
    for written, plain in _PLAIN:
        text = text.replace(written, plain)
    return _TOKENISER_SPACE.sub("", text)


def sentence_window(line: Line, left_words: int, right_words: int) -> Window:
    """At most so many words to each side, so that a line's answer rests on nothing far away."""
    # Twice the words, as a tokenised text spends a place on each punctuation mark.
    left = plain_spelling(" ".join(line.left.rsplit(" ", 2 * left_words)[-2 * left_words :]))
    right = plain_spelling(" ".join(line.right.split(" ", 2 * right_words)[: 2 * right_words]))
    target = normalised(line.target)
    left = left[max(sentence_ends(left + target[:1]), default=0) :]
    right = right[: min(sentence_ends(right), default=len(right))]
    left = " ".join(left.split()[-left_words:])
    right = " " * right.startswith(" ") + " ".join(right.split()[:right_words])
    # Capitals for emphasis would break a cased encoder's words into meaningless pieces.
    if not target.islower() and not target.istitle():
        left, right = (_SHOUTED.sub(lambda word: word[0].lower(), side) for side in (left, right))
        target = target.lower()
    return Window(left, target, right.rstrip())


def passage_of(text: str, starts: Sequence[int]) -> Passage:
    """`starts` are the targets' offsets, in order."""
    parts = (" ".join(text[a:b].split()) for a, b in pairwise((0, *starts, len(text))))
    return tuple(plain_spelling(part).strip() for part in parts)
