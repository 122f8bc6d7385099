"""Work that a forked process cannot do itself, done for it in a new interpreter.

multiprocessing's own `spawn` would run the user's script again, which, written for `fork`, need
not guard against that. It also refuses to start from a pool's worker.
"""

import os
import subprocess
import sys
import threading
from collections.abc import Callable, Iterable
from contextlib import suppress
from multiprocessing.connection import Connection, Pipe
from typing import Any

from sense_tagger.errors import SenseTaggerError


class FreshProcess:
    """Stands for the callable `make(*arguments)`. The process ends when this one does."""

    def __init__(self, make: Callable[..., Callable[[list[Any]], Any]], *arguments: Any) -> None:
        self._turn = threading.Lock()
        self._connection, theirs = Pipe()
        with theirs:
            self._process = subprocess.Popen(
                [sys.executable, "-P", "-m", __name__, str(theirs.fileno())],
                stdin=subprocess.DEVNULL,
                pass_fds=[theirs.fileno()],
                env=os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)},
            )
        self._connection.send((make, arguments))

    def __call__(self, items: Iterable[Any]) -> Any:
        request = list(items)
        try:
            with self._turn:
                self._connection.send(request)
                return self._connection.recv()
        except (EOFError, ConnectionError):
            raise SenseTaggerError(
                f"This worker's encoder stopped with status {self._process.wait()}; "
                "use n_process=1, or the CPU."
            ) from None


def _serve(connection: Connection) -> None:
    make, arguments = connection.recv()
    work = make(*arguments)
    with suppress(EOFError, ConnectionError):
        while True:
            connection.send(work(connection.recv()))


if __name__ == "__main__":
    _serve(Connection(int(sys.argv[1])))
