"""Vectors that have been computed before, kept in the user's cache folder."""

from collections.abc import Mapping, Sequence

import numpy as np

from sense_tagger.caches import Cache
from sense_tagger.model.windows import Window


class VectorCache:
    def __init__(self, name: str) -> None:
        self._cache = Cache("vectors", name)

    def read(self, windows: Sequence[Window]) -> dict[Window, np.ndarray]:
        return {key: np.frombuffer(x, np.float16) for key, x in self._cache.read(windows).items()}

    def write(self, vectors: Mapping[Window, np.ndarray]) -> None:
        self._cache.write({window: vector.tobytes() for window, vector in vectors.items()})
