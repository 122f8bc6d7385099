"""Tell cheaply, by Doccano's own counts, when annotators have moved on or finished."""

import time
from typing import Any

from sense_tagger.annotation.doccano.client import Doccano
from sense_tagger.words import Word

POLL_SECONDS = 2
# A project with so few lines left may be finished before the next poll, and is asked more often.
_NEARLY_DONE, _QUICK_POLL_SECONDS = 10, 0.15


class Lookout:
    def __init__(self) -> None:
        self._seen: dict[str, tuple[Word, dict[tuple[Doccano, int], Any]]] = {}

    def has_moved(self, word: Word, projects: list[tuple[Doccano, int]]) -> bool:
        """Whether the word or its projects' counts differ from those at the last look."""
        counts = {(doccano, remote): doccano.progress(remote) for doccano, remote in projects}
        before, self._seen[word.name] = self._seen.get(word.name), (word, counts)
        return (word, counts) != before or not counts

    def _left(self, name: str) -> dict[tuple[Doccano, int], int | None]:
        return {project: x and x["remaining"] for project, x in self._seen[name][1].items()}

    def all_confirmed(self, word: Word) -> bool:
        return set(self._left(word.name).values()) == {0}

    def rest(self) -> None:
        """Until the next poll, or until a project is finished."""
        end = time.monotonic() + POLL_SECONDS
        left = (pair for name in self._seen for pair in self._left(name).items())
        ending = [project for project, lines in left if lines and lines <= _NEARLY_DONE]
        while time.monotonic() < end:
            time.sleep(_QUICK_POLL_SECONDS)
            counts = (doccano.progress(remote) for doccano, remote in ending)
            if not all(each and each["remaining"] for each in counts):
                return
