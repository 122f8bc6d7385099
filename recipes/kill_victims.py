"""Run sense-tagger's commands in processes that start at once, with the libraries loaded."""

import multiprocessing
import os
import signal
import sys
import tempfile
import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from multiprocessing.connection import Connection
from pathlib import Path

from sense_tagger.cli.app import main

# Otherwise nearly every moment of a command's life would fall among its imports.
_FORKS = multiprocessing.get_context("forkserver")
_FORKS.set_forkserver_preload(
    [
        *("sense_tagger.cli.app", "sense_tagger.model.tied", "torch._dynamo"),
        *(f"sense_tagger.workflows.{name}" for name in ("pre_annotate", "margin", "teach")),
        *("sense_tagger.workflows.labels", "huggingface_hub.file_download", "filelock"),
        # Typer would load these in each process.
        *("pydantic.type_adapter", "pydantic.fields", "pydantic.main"),
    ]
)


@dataclass(frozen=True)
class Ending:
    status: int | None
    # Whether it died before the command had returned.
    cut_short: bool
    seconds: float
    output: str


def _run(arguments: Sequence[str], output: str, parent: Connection) -> None:
    # As a shell does for a job, so that a signal can be sent to it and its children alone.
    os.setpgid(0, 0)
    signal.signal(signal.SIGINT, signal.default_int_handler)
    with Path(output).open("ab") as file:
        for stream in (1, 2):
            os.dup2(file.fileno(), stream)
    sys.argv = ["sense-tagger", *arguments]
    parent.send("begun")
    try:
        main()
    finally:
        parent.send("ended")


class Command:
    """A command line, which is running by the time that the constructor returns."""

    def __init__(self, *arguments: str | Path) -> None:
        self._output = tempfile.NamedTemporaryFile()  # noqa: SIM115 (it is closed in `wait`)
        self._news, child = _FORKS.Pipe(duplex=False)
        given = (list(map(str, arguments)), self._output.name, child)
        self._process = _FORKS.Process(target=_run, args=given)
        self._process.start()
        child.close()
        self._news.recv()
        self._begun = time.monotonic()

    def ends_within(self, seconds: float) -> bool:
        return self._news.poll(seconds)

    def signal(self, number: int) -> None:
        """To its process group, as a terminal would send it."""
        assert self._process.pid
        with suppress(ProcessLookupError):
            os.killpg(self._process.pid, number)

    def wait(self) -> Ending:
        try:
            cut_short = self._news.recv() != "ended"
        except EOFError:
            cut_short = True
        seconds = time.monotonic() - self._begun
        self._process.join()
        with self._output, self._news:
            return Ending(self._process.exitcode, cut_short, seconds, self._output.read().decode())
