"""Where torch does its work. A command or a spaCy component sets it once, for all that it calls."""

import ctypes
import os
import runpy
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache
from importlib.metadata import distribution

from sense_tagger.errors import SenseTaggerError

_DRIVER = "nvcuda.dll" if os.name == "nt" else "libcuda.so.1"
_chosen = ContextVar("device", default="auto")


def _may_have_gpu() -> bool:
    """Found without the seconds that importing torch takes.

    Its version number does not tell, as PyPI's builds for Windows and macOS have no "+cpu".
    """
    build = runpy.run_path(str(distribution("torch").locate_file("torch/version.py")))
    if not build.get("cuda"):
        # torch calls AMD's GPUs "cuda" too.
        return bool(build.get("hip"))
    try:
        ctypes.CDLL(_DRIVER)
    except OSError:
        return False
    return True


@cache
def resolve_device(name: str) -> str:
    """Turn auto, cpu, cuda or mps into a device that this machine has."""
    if name == "cpu" or (name == "auto" and not _may_have_gpu()):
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
