"""The least-squares change in a share per century, with its interval.

Weigh each line by its distance from the mean year. The slope is then the weighted share after that
year less the weighted share before it, over a number of years that the dates fix. So the estimator
of shares gives it, and assumes nothing of how the model's errors change with time.
"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.special import stdtrit

from sense_tagger.statistics.intervals import LEVEL, Interval, difference, effective_size, ratio
from sense_tagger.statistics.shares.documents import FEWEST_FOR_AN_INTERVAL
from sense_tagger.statistics.shares.estimator import (
    NEITHER,
    NO,
    UNSURE,
    YES,
    Tally,
    estimate_share,
    share_of,
    stacked,
    totals,
)
from sense_tagger.statistics.shares.evidence import Evidence, LineFacts
from sense_tagger.statistics.shares.questions import Question
from sense_tagger.statistics.shares.tallying import Tallier

CENTURY = 100
# In years. Lines at the mean year have no say in the slope, but a weight must not be 0.
_NEAREST = 1e-9


@dataclass(frozen=True)
class Trend:
    """Of a group, over the lines that have a year. Figures are fractions per century."""

    name: str
    corpus: str
    per_century: Interval
    without_contested: Interval | None
    # Whether those two are for other documents like these. Too few documents give them no limits.
    over_documents: bool
    in_these_texts: Interval
    # The lines are a sample, and "these texts" are those that it was drawn from.
    is_sample: bool
    lines: int
    first_year: int
    last_year: int
    # The point that the fitted line goes through.
    mean_year: float
    mean_share: float

    def fitted(self, year: float) -> float:
        return self.mean_share + self.per_century.value * (year - self.mean_year) / CENTURY


@dataclass(frozen=True, eq=False)
class Slope:
    per_century: Interval
    mean_year: float
    mean_share: float
    # By kind of line and outcome, as `Tallier.corrected` gives it.
    corrected: np.ndarray


class _Sides(NamedTuple):
    """The weighted lines after the mean year, and those before it."""

    tallies: list[Tally]
    # From the difference of their shares to the slope.
    scale: float
    mean_year: float
    mean_share: float
    corrected: np.ndarray


def _uses(lines: np.ndarray) -> np.ndarray:
    """From numbers of lines by outcome, those that may count in a share."""
    return lines.sum(-1) - lines[..., NEITHER] - lines[..., UNSURE]


def _sides(tallier: Tallier, question: Question) -> _Sides | None:
    lines, years = tallier.lines, tallier.years

    def total(weights: np.ndarray, among: np.ndarray = lines) -> np.ndarray:
        return totals(tallier.tally(question, among, weights.clip(min=_NEAREST)))

    everything = total(np.ones(len(years)))
    mean = years.min() + float(ratio(_uses(total(years - years.min())), _uses(everything)))
    distance = np.abs(years - mean).clip(min=_NEAREST)
    sides = [lines * (years > mean), lines * (years <= mean)]
    if not all(side.any() for side in sides):
        return None
    tallies, corrected, reach, squares = list[Tally](), [], 0.0, 0.0
    for side in sides:
        first, second = total(distance, side), total(distance**2, side)
        if _uses(first) < 1e-3:
            return None
        # In this unit a side's total weight is its effective number of lines. That is smaller where
        # an outcome lies far out, as a new sense does.
        weights = distance / max(_uses(second) / _uses(first), *ratio(second, first)[[YES, NO]])
        tallies.append(tallier.tally(question, side, weights))
        corrected.append(tallier.corrected(question, side, weights) * (side > 0)[:, None])
        reach, squares = reach + _uses(first) / 2, squares + _uses(second)
    scale, share = float(CENTURY * reach / squares), float(share_of(everything))
    return _Sides(tallies, scale, float(mean), share, np.sum(corrected, axis=0))


def fit_slopes(asked: Iterable[tuple[Tallier, Question]]) -> list[Slope | None]:
    """Many at once, which is quicker. None where the uses are not of two years or more."""
    every = [_sides(*each) for each in asked]
    tallies = [tally for sides in every if sides for tally in sides.tallies]
    limits = iter(np.transpose(estimate_share(stacked(tallies))).tolist() if tallies else ())

    def slope(sides: _Sides) -> Slope | None:
        after, before = (Interval(*next(limits)) for _ in sides.tallies)
        found = difference(after, before).scaled(sides.scale)
        if np.isnan(found.value):
            return None
        return Slope(found, sides.mean_year, sides.mean_share, sides.corrected)

    return [slope(sides) if sides else None for sides in every]


def _sums(x: np.ndarray, uses: np.ndarray, hits: np.ndarray) -> np.ndarray:
    """What each set of lines, all at one `x`, adds to the normal equations."""
    return np.array([uses, uses * x, uses * x**2, hits, hits * x])


def _least_squares(sums: np.ndarray) -> np.ndarray:
    """NaN where the lines are of one year."""
    size, x, xx, y, xy = sums
    spread = size * xx - x**2
    return ratio(size * xy - x * y, spread * (spread > 1e-9 * size**2), np.nan)


def over_documents(slope: Slope, tallier: Tallier, documents: np.ndarray) -> Interval:
    """A jackknife t interval, no narrower than the slope's own. `documents` numbers each row's."""
    own, corrected = slope.per_century, slope.corrected[tallier.kind_of_row]
    x = (tallier.years[tallier.kind_of_row] - slope.mean_year) / CENTURY
    of_lines = _sums(x, _uses(corrected), corrected[:, YES])
    sums = np.array([np.bincount(documents, each) for each in of_lines])
    whole, count = sums.sum(1, keepdims=True), sums.shape[1]
    without = _least_squares(whole - sums)
    if count < FEWEST_FOR_AN_INTERVAL or np.isnan(without).any():
        return Interval(own.value)
    # A few long documents at the ends of the span can carry the whole slope.
    freedom = max(effective_size(np.bincount(documents, x) ** 2) - 1, 1)
    arm = stdtrit(freedom, (1 + LEVEL) / 2) * np.sqrt((count - 1) * np.var(without))
    # The jackknife knows only kinds of document that it has seen. So allow for one more of the
    # mean length, in the first or last year, with all of its uses in the group or none.
    ends, length = np.repeat([x.min(), x.max()], 2), np.full(4, whole[0, 0] / count)
    unseen = _least_squares(whole + _sums(ends, length, length * [0, 1, 0, 1]))
    moves = [-arm, arm, *(unseen - _least_squares(whole))]
    limits = [own.value + float(move) for move in moves]
    limits += [limit for limit in (own.low, own.high) if limit is not None]
    return Interval(own.value, min(limits), max(limits))


class Series:
    """A corpus's dated lines, ready for each group's trend."""

    def __init__(
        self,
        evidence: Evidence,
        rows: Sequence[LineFacts],
        years: Mapping[str, int],
        over_documents: bool,
    ) -> None:
        self._evidence, self._over_documents = evidence, over_documents
        self._tallier = Tallier(rows, evidence.is_sample, [years[row.id] for row in rows])
        self._is_count = not evidence.is_sample and all(row.label for row in rows)
        self._documents = np.unique([row.doc for row in rows], return_inverse=True)[1]

    def _own(self, slope: Slope) -> Interval:
        return Interval(slope.per_century.value) if self._is_count else slope.per_century

    def _as_asked(self, slope: Slope) -> Interval:
        if self._over_documents:
            return over_documents(slope, self._tallier, self._documents)
        return self._own(slope)

    def trend(self, question: Question, uncontested: Question | None) -> Trend | None:
        slope, *others = fit_slopes((self._tallier, x) for x in (question, uncontested) if x)
        if not slope:
            return None
        plain = others[0] if others else None
        return Trend(
            question.name,
            self._evidence.corpus,
            self._as_asked(slope),
            self._as_asked(plain) if plain else None,
            self._over_documents,
            self._own(slope),
            self._evidence.is_sample,
            len(self._documents),
            int(self._tallier.years.min()),
            int(self._tallier.years.max()),
            slope.mean_year,
            slope.mean_share,
        )
