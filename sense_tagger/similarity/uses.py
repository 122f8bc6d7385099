"""Find the word or phrase to compare within its sentence."""

import re
from typing import NamedTuple

from sense_tagger.errors import SenseTaggerError


class Use(NamedTuple):
    sentence: str
    start: int
    end: int

    @property
    def text(self) -> str:
        return self.sentence[self.start : self.end]

    def replaced_by(self, phrase: str) -> "Use":
        sentence = self.sentence[: self.start] + phrase + self.sentence[self.end :]
        return Use(sentence, self.start, self.start + len(phrase))


def find_use(phrase: str, sentence: str) -> Use:
    """The occurrence in [square brackets], else the first; case and spacing do not matter."""
    pattern = r"\s+".join(map(re.escape, phrase.split()))
    if marked := re.search(rf"\[({pattern})\]", sentence, re.IGNORECASE):
        return Use(sentence, *marked.span()).replaced_by(marked[1])
    if found := re.search(rf"(?<!\w){pattern}(?!\w)", sentence, re.IGNORECASE):
        return Use(sentence, *found.span())
    raise SenseTaggerError(
        f"{phrase[:60]!r} is not in the sentence {sentence[:80]!r}; give the word or phrase in "
        "the form that it has there."
    )
