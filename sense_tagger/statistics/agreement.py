"""How far annotators agree: raw agreement, Cohen's kappa and Krippendorff's alpha.

Both coefficients are 1 - observed / expected disagreement. They are worked out here from how often
each pattern of answers occurs, which scores thousands of resamples at once.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from sense_tagger.statistics.intervals import (
    LEVEL,
    Interval,
    effective_size,
    ratio,
    weighted_proportion,
    wilson_high,
    wilson_low,
)

_RESAMPLES = 2000

# One line's answers, by annotator.
Answers = Mapping[str, str]
# From each pattern's number of lines, the observed and the expected disagreement.
Disagreements = Callable[[np.ndarray], tuple[np.ndarray, np.ndarray]]


@dataclass(frozen=True)
class PairAgreement:
    first: str
    second: str
    lines: int
    raw: Interval
    # A coefficient is None where only one answer was ever given.
    kappa: Interval | None


@dataclass(frozen=True)
class Measures:
    # What had to be the same for two answers to agree.
    level: str
    lines: int
    # The share of lines on which all agree.
    raw: Interval
    alpha: Interval | None
    pairs: list[PairAgreement]


def _coefficient(disagreements: Disagreements, lines: np.ndarray) -> Interval | None:
    """With a percentile bootstrap over lines."""
    (observed, expected), size = disagreements(lines), lines.sum()
    if expected < 1e-12:
        return None
    resamples = np.random.default_rng(0).multinomial(round(size), lines / size, _RESAMPLES)
    values = 1 - ratio(*disagreements(resamples), np.nan)
    low, high = np.nanquantile(values, [(1 - LEVEL) / 2, (1 + LEVEL) / 2])
    # Resampling finds no disagreement where the sample has none, however small it is.
    cautious = 1 - wilson_high(observed * size, size) / expected
    # Nor does it find agreement on a rare answer where the sample has none.
    hopeful = 1 - wilson_low(observed * size, size) / expected
    value = float(1 - observed / expected)
    low, high = max(min(low, cautious, value), -1), max(high, hopeful, value)
    return Interval(value, float(low), float(high))


def _patterns(
    given: Sequence[tuple[str, ...]], weights: np.ndarray | None
) -> tuple[list[tuple[str, ...]], np.ndarray, list]:
    """The distinct patterns, how many lines each has in effect, and the answers that they use."""
    weights = np.ones(len(given)) if weights is None else weights
    patterns = {pattern: place for place, pattern in enumerate(sorted(set(given)))}
    lines = np.bincount([patterns[pattern] for pattern in given], weights)
    names = sorted({answer for pattern in patterns for answer in pattern})
    return list(patterns), lines * effective_size(weights) / lines.sum(), names


def cohens_kappa(
    pairs: Sequence[tuple[str, ...]], weights: np.ndarray | None = None
) -> Interval | None:
    patterns, lines, names = _patterns(pairs, weights)
    first, second = (np.array(side)[:, None] == names for side in zip(*patterns, strict=True))

    def disagreements(lines: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        shares = lines / lines.sum(-1, keepdims=True)
        return shares @ (first != second).any(1), 1 - ((shares @ first) * (shares @ second)).sum(-1)

    return _coefficient(disagreements, lines)


def krippendorffs_alpha(
    units: Sequence[tuple[str, ...]], weights: np.ndarray | None = None
) -> Interval | None:
    """For nominal answers, two or more a line."""
    patterns, lines, names = _patterns([tuple(sorted(unit)) for unit in units], weights)
    counts = np.array([[pattern.count(name) for name in names] for pattern in patterns])

    def unlike_pairs(counts: np.ndarray) -> np.ndarray:
        return (counts.sum(-1) ** 2 - (counts**2).sum(-1)) / (counts.sum(-1) - 1)

    def disagreements(lines: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        pooled = lines @ counts
        return lines @ unlike_pairs(counts) / pooled.sum(-1), unlike_pairs(pooled) / pooled.sum(-1)

    return _coefficient(disagreements, lines)


def _raw(units: Sequence[tuple[str, ...]], weights: np.ndarray) -> Interval:
    return weighted_proportion(np.array([len(set(unit)) == 1 for unit in units]), weights)


def measure(
    level: str, lines: Sequence[Answers], weights: np.ndarray | None = None
) -> Measures | None:
    """Over the lines with two answers or more; None if there is none."""
    weights = np.ones(len(lines)) if weights is None else weights
    if not (shared := [row for row, answers in enumerate(lines) if len(answers) > 1]):
        return None
    pairs = []
    for first, second in combinations(sorted({name for n in shared for name in lines[n]}), 2):
        if rows := [row for row in shared if first in lines[row] and second in lines[row]]:
            both, own = [(lines[n][first], lines[n][second]) for n in rows], weights[rows]
            pairs.append(
                PairAgreement(first, second, len(both), _raw(both, own), cohens_kappa(both, own))
            )
    units, own = [tuple(lines[row].values()) for row in shared], weights[shared]
    return Measures(level, len(units), _raw(units, own), krippendorffs_alpha(units, own), pairs)
