"""Find the word or phrase to compare within its sentence."""

import re
from typing import NamedTuple

from sense_tagger.errors import SenseTaggerError


class Use(NamedTuple):
    sentence: str
    start: int
    end: int


def find_use(phrase: str, sentence: str) -> Use:
    """The occurrence in [square brackets], else the first; case and spacing do not matter."""
    pattern = r"\s+".join(map(re.escape, phrase.split()))
    if marked := re.search(rf"\[({pattern})\]", sentence, re.IGNORECASE):
        unmarked = sentence[: marked.start()] + marked[1] + sentence[marked.end() :]
        return Use(unmarked, marked.start(), marked.start() + len(marked[1]))
    if found := re.search(rf"(?<!\w){pattern}(?!\w)", sentence, re.IGNORECASE):
        return Use(sentence, *found.span())
    raise SenseTaggerError(
        f"{phrase[:60]!r} is not in the sentence {sentence[:80]!r}; give the word or phrase in "
        "the form that it has there."
    )
