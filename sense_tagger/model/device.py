"""Where torch does its work."""

from functools import cache
from importlib.metadata import version

from sense_tagger.errors import SenseTaggerError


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
