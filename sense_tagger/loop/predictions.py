"""The predictions that a sample is stratified by, from a model that the sample may correct."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from sense_tagger.lines import MODEL_LABELLED, Line, wording_of
from sense_tagger.model.tagger import Tagger, decide, group_probabilities
from sense_tagger.progress import log
from sense_tagger.statistics.intervals import clearly_commoner
from sense_tagger.statistics.shares.evidence import Answer
from sense_tagger.workspace.dataset import datasets_of
from sense_tagger.workspace.draws import Role
from sense_tagger.workspace.labels import read_labels
from sense_tagger.workspace.models import bundled_tagger, taught_wordings
from sense_tagger.workspace.sample import Sample

# A few repeated passages are learned by chance, and move an estimate by a fraction of a point.
_MOST_LEARNED = 0.05


class Predictions(NamedTuple):
    senses: list[str]
    # The predicted group's place among the word's groups, and its probability.
    groups: np.ndarray
    confidence: np.ndarray


def predict(tagger: Tagger, lines: Sequence[Line]) -> Predictions:
    probabilities = tagger.probabilities(lines)
    by_group = group_probabilities(tagger.word, probabilities).clip(max=1)
    senses = [answer.sense for answer in decide(tagger.word, probabilities)]
    return Predictions(senses, by_group.argmax(axis=1), by_group.max(axis=1))


def model_labelled_answers(sample: Sample, lines: Sequence[str]) -> dict[str, Answer]:
    """Model-labelled labels, as predictions.

    Beside blind lines they serve only if every line has one, since those that have may be the
    blind lines themselves.
    """
    word = sample.dataset.word
    answers = {
        line: Answer(word.in_order(label.senses), label.group)
        for line, history in sample.labelling.history.items()
        for label in history
        if label.origin == MODEL_LABELLED
    }
    return answers if not sample.reached or all(line in answers for line in lines) else {}


def _share(lines: Sequence[str], wordings: frozenset[str]) -> float:
    return sum(wording_of(line) in wordings for line in lines) / max(len(lines), 1)


def _taught(tagger: Tagger, sample: Sample) -> frozenset[str]:
    """With the blind lines that it learned from a table that quotes them with other context."""
    dataset, taught = sample.dataset, taught_wordings(tagger)
    others = (x for x in datasets_of(dataset.workspace, dataset.word) if x.key != dataset.key)
    lines = [label.line for other in others if taught for label in read_labels(other)]
    lines += sample.lost_lines
    copies = (sample.measuring_copies(line) for line in lines if line.wording in taught)
    return taught.union(wording_of(line) for found in copies for line in found)


def _knows_the_sample(tagger: Tagger, sample: Sample, lines: Sequence[str]) -> bool:
    """Whether it would err less, or more, on the blind lines than on those that they speak for."""
    roles, trains = sample.roles, sample.training.keys() & sample.labelling.people.keys()
    in_reach = dict(zip(lines, sample.design(lines).drawn_chance > 0, strict=True))
    apart = {x for x in lines if roles.get(x) == Role.TRAINING or (x in trains and not in_reach[x])}
    frame = [line for line in lines if line not in apart]
    taught = _taught(tagger, sample) - set(map(wording_of, apart))
    measuring = [line for line in frame if line in sample.measuring]
    if max(_share(frame, taught), _share(measuring, taught)) > _MOST_LEARNED:
        return True
    # Our draws owe nothing to what a model was first trained on. One that the user made might.
    known = {line: wording_of(line) in tagger.learned_wordings for line in frame}
    declared = [known.pop(line) for line in frame if roles.get(line) == Role.RANDOM]
    return clearly_commoner(declared, list(known.values()))


def correctable(tagger: Tagger | None, sample: Sample, lines: Sequence[str]) -> Tagger | None:
    """The model, unless it has learned lines that measure; then the bundled one, or none."""
    if not tagger or not _knows_the_sample(tagger, sample, lines):
        return tagger
    dataset = sample.dataset
    bundled = bundled_tagger(dataset.workspace, dataset.word)
    found = None if not bundled or _knows_the_sample(bundled, sample, lines) else bundled
    log.info(
        "The model %s has learned lines that the sample of %s must speak for, so it has no part in "
        "that sample.",
        tagger.name,
        dataset,
    )
    return found
