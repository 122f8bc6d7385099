"""Read and encode a corpus's files on a Dask cluster. The output is written as usual."""

from collections import deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

import numpy as np

from sense_tagger.corpus.scan import Scan
from sense_tagger.corpus.sources import Source
from sense_tagger.errors import SenseTaggerError, import_extra
from sense_tagger.files import cache_folder, written_whole
from sense_tagger.model.device import using_device
from sense_tagger.model.encoder import get_encoder
from sense_tagger.model.settings import EncoderSettings
from sense_tagger.model.vector_cache import Context
from sense_tagger.workspace.index import ScanAll
from sense_tagger.workspace.models import ModelName, load_tagger, model_in_use, model_words
from sense_tagger.workspace.opening import WordNames
from sense_tagger.workspace.store import Workspace

Vectors = dict[Context, np.ndarray]
# By word, its encoder's settings, and the contents of its adapter's file if it has one.
Encoders = dict[str, tuple[EncoderSettings, bytes | None]]

_FILES_AHEAD_PER_THREAD = 3


def _on_this_machine(settings: EncoderSettings, adapter: bytes | None) -> EncoderSettings:
    if adapter is None:
        return settings
    file = cache_folder("encoders") / f"{settings.adapter}.safetensors"
    if not file.exists():
        with written_whole(file) as draft:
            draft.write_bytes(adapter)
    return replace(settings, adapter_file=file)


def _work(
    scan_source: Callable[[Source], Scan], source: Source, encoders: Encoders, device: str
) -> tuple[Scan, dict[str, Vectors]]:
    scan, vectors = scan_source(source), {}
    for word, shipped in encoders.items():
        with using_device(device):
            encoder = get_encoder(_on_this_machine(*shipped))
        if lines := [line for line in scan.lines if line.word == word]:
            vectors[word] = encoder.by_context(lines)
    return scan, vectors


def _encoders(workspace: Workspace, words: WordNames, model: ModelName) -> Encoders:
    encoders: Encoders = {}
    for word in workspace.words(words):
        name = model or model_in_use(workspace, word)
        if name and word.name in model_words(workspace, name):
            settings = load_tagger(workspace, word, name).settings
            if isinstance(settings, EncoderSettings):
                file = settings.adapter_file
                encoders[word.name] = (settings, file.read_bytes() if file else None)
    return encoders


@contextmanager
def cluster_scanner(
    workspace: Workspace, scheduler: str, words: WordNames, model: ModelName, device: str
) -> Iterator[ScanAll]:
    """Workers need sense-tagger, and the corpus under the same path. Dask redoes a lost file."""
    distributed = import_extra("distributed", "cluster", "--scheduler")
    encoders = _encoders(workspace, words, model)
    try:
        client = distributed.Client(scheduler, timeout=20, set_as_default=False)
    except (OSError, ValueError) as error:
        raise SenseTaggerError(
            f"No Dask scheduler answers at {scheduler}; start one with `dask scheduler`, and give "
            "the address that it prints."
        ) from error

    def scan_all(
        scan_source: Callable[[Source], Scan], sources: Sequence[Source]
    ) -> Iterator[Scan]:
        # A task, not scattered data, so that Dask can make it again if its worker dies.
        shared = client.submit(dict, list(encoders.items()), pure=False)
        waiting, running = deque(sources), deque[Any]()
        while waiting or running:
            room = _FILES_AHEAD_PER_THREAD * max(1, sum(client.nthreads().values()))
            while waiting and len(running) < room:
                task = (scan_source, waiting.popleft(), shared, device)
                running.append(client.submit(_work, *task, pure=False))
            scan, vectors = running.popleft().result()
            for word, computed in vectors.items():
                get_encoder(encoders[word][0]).cache.write(computed)
            yield scan

    with client:
        yield scan_all
