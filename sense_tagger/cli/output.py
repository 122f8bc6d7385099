"""Print results: as JSON, or as text that stays plain when it is piped."""

import dataclasses
import io
import json
import sys
from collections.abc import Callable, Iterable, Sequence
from contextlib import redirect_stdout
from pathlib import Path
from typing import Any, TextIO, TypeVar

from sense_tagger.corpus.metadata import without_controls
from sense_tagger.hints import command_line, quoted

Result = TypeVar("Result")


class _Printable(io.TextIOBase):
    """Names and lines come from users' files, and must not drive her terminal."""

    def __init__(self, stream: TextIO) -> None:
        self.stream = stream

    def write(self, text: str) -> int:
        return self.stream.write(without_controls(text))

    def flush(self) -> None:
        self.stream.flush()

    def isatty(self) -> bool:
        return self.stream.isatty()

    def fileno(self) -> int:
        # Rich asks for it when the reader of a pipe has gone, as `head` does.
        return self.stream.fileno()


def emit(result: Result, as_json: bool, show: Callable[[Result], None]) -> None:
    if as_json:
        print(json.dumps(result, default=_plain, indent=2))
    else:
        with redirect_stdout(_Printable(sys.stdout)):
            show(result)
    sys.stdout.flush()


def _plain(value: Any) -> Any:
    if dataclasses.is_dataclass(value):
        return {field.name: getattr(value, field.name) for field in dataclasses.fields(value)}
    if isinstance(value, set | frozenset):
        return sorted(value)
    return value.tolist() if hasattr(value, "tolist") else str(value)


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    from rich.box import SIMPLE_HEAD
    from rich.console import Console
    from rich.table import Column, Table
    from rich.text import Text

    terminal = sys.stdout.isatty()
    # Text, since Rich would read a corpus's "[b]" as markup.
    columns = (Column(Text(without_controls(name)), overflow="fold") for name in header)
    table = Table(*columns, box=SIMPLE_HEAD if terminal else None, pad_edge=False, show_edge=False)
    for row in rows:
        table.add_row(*(Text("" if cell is None else without_controls(str(cell))) for cell in row))
    # Rich's own escape codes must get through.
    stream = sys.stdout.stream if isinstance(sys.stdout, _Printable) else sys.stdout
    Console(file=stream, width=None if terminal else 10_000).print(table)


def workspace_option(workspace: Path | None) -> str:
    """What a suggested command has to end in, to run in the workspace that the user named."""
    return f" --workspace {quoted(str(workspace))}" if workspace else ""


def shortened(path: Path) -> str:
    return str(path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path)


def command(workspace: Path | None, *arguments: str) -> str:
    return command_line(*arguments) + workspace_option(workspace)
