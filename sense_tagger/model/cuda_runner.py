"""Run an encoder on CUDA, also in a process that may not use CUDA itself."""

import os
import threading
from collections.abc import Callable
from pathlib import Path

import numpy as np

from sense_tagger.model.fresh_process import FreshProcess
from sense_tagger.model.pieces import Batch
from sense_tagger.model.runners import GPU_PIECES_PER_BATCH, TorchRunner
from sense_tagger.model.settings import EncoderSettings

Run = Callable[[list[Batch]], list[np.ndarray]]


def _load_here(checkpoint: Path, settings: EncoderSettings, device: str) -> Run:
    runner = TorchRunner(checkpoint, settings, device)
    return lambda batches: list(runner.run(batches))


class CudaRunner:
    pieces_per_batch = GPU_PIECES_PER_BATCH

    def __init__(self, checkpoint: Path, settings: EncoderSettings, device: str) -> None:
        self._source = (checkpoint, settings, device)
        # A forked child holds on to its parent's model, since freeing it would call CUDA too.
        self._by_process: dict[int, Run] = {}
        self._loading = threading.Lock()

    def _load(self) -> Run:
        import torch

        try:
            torch.cuda.init()
        # CUDA cannot start in a child that was forked after its parent had touched it. The CPU
        # could stand in, but its eight bits would give other answers than the parent's.
        except RuntimeError:
            if not hasattr(os, "fork"):
                raise
            return FreshProcess(_load_here, *self._source)
        return _load_here(*self._source)

    def run(self, batches: list[Batch]) -> list[np.ndarray]:
        with self._loading:
            if os.getpid() not in self._by_process:
                self._by_process[os.getpid()] = self._load()
        return self._by_process[os.getpid()](batches)
