"""A trained head: layers with ReLU between them and softmax after. Using one needs only NumPy."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

# A weight with a column for each output, and a bias. NumPy arrays, or tensors while training.
Layer = tuple[Any, Any]


def logits(x: Any, layers: Sequence[Layer], dropout: Callable[[Any], Any] = lambda x: x) -> Any:
    *hidden, (weight, bias) = layers
    for hidden_weight, hidden_bias in hidden:
        x = dropout((x @ hidden_weight + hidden_bias).clip(min=0))
    return x @ weight + bias


def softmax(scores: np.ndarray) -> np.ndarray:
    raised = np.exp(scores - scores.max(axis=1, keepdims=True))
    return raised / raised.sum(axis=1, keepdims=True)


@dataclass(frozen=True)
class Network:
    layers: tuple[Layer, ...]
    # What standardises a vector before the first layer.
    mean: np.ndarray | None = None
    spread: np.ndarray | None = None

    @property
    def width(self) -> int:
        return self.layers[0][0].shape[0]

    def standardise(self, vectors: Any) -> Any:
        return vectors if self.mean is None else (vectors - self.mean) / self.spread

    def predict_proba(self, vectors: Any) -> np.ndarray:
        return softmax(logits(self.standardise(vectors), self.layers))

    def to_arrays(self) -> dict[str, np.ndarray]:
        arrays = {"mean": self.mean, "spread": self.spread}
        for number, (weight, bias) in enumerate(self.layers):
            arrays |= {f"weight{number}": weight, f"bias{number}": bias}
        return {name: np.ascontiguousarray(a) for name, a in arrays.items() if a is not None}

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, np.ndarray]) -> "Network":
        depth = sum(name.startswith("weight") for name in arrays)
        layers = tuple((arrays[f"weight{n}"], arrays[f"bias{n}"]) for n in range(depth))
        return cls(layers, arrays.get("mean"), arrays.get("spread"))
