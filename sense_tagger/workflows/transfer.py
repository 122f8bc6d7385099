"""`transfer`: how far a model trained on one corpus carries to the others."""

from dataclasses import dataclass
from typing import Any

from sense_tagger.learning.methods import choose_method
from sense_tagger.loop.runs import TransferMatrix, decided_labels, no_labels, transfer_matrix
from sense_tagger.model.device import using_device
from sense_tagger.workspace.opening import CorpusNames, WordNames, open_corpora
from sense_tagger.workspace.store import WorkspacePath, open_workspace


@dataclass(frozen=True)
class Transfer:
    words: list[TransferMatrix]


def transfer(
    corpora: CorpusNames,
    words: WordNames = None,
    *,
    preset: str | None = None,
    seed: int = 0,
    device: str = "auto",
    workspace: WorkspacePath = None,
    **options: Any,
) -> Transfer:
    """For each word, train from nothing on each corpus and score on every other."""
    method = choose_method(preset, seed, **options)
    with using_device(device), open_workspace(workspace) as store:
        found = open_corpora(store, corpora, words)
        matrices = [transfer_matrix(method, own) for own in found if any(map(decided_labels, own))]
    if not matrices:
        raise no_labels([dataset for own in found for dataset in own])
    return Transfer(matrices)
