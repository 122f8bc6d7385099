"""Learn from the labels that have come in, and measure what that did."""

from dataclasses import asdict, dataclass, replace

import numpy as np

from sense_tagger.learning.retraining import (
    clearly_worse,
    has_stopped_paying,
    held_out_probabilities,
)
from sense_tagger.learning.scores import Accuracy, accuracy_of, right_groups
from sense_tagger.lines import Label
from sense_tagger.model.tagger import Tagger, group_probabilities
from sense_tagger.words import Word
from sense_tagger.workflows.training import (
    current_tagger,
    fit_labels,
    labels_digest,
    loop_method,
    training_examples,
)
from sense_tagger.workspace.blind_order import read_order
from sense_tagger.workspace.corpora import Corpus
from sense_tagger.workspace.index import find_line
from sense_tagger.workspace.labels import (
    corpora_trained_together,
    last_label_number,
    read_labelling,
    read_labels,
    training_labels,
)
from sense_tagger.workspace.models import load_tagger, model_in_use, put_in_use, save_model
from sense_tagger.workspace.rounds import add_lesson, read_lessons
from sense_tagger.workspace.store import Workspace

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


def _is_correction(word: Word, label: Label) -> bool:
    """A pre-label is stored as the name of its choice, which begins with its sense or group."""
    name = (label.pre_label or "").partition(" (")[0]
    offered = {each.name: each.senses for each in (*word.choices(fine=True), *word.choices())}
    shown = offered.get(label.pre_label or "") or {word.current_name.get(name)}
    return bool(label.senses) and not label.senses & shown


def _blind_accuracy(word: Word, tagger: Tagger | None, labels: list[Label]) -> Accuracy | None:
    lines = [label.line for label in labels]
    return accuracy_of(right_groups(word, labels, tagger.probabilities(lines))) if tagger else None


def _shift(workspace: Workspace, corpus: Corpus, old: Tagger, new: Tagger) -> float | None:
    word = new.word
    ids = list(read_order(workspace, corpus, word))[:_LINES_FOR_SHIFT]
    lines = [line for i in ids if (line := find_line(workspace, corpus, word.name, i))]
    before, after = (group_probabilities(word, t.probabilities(lines)) for t in (old, new))
    return float(np.mean(before.argmax(axis=1) != after.argmax(axis=1)))


def learn(workspace: Workspace, corpus: Corpus, word: Word) -> tuple[Lesson, Tagger | None]:
    """Retrain if the training labels have changed. Also gives the model that is then in use."""
    past = read_lessons(workspace, corpus, word)
    came = read_labels(workspace, corpus, word, after=past[-1]["last_label"] if past else 0)
    labels = training_labels(workspace, corpora_trained_together(workspace, corpus), word)
    in_use = model_in_use(workspace, word, corpus.is_sample)
    old = tagger = load_tagger(workspace, word, in_use) if in_use else None
    tried = (old and old.about.get("labels"), past and past[-1]["digest"])
    retrained, kept_aside = bool(labels) and labels_digest(labels) not in tried, None
    if retrained:
        method = loop_method(workspace, word)
        examples = training_examples(method, word, labels)
        held_out = held_out_probabilities(method, examples)
        new = fit_labels(method, examples, labels)
        new = replace(new, name=save_model(workspace, [new]))
        if old and held_out is not None and clearly_worse(old, examples, held_out):
            kept_aside = new.name
        else:
            tagger = new
    tagger = tagger or current_tagger(workspace, corpus, word)

    labelling = read_labelling(workspace, corpus, word)
    blind = [label for label in labelling.blind.values() if label.senses]
    unseen = [x for x in blind if not any(t and t.has_learned(x.line) for t in (old, tagger))]
    shift = _shift(workspace, corpus, old, tagger) if old and tagger and tagger != old else None
    shifts = [each["shift"] for each in past if each["shift"] is not None]
    lesson = Lesson(
        word=word.name,
        labels=len(came),
        pre_labelled=sum(label.pre_label is not None for label in came),
        corrected=sum(_is_correction(word, label) for label in came if label.pre_label),
        unsure=sum(not label.senses for label in came),
        disputed=len(labelling.disputed),
        training_labels=len(labels),
        model=tagger.name if tagger else None,
        retrained=retrained,
        kept_aside=kept_aside,
        before=_blind_accuracy(word, old, unseen),
        after=_blind_accuracy(word, tagger, unseen),
        blind_left_out=len(blind) - len(unseen),
        shift=shift,
        stopped_paying=shift is not None and has_stopped_paying([*shifts, shift]),
    )
    with workspace.transaction():
        if tagger and tagger != old:
            put_in_use(workspace, word, tagger.name, corpus.is_sample)
        if came or retrained:
            result = asdict(lesson) | {"digest": labels_digest(labels)}
            add_lesson(workspace, corpus, word, last_label_number(workspace), result)
    return lesson, tagger
