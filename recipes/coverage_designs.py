"""The settings of interval_coverage.py whose lines are drawn by the product's sampling plan."""

from collections.abc import Iterator
from itertools import product
from typing import NamedTuple

import numpy as np
from coverage_draws import Sampler, Setting, judge
from scipy.special import expit, logit, ndtri

from sense_tagger.statistics.plan import density, stratify, take, top_up
from sense_tagger.statistics.shares.estimator import (
    NEITHER,
    NO,
    OUTCOMES,
    YES,
    Limits,
    Tally,
    estimate_share,
    stacked,
)
from sense_tagger.statistics.shares.evidence import Answer, LineFacts, Standing
from sense_tagger.statistics.shares.questions import Question
from sense_tagger.statistics.shares.tallying import Tallier

# How well a model tells the groups apart (its accuracy at a share of a half), and how its
# log-odds are then distorted: stretched, and shifted.
MODELS = {
    "very good": (0.97, 1, 0),
    "good": (0.92, 1, 0),
    "poor": (0.72, 1, 0),
    "overconfident": (0.85, 3, 0),
    "useless and sure": (0.52, 40, 0),
    "out of domain": (0.92, 1, 2.5),
}
SHARES = (0.03, 0.1, 0.3, 0.5)
POOL, SMALL_POOL = 5400, 1200
FIRST_LOOK, STEP = 30, 10
_ANSWERS = {YES: Answer(("yes",)), NO: Answer(("no",)), NEITHER: Answer(("other",))}
QUESTION = Question("yes", {"yes": "yes", "no": "no", "other": "other"}, frozenset(["other"]))


class Pool(NamedTuple):
    truth: np.ndarray
    predicted: np.ndarray
    confidence: np.ndarray


def predicted_by(model: str, truth: np.ndarray, random: np.random.Generator) -> Pool:
    accuracy, stretch, shift = MODELS[model]
    gap, is_yes = 2 * ndtri(accuracy), truth == YES
    evidence = gap * (gap * (is_yes - 0.5) + random.standard_normal(len(truth)))
    yes = expit(stretch * (evidence + logit(is_yes.mean())) + shift)
    return Pool(truth, np.where(yes > 0.5, YES, NO), np.maximum(yes, 1 - yes))


def _truth(share: float, size: int) -> np.ndarray:
    return np.where(np.arange(size) < round(share * size), YES, NO)


def by_the_plan(sampler: Sampler) -> Iterator[Setting]:
    """Look after 30 blind lines and after every 10, and stop at the margin."""
    random, draws = sampler.random, sampler.draws
    for model, share, margin in product(MODELS, SHARES, (0.03, 0.05, 0.1, 0.5)):
        pool = predicted_by(model, _truth(share, POOL), random)
        strata = np.unique(stratify(pool.predicted, pool.confidence), return_inverse=True)[1]
        sizes, hits = np.bincount(strata), np.bincount(strata, pool.truth == YES).astype(int)
        wanted = np.bincount(strata, density(strata, pool.confidence))
        predicted = np.round(np.bincount(strata, pool.predicted) / sizes).astype(int)
        blind, final = np.zeros((draws, len(sizes), len(OUTCOMES)), int), np.zeros((3, draws))
        going, size, nothing = np.arange(draws), FIRST_LOOK, np.zeros(len(OUTCOMES))
        while len(going):
            # Each stratum gets its share of the round, rounded as systematic sampling does it.
            ends = np.append(0, np.cumsum(size * wanted / wanted.sum())) + random.random(
                (len(going), 1)
            )
            left = sizes - blind[going].sum(-1)
            more, yes = np.minimum(np.diff(ends.astype(int)), left), hits - blind[going, :, YES]
            found = random.hypergeometric(yes, left - yes + (left == 0), more)
            blind[going, :, YES] += found
            blind[going, :, NO] += more - found
            own = blind[going]
            final[:, going] = estimate_share(
                Tally(sizes, predicted, own, own, own, nothing, nothing)
            )
            going, size = going[final[2, going] - final[1, going] > 2 * margin], STEP
        when = f"stopping at {100 * margin:g} points" if margin < 0.5 else "at the first look"
        family = f"the plan, {when}"
        yield judge(family, model, share, round(blind.sum() / draws), Limits(*final))


class Study:
    """Draws line by line, as the workspace would store them."""

    def __init__(self, pool: Pool, random: np.random.Generator) -> None:
        self.pool, self.random = pool, random
        self.chance, self.drawn = np.zeros(len(pool.truth)), np.zeros(len(pool.truth), bool)
        self.strata, self.predicted = np.zeros_like(pool.truth), pool.predicted.copy()

    def draw(self, size: int, rows: np.ndarray, model: Pool | None = None) -> None:
        _, predicted, confidence = (each[rows] for each in model or self.pool)
        strata, free = stratify(predicted, confidence), ~self.drawn[rows]
        chances = top_up(density(strata, confidence), self.chance[rows], free, size)
        self.drawn[rows[take(chances * free, strata, self.random)]] = True
        self.chance[rows] += (1 - self.chance[rows]) * chances
        self.strata[rows], self.predicted[rows] = self.strata.max() + 1 + strata, predicted

    def facts(self, rows: np.ndarray) -> list[LineFacts]:
        columns = (self.drawn, self.predicted, self.pool.truth, self.chance, self.strata)
        return [
            LineFacts("", "", Standing.BLIND, _ANSWERS[said], _ANSWERS[truth], *place)
            if drawn
            else LineFacts("", "", Standing.UNLABELLED, _ANSWERS[said], None, *place)
            for drawn, said, truth, *place in zip(*(c[rows].tolist() for c in columns), strict=True)
        ]

    def tally(self, rows: np.ndarray) -> Tally:
        return Tallier(self.facts(rows), is_sample=False).tally(QUESTION)


def changing_designs(sampler: Sampler) -> Iterator[Setting]:
    """Chances that differ within a stratum. These are slow, and get a quarter of the draws."""
    random, every = sampler.random, np.arange(SMALL_POOL)
    for model, share in product(("good", "poor", "overconfident"), (0.1, 0.5)):
        # One author has a fifth of the lines and a share of his own, and the model errs on him.
        his = every[: SMALL_POOL // 5]
        truth = np.append(_truth(0.8, len(his)), _truth(share, SMALL_POOL - len(his)))
        parts = (
            predicted_by("useless and sure", truth[his], random),
            predicted_by(model, truth[len(his) :], random),
        )
        pool, earlier = (
            Pool(*map(np.concatenate, zip(*parts, strict=True))),
            predicted_by("poor", truth, random),
        )
        others = every[len(his) :]
        designs: dict[str, tuple[list[tuple[int, np.ndarray, Pool | None]], np.ndarray]] = {
            "the model changes between draws": ([(60, every, earlier), (20, every, None)], every),
            "one part is sampled heavily": ([(100, others, None), (30, every, None)], every),
            "a part, then the whole": ([(60, his, None), (40, every, None)], every),
            "a part with no draw of its own": ([(60, every, None)], his),
        }
        for family, (steps, asked) in designs.items():
            tallies = []
            for _ in range(max(sampler.draws // 4, 1)):
                study = Study(pool, random)
                for step in steps:
                    study.draw(*step)
                tallies.append(study.tally(asked))
            size, found = sum(step[0] for step in steps), estimate_share(stacked(tallies))
            yield judge(family, model, np.mean(truth[asked] == YES), size, found)
