"""Each line's prediction and stratum in an estimate, from our model and a language model."""

from collections.abc import Sequence
from functools import cache, partial
from typing import NamedTuple

import numpy as np

from sense_tagger.lines import MODEL_LABELLED
from sense_tagger.loop.model_labels import ModelLabels
from sense_tagger.loop.predictions import (
    Predictions,
    coded_groups,
    correctable_predictions,
    group_places,
    predict,
)
from sense_tagger.model.tagger import Tagger
from sense_tagger.statistics.plan import is_beaten, stratify, with_second_opinion
from sense_tagger.statistics.shares.evidence import Answer, Coding
from sense_tagger.statistics.shares.language_models import Use
from sense_tagger.words import Word
from sense_tagger.workspace.draws import NONE
from sense_tagger.workspace.sample import Design, Sample


class Forecast(NamedTuple):
    model: str | None
    codings: list[Coding]
    # Each of these has an entry for each line.
    predicted: list[Answer]
    chance: list[float]
    stratum: list[int]
    confidence: list[float]
    model_labelled: list[bool]


def _called(word: Word, name: str | None) -> Answer:
    """A prediction names a sense or a group. With no model, any sense is possible."""
    return Answer(word.in_order(word.senses_called.get(name or "", word.sense_names)))


def _fill_in(design: Design, rows: np.ndarray, found: Predictions) -> None:
    """Lines that no draw has stratified get strata as a draw's would."""
    if (has := found.groups != NONE).any():
        rows, confidence = rows[has], found.confidence[has]
        strata = design.stratum.max() + 1 + stratify(found.groups[has], confidence)
        design.stratum[rows] += (design.stratum[rows] == 0) * strata
        design.predicted[rows] = np.array(found.senses, object)[has]
        design.confidence[rows] = confidence


def _our_design(
    sample: Sample,
    ids: Sequence[str],
    has_text: bool,
    tagger: Tagger | None,
    overrule: bool,
    labels: ModelLabels,
) -> Design:
    design, word = sample.design(ids), sample.dataset.word
    coded = {} if overrule else labels.for_a_draw()
    # Until there are blind lines, a language model's count needs no second opinion.
    spared = () if sample.reached or word.pos else coded
    wanted = np.flatnonzero(overrule | ~design.predicted.astype(bool)).tolist()
    rows = [row for row in wanted if ids[row] not in spared]
    # Where only the labelled lines have their text, predictions would set them apart from the rest.
    if not rows or not has_text:
        return design
    own = sample.dataset.find_lines([ids[row] for row in rows])
    found = (
        correctable_predictions(tagger, sample, own, ids, coded)
        if sample.reached
        else predict(word, tagger, own)
    )
    _fill_in(design, np.array(rows), found)
    return design._replace(
        model=(found.model or design.model) if overrule else (design.model or found.model)
    )


def _peoples_groups(sample: Sample, ids: Sequence[str]) -> np.ndarray:
    """Of blind lines only, as uncertain ones were chosen for being hard for our model."""
    word, blind = sample.dataset.word, sample.blind
    return group_places(word, (word.label_group(blind[x]) if x in blind else None for x in ids))


def _finer(theirs: Answer, ours: Answer) -> Answer:
    """A language model may give only the group, where ours gives the sense within it."""
    return ours if not theirs.group and {*ours.senses} < {*theirs.senses} else theirs


def forecast(
    sample: Sample,
    ids: Sequence[str],
    has_text: bool,
    tagger: Tagger | None,
    overrule: bool,
) -> Forecast:
    """`has_text` is whether all of `ids` have theirs. `tagger` may `overrule` all predictions."""
    word, labels = sample.dataset.word, ModelLabels(sample, ids)
    coded = {} if overrule else labels.for_an_estimate()
    design = _our_design(sample, ids, has_text, tagger, overrule, labels)
    predicted = list(map(cache(partial(_called, word)), design.predicted))
    confidence = np.where(design.predicted.astype(bool), design.confidence, 0.5)
    serves, use = np.zeros(len(ids), bool), Use.REPLACED if overrule else Use.PREDICTIONS
    if coded:
        group_of = {old: word.group_of[name] for old, name in word.current_name.items()}
        ours = group_places(word, (group_of.get(name, name) for name in design.predicted))
        theirs = coded_groups(word, coded, ids, ours)
        pairs, both = with_second_opinion(theirs, ours, confidence)
        if len(rows := np.flatnonzero(theirs != NONE)):
            strata = stratify(pairs[rows], both[rows], alike=True)
            design.stratum[rows] = design.stratum.max() + 1 + strata
        # The strata are the same whichever wins. It decides only which small ones are joined.
        if is_beaten(theirs, ours, _peoples_groups(sample, ids)):
            rows, use = rows[ours[rows] == NONE], Use.BEATEN
        serves[rows], confidence[rows] = True, both[rows]
        for row in rows.tolist():
            predicted[row] = _finer(coded[ids[row]][0], predicted[row])
    figures = (design.chance, design.stratum, confidence.round(3), serves)
    model = MODEL_LABELLED if 2 * serves.sum() > len(ids) else design.model
    return Forecast(model, labels.codings(use), predicted, *(each.tolist() for each in figures))
