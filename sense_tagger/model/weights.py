"""Read a checkpoint's weights under one set of names, with an adapter's change added."""

import re
from collections.abc import Iterator, Mapping
from pathlib import Path

import numpy as np
from safetensors import safe_open
from safetensors.numpy import load_file

from sense_tagger.model.settings import EncoderSettings

_BODY = re.compile(r"(?:\w+\.)?((?:embeddings|encoder\.layer\.(\d+))\..*)")


def steady_product(left: np.ndarray, right: np.ndarray) -> np.ndarray:
    """In single precision the last bit would depend on the threads, and quantising magnifies it."""
    return (left.astype(np.float64) @ right.astype(np.float64)).astype(np.float32)


def adapter_changes(settings: EncoderSettings) -> Iterator[tuple[str, np.ndarray]]:
    """Each adapted weight's name, and what is added to it."""
    factors = load_file(settings.adapter_file) if settings.adapter_file else {}
    for name in (key.removesuffix(".up") for key in factors if key.endswith(".up")):
        yield f"{name}.weight", steady_product(factors[f"{name}.up"], factors[f"{name}.down"])


def read_weights(checkpoint: Path, settings: EncoderSettings) -> Mapping[str, np.ndarray]:
    weights = {}
    with safe_open(checkpoint / "model.safetensors", "numpy") as file:
        for key in file.keys():  # noqa: SIM118 (the file is no dict)
            part = _BODY.fullmatch(key)
            if part and int(part[2] or 0) < settings.layers:
                name = part[1].replace(".gamma", ".weight").replace(".beta", ".bias")
                weights[name] = file.get_tensor(key).astype(np.float32)
    for name, change in adapter_changes(settings):
        weights[name] += change
    return weights
