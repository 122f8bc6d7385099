"""Where to cut scores into similar and not: a pair is similar at or above the threshold."""

import numpy as np
from numpy.typing import ArrayLike

from sense_tagger.errors import SenseTaggerError


def threshold_from_share(scores: ArrayLike, share: float) -> float:
    """The cut that comes nearest to calling this share of the pairs similar."""
    check_share(share)
    cuts, _, pairs = _cuts(scores)
    reaching = pairs.sum() - np.append(0, pairs.cumsum())
    return float(cuts[np.abs(reaching - share * pairs.sum()).argmin()])


def threshold_from_labels(scores: ArrayLike, labels: ArrayLike) -> float:
    """The cut that agrees with most labels; of several such, the middle one."""
    cuts, ranks, pairs = _cuts(scores)
    labels = np.asarray(labels)
    if labels.shape != ranks.shape or set(labels.tolist()) != {0, 1}:
        raise SenseTaggerError(
            "A threshold is learned from both similar and dissimilar pairs; give every pair a "
            "label, 1 or 0, with at least one of each."
        )
    similar = np.bincount(ranks, weights=labels)
    gain = np.append(0, (pairs - 2 * similar).cumsum())
    best = np.flatnonzero(gain == gain.max())
    return float(cuts[best[len(best) // 2]])


def check_share(share: float) -> None:
    if not 0 <= share <= 1:
        raise SenseTaggerError(f"{share} is not a share; give a number from 0 to 1, such as 0.4.")


def _cuts(scores: ArrayLike) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Every distinct cut; each score's rank among the distinct scores; the pairs at each rank."""
    values, ranks, pairs = np.unique(
        np.asarray(scores, dtype=float), return_inverse=True, return_counts=True
    )
    if not len(values) or not np.isfinite(values).all():
        raise SenseTaggerError("A threshold needs scores; give at least one, and only numbers.")
    # Between two neighbouring floats, the midpoint may round down to the lower.
    above = np.nextafter(values, np.inf)
    between = np.maximum((values[:-1] + values[1:]) / 2, above[:-1])
    return np.concatenate([values[:1], between, above[-1:]]), ranks, pairs
