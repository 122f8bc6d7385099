"""`transfer`: how far a model trained on one corpus carries to the others."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from sense_tagger.errors import SenseTaggerError
from sense_tagger.learning.methods import Method, choose_method
from sense_tagger.learning.scores import score
from sense_tagger.loop.runs import (
    between,
    decided_labels,
    qualify,
    within,
)
from sense_tagger.model.device import using_device
from sense_tagger.words import Word
from sense_tagger.workflows.training import no_labels
from sense_tagger.workspace.corpora import Corpus
from sense_tagger.workspace.opening import CorpusNames, WordNames, open_corpora
from sense_tagger.workspace.store import Workspace, WorkspacePath, open_workspace


@dataclass(frozen=True)
class TransferMatrix:
    word: str
    corpora: list[str]
    baseline: list[float | None]
    # A row for each corpus trained on, and a column for each tested on. The diagonal is
    # cross-validated, and None stands where there are too few labels.
    accuracy: list[list[float | None]]
    notes: list[str]


def transfer_matrix(
    workspace: Workspace, method: Method, corpora: Sequence[Corpus], word: Word
) -> TransferMatrix:
    matrix = TransferMatrix(word.name, [corpus.name for corpus in corpora], [], [], [])
    for source in corpora:
        groups = [word.label_group(label) for label in decided_labels(workspace, source, word)]
        sizes = [groups.count(group) for group in word.groups]
        matrix.baseline.append(max(sizes) / sum(sizes) if any(sizes) else None)
        matrix.accuracy.append([])
        for test in corpora:
            try:
                if source == test:
                    run = within(workspace, method, source, word)
                    qualify(workspace, source, run)
                    matrix.notes.extend(f"{source.name}: {note}" for note in run.notes)
                else:
                    run = between(workspace, method, source, test, word)
                scores = score(word, run.labels, run.probabilities)
            except SenseTaggerError as error:
                matrix.notes.append(f"{source.name} to {test.name}: {error}")
                scores = None
            matrix.accuracy[-1].append(scores.accuracy if scores else None)
    return matrix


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
        found = open_corpora(store, corpora, words).values()
        matrices = [
            transfer_matrix(store, method, holding, word)
            for word, holding in found
            if any(decided_labels(store, corpus, word) for corpus in holding)
        ]
    if not matrices:
        raise no_labels([corpus for _, holding in found for corpus in holding])
    return Transfer(matrices)
