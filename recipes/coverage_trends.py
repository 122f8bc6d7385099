"""The settings of interval_coverage.py for trends, drawn by the product's sampling plan."""

from collections.abc import Callable, Iterator
from itertools import product
from typing import NamedTuple

import numpy as np
from coverage_designs import QUESTION, Pool, Study
from coverage_draws import Sampler, Setting, judge
from scipy.special import expit, logit

from sense_tagger.statistics.intervals import Interval
from sense_tagger.statistics.shares.estimator import NEITHER, NO, YES, Limits
from sense_tagger.statistics.shares.tallying import Tallier
from sense_tagger.statistics.shares.trends import CENTURY, fit_slopes, over_documents

POOL, FIRST_YEAR, SPAN, PERIOD = 1500, 1800, 200, 50
# These are slow, and get one in so many of the draws.
FEWER = 20
# Each is a function of time, which runs from 0 to 1.
Course = Callable[[np.ndarray], np.ndarray]
SHARES: dict[str, Course] = {
    "level": lambda t: 0.3 + 0 * t,
    "rising": lambda t: 0.15 + 0.6 * t,
    "a new sense": lambda t: np.where(t > 0.8, 0.25, 0.01),
}
# The model's chance of missing a YES line, and of taking a NO line for one.
ERRORS: dict[str, Course] = {
    "steady": lambda t: np.array([0.07 + 0 * t, 0.07 + 0 * t]),
    "drifting": lambda t: np.array([0.02 + 0.4 * (1 - t), 0.02 + 0.25 * t]),
    "only in the oldest texts": lambda t: np.where(t < 0.15, 0.3, 0.005) * np.ones((2, 1)),
}
# The shape of the lines' times: even, or with few old texts.
DATES = {"even": 1, "mostly recent": 3}


class Dated(NamedTuple):
    pool: Pool
    years: np.ndarray


def _times(dates: str, size: int, random: np.random.Generator) -> np.ndarray:
    """In steps of five years, which keeps the kinds of line few."""
    return np.floor(random.beta(DATES[dates], 1, size) * 40) / 40


def _dated(t: np.ndarray, share: np.ndarray, errors: str, random: np.random.Generator) -> Dated:
    """The model is as sure when it is wrong as when it is right, so no stratum gives it away."""
    is_yes = random.random(len(t)) < share
    wrong = random.random(len(t)) < np.where(is_yes, *ERRORS[errors](t))
    truth, said = np.where(is_yes, YES, NO), np.where(is_yes != wrong, YES, NO)
    pool = Pool(truth, said, random.uniform(0.7, 1, len(t)))
    return Dated(pool, np.round(FIRST_YEAR + SPAN * t).astype(int))


def _true_slope(years: np.ndarray, truth: np.ndarray) -> float:
    uses = truth != NEITHER
    spread = np.cov(years[uses], truth[uses] == YES)
    return CENTURY * spread[0, 1] / spread[0, 0]


def _drawn(
    dated: Dated, size: int, by_period: bool, random: np.random.Generator, is_sample: bool = False
) -> Tallier:
    study, every = Study(dated.pool, random), np.arange(len(dated.years))
    periods = dated.years // PERIOD * by_period
    for period in (each := np.unique(periods)):
        study.draw(size // len(each), every[periods == period])
    return Tallier(study.facts(every), is_sample, dated.years.tolist())


def _judged(family: str, model: str, truth: float, size: int, found: list[Interval]) -> Setting:
    """A draw that gives no interval claims nothing, and is left out."""
    limits = [(each.value, each.low, each.high) for each in found if each.low is not None]
    return judge(family, model, truth, size, Limits(*np.array(limits, float).T))


def _slopes(talliers: Iterator[Tallier]) -> list[Interval]:
    return [slope.per_century for slope in fit_slopes((x, QUESTION) for x in talliers) if slope]


def in_these_texts(sampler: Sampler) -> Iterator[Setting]:
    random, draws = sampler.random, range(max(sampler.draws // FEWER, 1))
    designs = ((40, False), (200, False), (200, True))
    for shape, errors, dates, (size, by_period) in product(SHARES, ERRORS, DATES, designs):
        t = _times(dates, POOL, random)
        dated = _dated(t, SHARES[shape](t), errors, random)
        found = _slopes(_drawn(dated, size, by_period, random) for _ in draws)
        family = f"a trend, with errors that {'are steady' if errors == 'steady' else 'change'}"
        model = f"{shape}, errors {errors}, {dates}{', drawn by period' * by_period}"
        yield _judged(family, model, _true_slope(dated.years, dated.pool.truth), size, found)


def awkward_trends(sampler: Sampler) -> Iterator[Setting]:
    random, draws = sampler.random, range(max(sampler.draws // FEWER, 1))
    for shape, dates in product(SHARES, DATES):
        # Most early hits are another word, and the model knows only half of those.
        t = _times(dates, POOL, random)
        dated = _dated(t, SHARES[shape](t), "drifting", random)
        other = random.random(POOL) < 0.7 * (1 - t)
        dated.pool.truth[other] = dated.pool.predicted[other & (random.random(POOL) < 0.5)] = (
            NEITHER
        )
        found = _slopes(_drawn(dated, 150, False, random) for _ in draws)
        truth = _true_slope(dated.years, dated.pool.truth)
        yield _judged("a trend, with lines left out", f"{shape}, {dates}", truth, 150, found)

        t = _times(dates, 200 * POOL, random)
        truth = _true_slope(*_years_and_truth(_dated(t, SHARES[shape](t), "steady", random)))
        for size in (80, 240):
            times = (_times(dates, 240, random) for _ in draws)
            samples = (_dated(t, SHARES[shape](t), "drifting", random) for t in times)
            found = _slopes(_drawn(each, size, False, random, True) for each in samples)
            yield _judged("a trend in a sample", f"{shape}, {dates}", truth, size, found)


def _years_and_truth(dated: Dated) -> tuple[np.ndarray, np.ndarray]:
    return dated.years, dated.pool.truth


def _documents(
    shape: str, dates: str, count: int, lines: int, random: np.random.Generator
) -> tuple[Dated, np.ndarray]:
    """They differ widely in length, and each has a share of its own round that of its time."""
    t, length = _times(dates, count, random), random.lognormal(0, 0.8, count)
    share = expit(logit(SHARES[shape](t)) + random.normal(0, 0.8, count))
    of_line = np.repeat(np.arange(count), np.ceil(lines * length).astype(int))
    return _dated(t[of_line], share[of_line], "drifting", random), of_line


def for_other_documents(sampler: Sampler) -> Iterator[Setting]:
    random, draws = sampler.random, range(max(sampler.draws // FEWER, 1))
    for shape, dates, count in product(SHARES, DATES, (8, 25, 100)):
        lines = 800 // count
        source, _ = _documents(shape, dates, 30_000, lines, random)
        truth = _true_slope(*_years_and_truth(source))
        corpora = (_documents(shape, dates, count, lines, random) for _ in draws)
        drawn = [(_drawn(dated, 400, False, random), documents) for dated, documents in corpora]
        slopes = fit_slopes((tallier, QUESTION) for tallier, _ in drawn)
        wide = [over_documents(x, *each) for x, each in zip(slopes, drawn, strict=True) if x]
        model = f"{shape}, {dates}, {count} documents"
        yield _judged("a trend over documents", model, truth, 400, wide)


def trends(sampler: Sampler) -> Iterator[Setting]:
    for family in (in_these_texts, awkward_trends, for_other_documents):
        yield from family(sampler)
