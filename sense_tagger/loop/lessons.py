"""Learn from the labels that have come in, and measure what that did."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace

import numpy as np

from sense_tagger.learning.retraining import (
    can_be_worse,
    clearly_worse,
    has_stopped_paying,
    held_out_probabilities,
)
from sense_tagger.learning.scores import Accuracy, accuracy_of, right_groups
from sense_tagger.learning.steady_sample import steady_sample
from sense_tagger.lines import Label
from sense_tagger.loop.models import can_tell_apart, fit, method_for, put_in_use, shared_labels
from sense_tagger.model.tagger import Tagger, group_probabilities
from sense_tagger.workspace.dataset import Dataset
from sense_tagger.workspace.labels import last_label_number, read_labels
from sense_tagger.workspace.models import load_tagger, model_in_use, save_model
from sense_tagger.workspace.rounds import add_lesson, read_lessons, read_projects
from sense_tagger.workspace.sample import Sample
from sense_tagger.workspace.staleness import labels_digest, was_tried

_LINES_FOR_SHIFT = 2000


@dataclass(frozen=True)
class Lesson:
    word: str
    # Since the last lesson: labels, those given on a pre-label, and those that overruled it.
    labels: int
    pre_labelled: int
    corrected: int
    unsure: int
    disputed: int
    training_labels: int
    model: str | None
    retrained: bool
    # The name of a retrained model that was clearly worse, and is not in use.
    kept_aside: str | None
    before: Accuracy | None
    after: Accuracy | None
    # Blind lines that no figure may count, since the model has learned the same words.
    blind_left_out: int
    # The share of the corpus whose group the retraining changed.
    shift: float | None
    stopped_paying: bool


def _corrections(dataset: Dataset, labels: Sequence[Label]) -> int:
    """A pre-label names a choice of its round, or else a sense or group in a file from `tag`."""
    word, shown = dataset.word, dict(dataset.word.senses_called)
    for project in read_projects(dataset):
        shown |= {name: word.as_offered.remaining(x) for name, x in project.meanings.items()}
    return sum(
        label.senses.isdisjoint(shown[label.pre_label])
        for label in labels
        if label.senses and label.pre_label in shown and label.pre_label
    )


def _blind_accuracy(sample: Sample, tagger: Tagger | None, labels: list[Label]) -> Accuracy | None:
    if not tagger:
        return None
    right = right_groups(tagger.word, labels, tagger.probabilities([x.line for x in labels]))
    return accuracy_of(right, sample.weights(labels))


def _shift(dataset: Dataset, old: Tagger, new: Tagger) -> float:
    lines = steady_sample(dataset.lines(), _LINES_FOR_SHIFT)
    before, after = (group_probabilities(new.word, t.probabilities(lines)) for t in (old, new))
    return float(np.mean(before.argmax(axis=1) != after.argmax(axis=1)))


def _retrain(
    dataset: Dataset, old: Tagger | None, labels: Sequence[Label]
) -> tuple[Tagger | None, str | None]:
    """Gives the new model if it is put in use, or else the name under which it is kept aside."""
    workspace = dataset.workspace
    new = fit(method_for(dataset), dataset.word, labels)
    if not new or not can_tell_apart(new.tagger):
        return None, None
    is_judged = old and can_be_worse(old, new.examples)
    held_out = held_out_probabilities(new.method, new.examples) if is_judged else None
    if old and held_out is not None and clearly_worse(old, new.examples, held_out):
        return None, save_model(workspace, [new.tagger])
    name, _ = put_in_use(workspace, [new.tagger], dataset.corpus.is_sample)
    return replace(new.tagger, name=name), None


def learn(dataset: Dataset) -> tuple[Lesson, Tagger | None]:
    """Retrain if the training labels have changed. Also gives the model that is then in use."""
    workspace, word, past = dataset.workspace, dataset.word, read_lessons(dataset)
    came = read_labels(dataset, after=past[-1]["last_label"] if past else 0)
    labels, in_use = shared_labels(dataset), model_in_use(workspace, word, dataset.corpus.is_sample)
    old = load_tagger(workspace, word, in_use) if in_use else None
    new, kept_aside = (
        (None, None) if old and was_tried(dataset, labels) else _retrain(dataset, old, labels)
    )
    tagger, sample = new or old, Sample(dataset)
    blind = [label for label in sample.blind.values() if label.senses]
    unseen = [x for x in blind if not any(t and t.has_learned(x.line) for t in (old, tagger))]
    shift = _shift(dataset, old, new) if old and new else None
    shifts = [each["shift"] for each in past if each["shift"] is not None]
    lesson = Lesson(
        word=word.name,
        labels=len(came),
        pre_labelled=sum(label.pre_label is not None for label in came),
        corrected=_corrections(dataset, came),
        unsure=sum(not label.senses for label in came),
        disputed=len(sample.labelling.disputed),
        training_labels=len(labels),
        model=tagger.name if tagger else None,
        retrained=bool(new or kept_aside),
        kept_aside=kept_aside,
        before=_blind_accuracy(sample, old, unseen),
        after=_blind_accuracy(sample, tagger, unseen),
        blind_left_out=len(blind) - len(unseen),
        shift=shift,
        stopped_paying=shift is not None and has_stopped_paying([*shifts, shift]),
    )
    if came or lesson.retrained:
        result = asdict(lesson) | {"digest": labels_digest(labels)}
        add_lesson(dataset, last_label_number(workspace), result)
    return lesson, tagger
