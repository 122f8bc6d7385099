"""Make Ctrl-C stop a command, whatever a library does with the exception."""

import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def interrupts_held() -> Iterator[None]:
    """Put off Ctrl-C until the end of a block that would swallow it."""
    earlier = signal.getsignal(signal.SIGINT)
    if threading.current_thread() is not threading.main_thread() or earlier is None:
        yield
        return
    held: list[int] = []
    signal.signal(signal.SIGINT, lambda number, frame: held.append(number))
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, earlier)
        if held:
            signal.raise_signal(signal.SIGINT)


@contextmanager
def quiet_exit_on_interrupt() -> Iterator[None]:
    """A library that is interrupted while it loads may raise any error in place of Ctrl-C's."""
    pressed: list[int] = []

    def interrupt(number: int, frame: object) -> None:
        pressed.append(number)
        raise KeyboardInterrupt

    # A job in the background has been told to ignore it.
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, interrupt)
    try:
        yield
    except (Exception, KeyboardInterrupt):
        if pressed:
            raise SystemExit(128 + signal.SIGINT) from None
        raise
