"""How far annotators agree: raw agreement, Cohen's kappa and Krippendorff's alpha.

Both coefficients are 1 - observed / expected disagreement. They are worked out here from how often
each pattern of answers occurs, which scores thousands of resamples at once.
"""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from sense_tagger.statistics.intervals import LEVEL, Interval, proportion, ratio, wilson_high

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
    resamples = np.random.default_rng(0).multinomial(size, lines / size, _RESAMPLES)
    values = 1 - ratio(*disagreements(resamples), np.nan)
    low, high = np.nanquantile(values, [(1 - LEVEL) / 2, (1 + LEVEL) / 2])
    # Resampling finds no disagreement where the sample has none, however small it is.
    cautious = 1 - wilson_high(observed * size, size) / expected
    value = float(1 - observed / expected)
    return Interval(value, float(max(min(low, cautious, value), -1)), float(max(high, value)))


def _patterns(given: Sequence[tuple[str, ...]]) -> tuple[list[tuple[str, ...]], np.ndarray, list]:
    """The distinct patterns, how many lines have each, and the answers that they use."""
    found = Counter(sorted(given))
    names = sorted({answer for pattern in found for answer in pattern})
    return list(found), np.array(list(found.values())), names


def cohens_kappa(pairs: Sequence[tuple[str, ...]]) -> Interval | None:
    patterns, lines, names = _patterns(pairs)
    first, second = (np.array(side)[:, None] == names for side in zip(*patterns, strict=True))

    def disagreements(lines: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        shares = lines / lines.sum(-1, keepdims=True)
        return shares @ (first != second).any(1), 1 - ((shares @ first) * (shares @ second)).sum(-1)

    return _coefficient(disagreements, lines)


def krippendorffs_alpha(units: Sequence[tuple[str, ...]]) -> Interval | None:
    """For nominal answers, two or more a line."""
    patterns, lines, names = _patterns([tuple(sorted(unit)) for unit in units])
    counts = np.array([[pattern.count(name) for name in names] for pattern in patterns])

    def unlike_pairs(counts: np.ndarray) -> np.ndarray:
        return (counts.sum(-1) ** 2 - (counts**2).sum(-1)) / (counts.sum(-1) - 1)

    def disagreements(lines: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        pooled = lines @ counts
        return lines @ unlike_pairs(counts) / pooled.sum(-1), unlike_pairs(pooled) / pooled.sum(-1)

    return _coefficient(disagreements, lines)


def _raw(units: Sequence[tuple[str, ...]]) -> Interval:
    return proportion(sum(len(set(unit)) == 1 for unit in units), len(units))


def measure(level: str, lines: Sequence[Answers]) -> Measures | None:
    """Over the lines with two answers or more; None if there is none."""
    if not (lines := [answers for answers in lines if len(answers) > 1]):
        return None
    pairs = []
    for first, second in combinations(sorted({name for each in lines for name in each}), 2):
        if both := [(a[first], a[second]) for a in lines if first in a and second in a]:
            pairs.append(PairAgreement(first, second, len(both), _raw(both), cohens_kappa(both)))
    units = [tuple(answers.values()) for answers in lines]
    return Measures(level, len(units), _raw(units), krippendorffs_alpha(units), pairs)
