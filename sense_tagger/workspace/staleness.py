"""Has the model in use learned the labels that there are now?"""

import json
from collections.abc import Sequence

from sense_tagger.hints import command_line
from sense_tagger.lines import Label, digest
from sense_tagger.workspace.dataset import Dataset, datasets_of
from sense_tagger.workspace.models import BUNDLED, model_folder, model_in_use
from sense_tagger.workspace.rounds import read_lessons
from sense_tagger.workspace.sample import own_training_labels, training_labels


def labels_digest(labels: Sequence[Label]) -> str:
    return digest(repr(sorted((label.line.id, sorted(label.senses)) for label in labels)), 16)


def was_tried(dataset: Dataset, labels: Sequence[Label]) -> bool:
    """Whether the model in use has just these labels, or `teach` has judged one that has."""
    workspace, word = dataset.workspace, dataset.word
    name, tried = model_in_use(workspace, word, dataset.corpus.is_sample), labels_digest([])
    if name and name != BUNDLED:
        file = model_folder(workspace, name) / word.name / "model.json"
        tried = json.loads(file.read_text(encoding="utf-8"))["about"].get("labels")
    refused = (each["digest"] for each in read_lessons(dataset) if each["kept_aside"])
    return labels_digest(labels) in (tried, *refused)


def stale_model_notice(dataset: Dataset) -> str | None:
    workspace, word, for_sample = dataset.workspace, dataset.word, dataset.corpus.is_sample
    together = datasets_of(workspace, word, for_sample)
    name, labels = model_in_use(workspace, word, for_sample), training_labels(together)
    if not name or was_tried(dataset, labels):
        return None
    corpora = [each.corpus.name for each in together if own_training_labels(each)]
    command = command_line("train", *(corpora or [dataset.corpus.name]), "--word", word.name)
    return (
        f"The model {name} was not trained on the {len(labels):,} training labels that "
        f"'{word.name}' has now; bring it up to date with `teach`, or with: {command}"
    )
