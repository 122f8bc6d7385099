"""Draw blind lines from a dataset, by the sampling plan."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from sense_tagger.lines import Line, digest
from sense_tagger.loop.predictions import correctable, predict
from sense_tagger.model.tagger import Tagger
from sense_tagger.statistics.plan import density, stratify, take, top_up
from sense_tagger.workspace.draws import Draw, Role, empty_frame
from sense_tagger.workspace.models import taught_wordings
from sense_tagger.workspace.sample import Sample


class Request(NamedTuple):
    """So many blind lines, from all lines or from a part. The parts of a draw do not overlap."""

    size: int
    among: Collection[str] | None = None


class Drawn(NamedTuple):
    draw: Draw
    # The lines that the frame has rows for.
    lines: list[str]
    frame: np.ndarray


def generator_for(sample: Sample, purpose: str) -> np.random.Generator:
    """Seeded by the corpus's secret seed, and anew for each draw."""
    dataset = sample.dataset
    seed = digest(f"{dataset.corpus.seed}|{dataset.word.name}|{len(sample.draws)}|{purpose}", 24)
    return np.random.default_rng(list(seed.encode()))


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
    taught = taught_wordings(tagger) if tagger else ()
    learned = [line for line in ids if lines[line].wording in taught]
    draw = replace(draw, counted=counted, learned=learned)
    groups, confidence = np.zeros(len(ids), int), np.full(len(ids), 0.5)
    if tagger := correctable(tagger, sample, list(lines)):
        names, groups, confidence = predict(tagger, [lines[line] for line in ids])
        senses, frame["predicted"] = np.unique(names, return_inverse=True)
        frame["confidence"] = np.round(255 * confidence)
        draw = replace(draw, model=tagger.name, senses=senses.tolist())
    taken, ends = [], np.cumsum([len(part) for part in parts])
    for (size, _), rows in zip(requests, np.split(np.arange(len(ids)), ends[:-1]), strict=True):
        if not len(rows):
            continue
        strata = stratify(groups[rows], confidence[rows]) if tagger else groups[rows]
        chances = top_up(density(strata, confidence[rows]), so_far[rows], free[rows], size)
        frame["chance"][rows], frame["stratum"][rows] = chances, frame["stratum"].max() + 1 + strata
        taken += rows[take(chances * free[rows], strata, random)].tolist()
    return Drawn(replace(draw, taken=[ids[row] for row in random.permutation(taken)]), ids, frame)
