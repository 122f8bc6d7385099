"""Tell annotators' pages that a command is watching, also while that command retrains."""

import threading
from collections.abc import Mapping, Sequence
from contextlib import suppress

from sense_tagger.annotation.doccano.client import Doccano, DoccanoError
from sense_tagger.annotation.doccano.plug_in import promise_next_round

_BEAT_SECONDS = 5
# After a kill, a page goes on promising a round for at most this long.
_PROMISE_SECONDS = 20


class Heartbeat:
    def __init__(self) -> None:
        self._projects: Mapping[Doccano, Sequence[int]] = {}
        self._ended = threading.Event()
        self._thread = threading.Thread(target=self._beat, daemon=True)

    def __enter__(self) -> "Heartbeat":
        self._thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._ended.set()
        self._thread.join()
        self._promise(0)

    def cover(self, projects: Mapping[Doccano, Sequence[int]]) -> None:
        if projects != self._projects:
            self._projects = projects
            self._promise(_PROMISE_SECONDS)

    def _beat(self) -> None:
        while not self._ended.wait(_BEAT_SECONDS):
            self._promise(_PROMISE_SECONDS)

    def _promise(self, seconds: float) -> None:
        for doccano, projects in self._projects.items():
            # The command itself notices a server that is down, and says so.
            with suppress(DoccanoError):
                if doccano.has_plug_in:
                    promise_next_round(doccano, projects, seconds)
