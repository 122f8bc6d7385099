"""The one place where lines become vectors."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property, lru_cache
from itertools import islice
from pathlib import Path
from typing import TypeVar

import numpy as np

from sense_tagger.lines import Line, digest
from sense_tagger.model.checkpoints import checkpoint_folder
from sense_tagger.model.cuda_runner import CudaRunner
from sense_tagger.model.device import current_device
from sense_tagger.model.pieces import Splitter
from sense_tagger.model.runners import RUNNER_VERSION, OnnxRunner, TorchRunner, can_quantise
from sense_tagger.model.settings import EncoderSettings
from sense_tagger.model.vector_cache import Context, VectorCache, context_of
from sense_tagger.model.windows import Window, sentence_window
from sense_tagger.progress import progress_bar

Item = TypeVar("Item")

# The unit of work that is cached, and so the most that an interrupt can lose.
CHUNK = 2048


def chunks(items: Iterable[Item], size: int = CHUNK) -> Iterator[list[Item]]:
    remaining = iter(items)
    while chunk := list(islice(remaining, size)):
        yield chunk


class Encoder:
    """Loads its model only when it meets a line that the cache lacks."""

    _cache_prefix = ""

    def __init__(self, settings: EncoderSettings, device: str) -> None:
        self.settings = settings
        self.device = device

    @cached_property
    def _checkpoint(self) -> Path:
        return checkpoint_folder(self.settings.name)

    @cached_property
    def _quantised(self) -> bool:
        return self.settings.quantised and self.device == "cpu" and can_quantise(self._checkpoint)

    @cached_property
    def splitter(self) -> Splitter:
        return Splitter(self._checkpoint, self.settings)

    @cached_property
    def _runner(self) -> OnnxRunner | TorchRunner | CudaRunner:
        if self.device == "cuda":
            return CudaRunner(self._checkpoint, self.settings, self.device)
        if self._quantised:
            return OnnxRunner(self._checkpoint, self.settings)
        return TorchRunner(self._checkpoint, self.settings, self.device)

    @property
    def cache(self) -> VectorCache:
        made_by = f"{RUNNER_VERSION}{self._checkpoint.resolve()}{self.settings.key}{self.device}"
        return VectorCache(self._cache_prefix + digest(made_by, 16))

    def windows(self, lines: Iterable[Line]) -> list[Window]:
        return [sentence_window(line, self.settings.left, self.settings.right) for line in lines]

    def compute(
        self, windows: Sequence[Window], advance: Callable[[float], None] = lambda steps: None
    ) -> dict[Window, np.ndarray]:
        """Run the model. Vectors are rounded as the cache rounds them, so that both agree."""
        batches = list(self.splitter.batches(windows, self._runner.pieces_per_batch))
        vectors = {}
        for batch, found in zip(batches, self._runner.run(batches), strict=True):
            for row, vector in zip(batch.rows, found.astype(np.float16), strict=True):
                vectors[windows[row]] = vector
            advance(len(batch.rows))
        return vectors

    def encode(self, lines: Sequence[Line], cached: bool = True) -> np.ndarray:
        """A row a line. With `cached=False` nothing is read from disk or written to it."""
        if not lines:
            return np.zeros((0, 0), np.float32)
        parts = []
        with progress_bar("Encoding", len(lines), shown=cached and len(lines) > 200) as advance:
            for chunk in chunks(lines):
                contexts = list(map(context_of, chunk))
                vectors = self.cache.read(contexts) if cached else {}
                missing = [line for line in chunk if context_of(line) not in vectors]
                advance(len(chunk) - len(missing))
                if missing:
                    vectors |= (computed := self.by_context(missing, advance))
                    if cached:
                        self.cache.write(computed)
                parts.append(np.array([vectors[context] for context in contexts]))
        return np.concatenate(parts, dtype=np.float32)

    def by_context(
        self, lines: Sequence[Line], advance: Callable[[float], None] = lambda steps: None
    ) -> dict[Context, np.ndarray]:
        """New vectors, as the cache takes them. A window that repeats is computed once."""
        windows = self.windows(lines)
        vectors = self.compute(list(dict.fromkeys(windows)), advance)
        advance(len(windows) - len(vectors))
        return {context_of(x): vectors[window] for x, window in zip(lines, windows, strict=True)}


_encoder_on = lru_cache(maxsize=4)(Encoder)


def get_encoder(settings: EncoderSettings) -> Encoder:
    """Words with the same settings share one model in memory."""
    return _encoder_on(settings, current_device())
