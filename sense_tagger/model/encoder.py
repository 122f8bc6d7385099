"""The one place where lines become vectors."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property, lru_cache
from itertools import islice
from pathlib import Path
from typing import NamedTuple, TypeVar

import numpy as np

from sense_tagger.lines import Line, digest
from sense_tagger.model.checkpoints import checkpoint_folder
from sense_tagger.model.cuda_runner import CudaRunner
from sense_tagger.model.device import current_device
from sense_tagger.model.pieces import Splitter, batches
from sense_tagger.model.runners import RUNNER_VERSION, OnnxRunner, TorchRunner, can_quantise
from sense_tagger.model.settings import EncoderSettings
from sense_tagger.model.vector_cache import Context, VectorCache, context_of
from sense_tagger.model.windows import Passage, Window, sentence_window
from sense_tagger.progress import progress_bar

Item = TypeVar("Item")

# The unit of work that is cached, and so the most that an interrupt can lose.
CHUNK = 2048


def chunks(items: Iterable[Item], size: int = CHUNK) -> Iterator[list[Item]]:
    remaining = iter(items)
    while chunk := list(islice(remaining, size)):
        yield chunk


class Reading(NamedTuple):
    """The vectors of a passage."""

    targets: np.ndarray
    mean: np.ndarray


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
        rows = ((pieces, [target]) for pieces, target in map(self.splitter.split, windows))
        vectors = {}
        for row, found in self._run(rows):
            vectors[windows[row]] = found[0].astype(np.float16)
            advance(1)
        return vectors

    def _run(
        self, rows: Iterable[tuple[Sequence[int], Sequence[int]]]
    ) -> Iterator[tuple[int, np.ndarray]]:
        grouped = list(batches(rows, self._runner.pieces_per_batch))
        for batch, found in zip(grouped, self._runner.run(grouped), strict=True):
            yield from zip(batch.rows, found, strict=True)

    def read_targets(self, passages: Sequence[Passage]) -> list[np.ndarray]:
        """The vectors of each passage's targets, from one pass however many it has."""
        split = [self.splitter.split_passage(passage) for passage in passages]
        found = dict(self._run(split))
        return [found[row][: len(targets)] for row, (_, targets) in enumerate(split)]

    def read(self, passages: Sequence[Passage]) -> list[Reading]:
        """As `read_targets`, with the mean of all pieces, which is a little slower."""
        split = [self.splitter.split_passage(passage) for passage in passages]
        readings = {
            row: Reading(states[split[row][1]], states.mean(axis=0))
            for row, states in self._run((pieces, range(len(pieces))) for pieces, _ in split)
        }
        return [readings[row] for row in range(len(passages))]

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
