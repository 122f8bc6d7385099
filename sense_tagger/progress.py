"""Tell the user what is going on. All of it goes to stderr, which leaves stdout to results."""

import logging
import sys
from collections.abc import Callable, Iterable, Iterator, Sized
from contextlib import contextmanager
from typing import TypeVar

Item = TypeVar("Item")

log = logging.getLogger("sense_tagger")

_bar_is_showing = False


@contextmanager
def progress_bar(
    description: str, total: float | None = None, shown: bool = True
) -> Iterator[Callable[[float], None]]:
    """A bar with the time left, on a terminal only. Yields the function that advances it."""
    global _bar_is_showing
    if _bar_is_showing or not shown or not sys.stderr.isatty():
        yield lambda steps: None
        return
    from rich.console import Console
    from rich.progress import Progress

    _bar_is_showing = True
    try:
        with Progress(console=Console(stderr=True), transient=True, redirect_stdout=False) as bar:
            task = bar.add_task(description, total=total)
            yield lambda steps: bar.advance(task, steps)
    finally:
        _bar_is_showing = False


def track(items: Iterable[Item], description: str, total: int | None = None) -> Iterator[Item]:
    with progress_bar(description, len(items) if isinstance(items, Sized) else total) as advance:
        for item in items:
            yield item
            advance(1)
