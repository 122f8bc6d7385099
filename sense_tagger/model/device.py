"""Where torch does its work. A command or a spaCy component sets it once, for all that it calls."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache
from importlib.metadata import version

from sense_tagger.errors import SenseTaggerError

_chosen = ContextVar("device", default="auto")


@cache
def resolve_device(name: str) -> str:
    """Turn auto, cpu, cuda or mps into a device that this machine has."""
    # A CPU-only build answers the question without the second that importing torch takes.
    if name == "cpu" or (name == "auto" and version("torch").endswith("+cpu")):
        return "cpu"
    import torch

    present = {"cuda": torch.cuda.is_available(), "mps": torch.backends.mps.is_available()}
    if name == "auto":
        return "cuda" if present["cuda"] else "cpu"
    if not present.get(name):
        raise SenseTaggerError(f"torch finds no '{name}' device here; use --device cpu or auto.")
    return name


@contextmanager
def using_device(name: str) -> Iterator[None]:
    """A device that this machine lacks is refused before any work is done."""
    if name != "auto":
        resolve_device(name)
    before = _chosen.set(name)
    try:
        yield
    finally:
        _chosen.reset(before)


def current_device() -> str:
    return resolve_device(_chosen.get())
