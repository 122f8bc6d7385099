"""The two ways of running an encoder: eight-bit in ONNX Runtime, or as published in torch."""

import json
import os
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np

from sense_tagger.files import cache_folder, written_whole
from sense_tagger.lines import digest
from sense_tagger.model.onnx_session import open_session
from sense_tagger.model.pieces import Batch, Splitter
from sense_tagger.model.settings import EncoderSettings
from sense_tagger.model.weights import adapter_changes, read_weights
from sense_tagger.progress import log

_BERT_ARCHITECTURES = ("bert", "roberta", "xlm-roberta", "camembert")
# Raise this when the graph, the windows or their pieces change, so that caches are made anew.
RUNNER_VERSION = 3
GPU_PIECES_PER_BATCH = 32768


def read_config(checkpoint: Path) -> dict[str, Any]:
    return json.loads((checkpoint / "config.json").read_text(encoding="utf-8"))


def can_quantise(checkpoint: Path) -> bool:
    config = read_config(checkpoint)
    return (
        config.get("model_type") in _BERT_ARCHITECTURES
        and config.get("hidden_act") == "gelu"
        and config.get("position_embedding_type", "absolute") == "absolute"
    )


def thread_count() -> int:
    asked = os.environ.get("OMP_NUM_THREADS", "")
    if asked.isdigit() and int(asked):
        return int(asked)
    cores = os.sched_getaffinity(0) if hasattr(os, "sched_getaffinity") else None
    return len(cores) if cores else os.cpu_count() or 1


# Encoders that differ only in their window share one.
_session = lru_cache(maxsize=2)(open_session)


class OnnxRunner:
    # Few enough that a batch's activations stay in a core's own cache.
    pieces_per_batch = 384

    def __init__(self, checkpoint: Path, settings: EncoderSettings) -> None:
        self._session = _session(self._converted(checkpoint, settings))

    @staticmethod
    def _converted(checkpoint: Path, settings: EncoderSettings) -> Path:
        made_from = f"{RUNNER_VERSION}{checkpoint.resolve()}{settings.layers}{settings.adapter}"
        file = cache_folder("encoders") / f"{digest(made_from, 16)}.onnx"
        if not file.exists():
            from sense_tagger.model.onnx_graph import build_graph

            log.info("Converting %s for this machine, once.", settings.name)
            config = read_config(checkpoint)
            layers = min(settings.layers, config["num_hidden_layers"])
            calibration = Splitter(checkpoint, settings).calibration()
            graph = build_graph(config, read_weights(checkpoint, settings), layers, calibration)
            with written_whole(file) as draft:
                draft.write_bytes(graph)
        return file

    def _run(self, batch: Batch) -> np.ndarray:
        lines, length = batch.pieces.shape
        targets = (batch.targets + length * np.arange(lines)[:, None]).ravel()
        (vectors,) = self._session.run(None, {"pieces": batch.pieces, "targets": targets})
        return vectors.reshape(*batch.targets.shape, -1)

    def run(self, batches: list[Batch]) -> Iterable[np.ndarray]:
        if len(batches) == 1:
            return [self._run(batches[0])]
        return _in_threads(self._run, batches)


def _in_threads(run: Callable[[Batch], np.ndarray], batches: list[Batch]) -> Iterator[np.ndarray]:
    with ThreadPoolExecutor(thread_count()) as threads:
        yield from threads.map(run, batches)


def load_transformer(checkpoint: Path, settings: EncoderSettings, **options: Any) -> Any:
    """The checkpoint in torch, cut and adapted as the settings say."""
    import torch
    import transformers

    # The library reports the layers that we cut on purpose as if they were a fault.
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    config = transformers.AutoConfig.from_pretrained(checkpoint, **options)
    config.num_hidden_layers = min(settings.layers, config.num_hidden_layers)
    model = transformers.AutoModel.from_pretrained(
        checkpoint, config=config, use_safetensors=True, dtype=torch.float32
    ).requires_grad_(False)
    for name, change in adapter_changes(settings):
        model.get_parameter(name).add_(torch.from_numpy(change))
    return model.eval()


class TorchRunner:
    def __init__(self, checkpoint: Path, settings: EncoderSettings, device: str) -> None:
        self.pieces_per_batch = 2048 if device == "cpu" else GPU_PIECES_PER_BATCH
        model = load_transformer(checkpoint, settings).to(device)
        self._model = model.half() if device == "cuda" else model
        self._process = os.getpid()

    def run(self, batches: list[Batch]) -> Iterator[np.ndarray]:
        import torch

        if os.getpid() != self._process:
            # OpenMP's threads do not survive a fork, and the child would wait on them for ever.
            torch.set_num_threads(1)
        device = self._model.device
        for batch in batches:
            with torch.inference_mode():
                states = self._model(torch.from_numpy(batch.pieces).to(device)).last_hidden_state
                lines = torch.arange(len(states), device=device)[:, None]
                vectors = states[lines, torch.from_numpy(batch.targets).to(device)]
            yield vectors.float().cpu().numpy()
