"""Draw blind lines from a dataset, by the sampling plan."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from sense_tagger.annotation.importing.declared import not_random
from sense_tagger.lines import Line, digest
from sense_tagger.loop.model_labels import ModelLabels
from sense_tagger.loop.models import model_for
from sense_tagger.loop.predictions import coded_groups, correctable_predictions, is_ruled_out
from sense_tagger.model.tagger import Tagger
from sense_tagger.progress import log
from sense_tagger.statistics.plan import density, stratify, take, top_up, with_second_opinion
from sense_tagger.statistics.randomness import most_uneven
from sense_tagger.workspace.dataset import Dataset
from sense_tagger.workspace.draw_store import add_draw, source_documents
from sense_tagger.workspace.draws import NONE, Draw, Role, empty_frame
from sense_tagger.workspace.models import taught_wordings
from sense_tagger.workspace.sample import Sample

_UNSURE_BELOW = 0.9
_TOO_MANY_RULED_OUT = 0.9


class Request(NamedTuple):
    """So many blind lines, from all lines or from a part. The parts of a draw do not overlap."""

    size: int
    among: Collection[str] | None = None


class Drawn(NamedTuple):
    draw: Draw
    # The lines that the frame has rows for.
    lines: list[str]
    frame: np.ndarray


class _Outlook(NamedTuple):
    """By line, what the plan goes by."""

    groups: np.ndarray
    confidence: np.ndarray
    ruled_out: np.ndarray
    coded: np.ndarray

    def strata(self, rows: np.ndarray) -> np.ndarray:
        alike = self.ruled_out | self.coded
        return stratify(self.groups[rows], self.confidence[rows], alike[rows])

    def density(self, rows: np.ndarray, strata: np.ndarray) -> np.ndarray:
        return density(strata, self.confidence[rows], self.ruled_out[rows])


def generator_for(sample: Sample, purpose: str) -> np.random.Generator:
    """Seeded by the corpus's secret seed, and anew for each draw."""
    dataset = sample.dataset
    seed = digest(f"{dataset.corpus.seed}|{dataset.word.name}|{len(sample.draws)}|{purpose}", 24)
    return np.random.default_rng(list(seed.encode()))


def _predicted(
    draw: Draw,
    frame: np.ndarray,
    sample: Sample,
    lines: Mapping[str, Line],
    ids: Sequence[str],
    tagger: Tagger | None,
) -> tuple[Draw, _Outlook | None]:
    """Put the predictions in a draw and its frame. Also gives what they say of each line."""
    word, taught = sample.dataset.word, taught_wordings(tagger) if tagger else ()
    coded = (labels := ModelLabels(sample, list(lines))).for_a_draw()
    ours = correctable_predictions(tagger, sample, [lines[x] for x in ids], list(lines), coded)
    senses = sorted(set(filter(None, ours.senses)))
    places = {name: place for place, name in enumerate(senses)}
    frame["predicted"] = [places.get(name or "", NONE) for name in ours.senses]
    frame["confidence"] = np.round(255 * ours.confidence) * (ours.groups != NONE)
    learned = [line for line in ids if lines[line].wording in taught]
    draw = replace(
        draw, model=ours.model, senses=senses, learned=learned, model_labelled=labels.unseen()
    )
    if not (senses or coded):
        return draw, None
    theirs = coded_groups(word, coded, ids, ours.groups)
    out = is_ruled_out(word, ours.groups) & ((theirs == NONE) | (theirs == ours.groups))
    if not sample.draws and out.sum() > _TOO_MANY_RULED_OUT * len(lines):
        log.warning(
            "Hardly any line of %s is tagged %s; `estimate --by pos` shows the tags. Modals, and "
            "mostly be, are AUX.",
            sample.dataset,
            " or ".join(word.pos),
        )
    pairs, confidence = with_second_opinion(theirs, ours.groups, ours.confidence)
    return draw, _Outlook(pairs, confidence, out, theirs != NONE)


