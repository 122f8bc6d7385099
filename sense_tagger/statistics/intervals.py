"""95% intervals for proportions, and ways to combine them. Counts may be arrays."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import hypot
from statistics import NormalDist

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import gammaincinv

LEVEL = 0.95
Z = NormalDist().inv_cdf((1 + LEVEL) / 2)
# For 0 to 3 hits. They are two-sided, as one-sided ones cover too little when strata are combined.
_POISSON_LIMITS = np.array([0, *gammaincinv([1, 2, 3], (1 - LEVEL) / 2)])


@dataclass(frozen=True)
class Interval:
    """A figure with its 95% interval. A plain count has no limits."""

    value: float
    low: float | None = None
    high: float | None = None

    def scaled(self, factor: float) -> "Interval":
        low, high = (None if limit is None else limit * factor for limit in (self.low, self.high))
        return Interval(self.value * factor, low, high)


def ratio(above: ArrayLike, below: ArrayLike, undefined: float = 0.0) -> np.ndarray:
    """A quotient, with `undefined` wherever `below` is 0."""
    above, below = np.broadcast_arrays(above, below)
    return np.divide(above, below, out=np.full(above.shape, undefined), where=below != 0)


def poisson_low(hits: np.ndarray) -> np.ndarray:
    """The lower limit of a count of up to three."""
    return np.interp(hits, range(4), _POISSON_LIMITS)


def wilson_low(hits: ArrayLike, size: ArrayLike) -> np.ndarray:
    """The lower limit of a modified Wilson interval (after Brown, Cai and DasGupta 2001)."""
    hits, size = np.asarray(hits, float), np.asarray(size, float)
    spread = np.sqrt(np.maximum(ratio(hits * (size - hits), size), 0) + Z**2 / 4)
    wilson = (hits + Z**2 / 2 - Z * spread) / (size + Z**2)
    # Wilson's own limit is too high just above zero.
    poisson = ratio(poisson_low(hits), size)
    return np.where(hits <= 3, np.minimum(poisson, wilson), wilson).clip(min=0)


def wilson_high(hits: ArrayLike, size: ArrayLike) -> np.ndarray:
    return 1 - wilson_low(np.subtract(size, hits), size)


def proportion(hits: float, size: float) -> Interval:
    return Interval(hits / size, float(wilson_low(hits, size)), float(wilson_high(hits, size)))


def difference(first: Interval, second: Interval) -> Interval:
    """`first` less `second`, for independent figures, by MOVER. A plain count adds no width."""
    value = first.value - second.value
    if first.low is None and second.low is None:
        return Interval(value)
    (first_down, first_up), (second_down, second_up) = _arms(first), _arms(second)
    return Interval(
        value, value - hypot(first_down, second_up), value + hypot(first_up, second_down)
    )


def _arms(figure: Interval) -> tuple[float, float]:
    if figure.low is None or figure.high is None:
        return 0, 0
    return figure.value - figure.low, figure.high - figure.value


def clearly_commoner(inside: Sequence[bool], outside: Sequence[bool]) -> bool:
    """Whether a trait is commoner in a sample than elsewhere, by 5 points and 3 standard errors."""
    if not inside or not outside:
        return False
    return sum(inside) / len(inside) - sum(outside) / len(outside) > 0.05 + 1.5 / len(inside) ** 0.5


def effective_size(weights: np.ndarray) -> float:
    """The size of a simple random sample that is as precise as this weighted one (Kish 1965)."""
    return float(weights.sum() ** 2 / (weights**2).sum())


def weighted_proportion(hits: np.ndarray, weights: np.ndarray) -> Interval:
    size = effective_size(weights)
    return proportion(float(np.average(hits, weights=weights)) * size, size)
