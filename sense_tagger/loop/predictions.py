"""The predictions that a sample is stratified by, from a model that the sample may correct."""

from collections.abc import Collection, Iterable, Sequence
from typing import NamedTuple

import numpy as np

from sense_tagger.lines import Line, wording_of
from sense_tagger.loop.model_labels import Coded
from sense_tagger.loop.models import starting_tagger
from sense_tagger.model.grammar import RULED_OUT, ruled_out
from sense_tagger.model.tagger import Tagger, decide, group_probabilities
from sense_tagger.progress import log
from sense_tagger.statistics.intervals import clearly_commoner
from sense_tagger.words import OTHER_WORD, Word
from sense_tagger.workspace.dataset import datasets_of
from sense_tagger.workspace.draws import NONE, Role
from sense_tagger.workspace.labels import read_labels
from sense_tagger.workspace.models import taught_wordings
from sense_tagger.workspace.sample import Sample

# A few repeated passages are learned by chance, and move an estimate by a fraction of a point.
_MOST_LEARNED = 0.05


class Predictions(NamedTuple):
    # None where a line has no prediction.
    senses: list[str | None]
    # The predicted group's place among the word's groups, or NONE; and its probability.
    groups: np.ndarray
    confidence: np.ndarray
    model: str | None


def group_places(word: Word, groups: Iterable[str | None]) -> np.ndarray:
    places = {group: place for place, group in enumerate(word.groups)}
    return np.array([places.get(group or "", NONE) for group in groups], int)


def predict(word: Word, tagger: Tagger | None, lines: Sequence[Line]) -> Predictions:
    """With no model, only the lines of another part of speech have a prediction."""
    if not tagger:
        out = ruled_out(word, lines)
        names = [OTHER_WORD if each else None for each in out]
        return Predictions(names, group_places(word, names), np.where(out, RULED_OUT, 0.5), None)
    probabilities = tagger.probabilities(lines)
    by_group = group_probabilities(tagger.word, probabilities).clip(max=1)
    senses: list[str | None] = [answer.sense for answer in decide(tagger.word, probabilities)]
    return Predictions(senses, by_group.argmax(axis=1), by_group.max(axis=1), tagger.name)


def is_ruled_out(word: Word, groups: np.ndarray) -> np.ndarray:
    return np.isin(groups, [n for n, g in enumerate(word.groups) if word.pos and g == OTHER_WORD])


def coded_groups(word: Word, coded: Coded, lines: Sequence[str], ours: np.ndarray) -> np.ndarray:
    """A language model that never says other-word was not asked about parts of speech."""
    groups = group_places(word, (coded[line][1] if line in coded else None for line in lines))
    was_asked = any(group == OTHER_WORD for _, group in coded.values())
    return groups if was_asked else np.where(is_ruled_out(word, ours), NONE, groups)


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


def _correctable(tagger: Tagger | None, sample: Sample, lines: Sequence[str]) -> Tagger | None:
    """The model, unless it has learned lines that measure; then the word's first, or none."""
    if not tagger or not _knows_the_sample(tagger, sample, lines):
        return tagger
    first = starting_tagger(sample.dataset.workspace, sample.dataset.word)
    return None if not first or _knows_the_sample(first, sample, lines) else first


def correctable_predictions(
    tagger: Tagger | None,
    sample: Sample,
    lines: Sequence[Line],
    every_line: Sequence[str],
    coded: Collection[str],
) -> Predictions:
    """For `lines`, by a model that the sample of `every_line` may correct.

    One that has learned the `coded` lines' model-labelled labels is no second opinion on those,
    but still serves for the others.
    """
    word, others = sample.dataset.word, [line for line in every_line if line not in coded]
    for_others = _correctable(tagger, sample, others)
    for_coded = _correctable(tagger, sample, every_line) if coded else for_others
    if tagger and for_others is not tagger:
        log.info(
            "The model %s has learned lines that the sample of %s must speak for, so it has no "
            "part in that sample.",
            tagger.name,
            sample.dataset,
        )
    senses, model = np.full(len(lines), None), None
    groups, confidence = np.zeros(len(lines), int), np.zeros(len(lines))
    for own, is_coded in ((for_coded, True), (for_others, False)):
        if rows := [n for n, line in enumerate(lines) if (line.id in coded) == is_coded]:
            found = predict(word, own, [lines[row] for row in rows])
            senses[rows], groups[rows], confidence[rows], model = found
    return Predictions(senses.tolist(), groups, confidence, model)