def draw_lines(
    sample: Sample,
    lines: Mapping[str, Line],
    tagger: Tagger | None,
    requests: Sequence[Request],
    for_training: Sequence[str] = (),
    kind: Role = Role.BLIND,
) -> Drawn:
    """`for_training` are the lines that the same round takes for training. Nothing is stored."""
    draw, requests = Draw(kind, for_training=for_training), [r for r in requests if r.size > 0]
    chosen = {*for_training, *(line for each in sample.draws for line in each.for_training)}
    parts = [
        [line for line in lines if line not in chosen and (among is None or line in among)]
        for _, among in requests
    ]
    ids = [line for part in parts for line in part]
    frame, random = empty_frame(len(ids)), generator_for(sample, "draw")
    if not ids:
        return Drawn(draw, ids, frame)
    so_far = sample.design(ids).drawn_chance
    # These stay in the frame with the chance that they would have had, in case the user later
    # declares them a random sample.
    counted = [
        line
        for line, chance in zip(ids, so_far, strict=True)
        if line in sample.labelling.people and line not in sample.roles and not chance
    ]
    held = {*sample.roles, *counted}
    free = np.array([line not in held for line in ids])
    draw, outlook = _predicted(replace(draw, counted=counted), frame, sample, lines, ids, tagger)
    taken, ends = [], np.cumsum([len(part) for part in parts])
    for (size, _), rows in zip(requests, np.split(np.arange(len(ids)), ends[:-1]), strict=True):
        if not len(rows):
            continue
        strata = outlook.strata(rows) if outlook else np.zeros(len(rows), int)
        wanted = outlook.density(rows, strata) if outlook else np.full(len(rows), 0.5)
        chances = top_up(wanted, so_far[rows], free[rows], size)
        frame["chance"][rows], frame["stratum"][rows] = chances, frame["stratum"].max() + 1 + strata
        taken += rows[take(chances * free[rows], strata, random)].tolist()
    return Drawn(replace(draw, taken=[ids[row] for row in random.permutation(taken)]), ids, frame)


def keep_predictions(dataset: Dataset, tagger: Tagger | None) -> None:
    """Store strata for lines that were drawn from with no model, so that their figure stays put."""
    sample, ids = Sample(dataset), dataset.line_ids()
    if not (tagger and sample.reached) or sample.labelling.people.keys() >= set(ids):
        return
    design = sample.design(ids)
    known = zip(ids, design.chance, design.predicted, strict=True)
    lacking = [line for line, chance, predicted in known if chance and not predicted]
    if not lacking or source_documents(dataset):
        return
    lines, frame = {line.id: line for line in dataset.lines()}, empty_frame(len(lacking))
    draw, outlook = _predicted(Draw(Role.BLIND), frame, sample, lines, lacking, tagger)
    if outlook and draw.model:
        frame["stratum"] = outlook.strata(np.arange(len(lacking)))
        add_draw(dataset, draw, lacking, frame)


def stratify_declared(dataset: Dataset) -> None:
    """For a sample that has just been imported. It is refused if it follows a model's answers."""
    *earlier, declared = Sample(dataset).draws
    spent = {*declared.counted, *(x for draw in earlier for x in (*draw.taken, *draw.for_training))}
    free = [line for line in dataset.line_ids() if line not in spent]
    keep_predictions(dataset, model_for(dataset))
    design, word, taken = Sample(dataset).design(free), dataset.word, set(declared.taken)
    marks = np.array([line in taken for line in free])
    groups = [word.group_of.get(name or "", name or "") for name in design.predicted]
    sure = np.where(design.confidence < _UNSURE_BELOW, "unsure", "sure")
    traits = {"prediction": groups, "model's confidence": sure.tolist()}
    faults = [most_uneven(values, marks, what) for what, values in traits.items()]
    if coded := ModelLabels(Sample(dataset), free).latest():
        theirs, has = [coded[x][1] for x in free if x in coded], [x in coded for x in free]
        faults.append(most_uneven(theirs, marks[has], "model-labelled label"))
    if why := next(filter(None, faults), None):
        raise not_random(dataset, why)
