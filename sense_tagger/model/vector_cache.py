"""Vectors that have been computed before, kept in the user's cache folder."""

from collections.abc import Mapping, Sequence

import numpy as np

from sense_tagger.caches import Cache
from sense_tagger.lines import Line

# A line's text, in three parts. Its window would do as a key, but takes longer to cut than all
# else that is done with a cached vector.
Context = tuple[str, str, str]


def context_of(line: Line) -> Context:
    return line.left, line.target, line.right


class VectorCache:
    def __init__(self, name: str) -> None:
        self._cache = Cache("vectors", name)

    def read(self, contexts: Sequence[Context]) -> dict[Context, np.ndarray]:
        return {key: np.frombuffer(x, np.float16) for key, x in self._cache.read(contexts).items()}

    def write(self, vectors: Mapping[Context, np.ndarray]) -> None:
        self._cache.write({context: vector.tobytes() for context, vector in vectors.items()})
