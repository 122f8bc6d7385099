"""Do annotators agree with the model more when they are shown its answer?"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from sense_tagger.statistics.intervals import Interval, difference, proportion

FEWEST_LINES = 20
_EDGES = (0.0, 0.5, 0.6, 0.7, 0.8, 0.9, 0.95, 0.99, 1.0)


class Judgement(NamedTuple):
    confidence: float
    shown: bool
    agrees: bool


@dataclass(frozen=True)
class Band:
    """The lines on which the model's confidence was from `low` up to `high`."""

    low: float
    high: float
    shown: int
    shown_agree: int
    hidden: int
    hidden_agree: int


@dataclass(frozen=True)
class Sway:
    """Over the bands that have both kinds of line. The figures are None where they are too few."""

    bands: list[Band]
    shown_lines: int
    hidden_lines: int
    shown: Interval | None = None
    hidden: Interval | None = None
    difference: Interval | None = None


def _weighted(counts: Sequence[tuple[int, int]], weights: np.ndarray) -> Interval:
    """A weighted mean of proportions, by MOVER."""
    values, lows, highs = np.array([list(vars(proportion(*each)).values()) for each in counts]).T
    mean = float(weights @ values)
    down, up = (float(np.linalg.norm(weights * (limits - values))) for limits in (lows, highs))
    return Interval(mean, mean - down, mean + up)


def measure_sway(judgements: Sequence[Judgement]) -> Sway:
    """Pre-labelled lines are the harder ones, so only lines of like confidence are compared."""
    bands = []
    for low, high in pairwise(_EDGES):
        inside = [each for each in judgements if low < each.confidence <= high]
        shown, hidden = ([j.agrees for j in inside if j.shown == kind] for kind in (True, False))
        if shown and hidden:
            bands.append(Band(low, high, len(shown), sum(shown), len(hidden), sum(hidden)))
    sizes = (sum(band.shown for band in bands), sum(band.hidden for band in bands))
    if min(sizes) < FEWEST_LINES:
        return Sway(bands, *sizes)
    # Mantel and Haenszel's weights, which favour the bands that have plenty of both.
    weights = np.array([band.shown * band.hidden / (band.shown + band.hidden) for band in bands])
    weights /= weights.sum()
    with_it = _weighted([(band.shown_agree, band.shown) for band in bands], weights)
    without = _weighted([(band.hidden_agree, band.hidden) for band in bands], weights)
    return Sway(bands, *sizes, with_it, without, difference(with_it, without))
