"""The sampling plan: which lines to draw blind, and with what chance.

Lines are stratified by the model's answer and confidence, and drawn more densely where it is unsure
(Neyman allocation). docs/statistics.md gives the method.
"""

from collections.abc import Sequence

import numpy as np
from scipy.special import bdtr, bdtrc

# A model that is sure can still be wrong, so no line is taken to vary less than this.
_LEAST_SPREAD = 0.2
_MOST_BANDS = 3
# A group gets a band for each such share of the sample, and rarer groups share one stratum.
_SHARE_OF_A_BAND = 0.1
_RARE_BELOW = 0.02
# A stratum with no blind line could be anything, so a small one is raised to this share of the
# sample. One that is too small to matter is raised by no more than this factor.
_LEAST_SHARE, _MOST_RAISED = 0.02, 5
# How often a language model is taken to be right, and the least and most that ours is beside it.
_LANGUAGE_MODEL, _SECOND_OPINION = 0.95, (0.6, 0.99)
_CLEARLY, _BY_CHANCE = 0.1, 0.01


def spread(confidence: np.ndarray) -> np.ndarray:
    """The standard deviation of a line's answer, were the model's confidence right."""
    confidence = np.clip(confidence, 0.5, 1)
    return np.sqrt(confidence * (1 - confidence)).clip(min=_LEAST_SPREAD)


def stratify(
    groups: np.ndarray, confidence: np.ndarray, alike: np.ndarray | bool = False
) -> np.ndarray:
    """Each line's stratum: its predicted group, cut into bands of confidence with equal spread.

    A group of lines that are `alike` in spread stays whole, as bands would only widen intervals.
    """
    most_bands = np.where(np.broadcast_to(alike, len(groups)), 1, _MOST_BANDS)
    weight = spread(confidence) / spread(confidence).sum()
    shares, strata = np.bincount(groups, weight), np.zeros(len(groups), int)
    for group in np.flatnonzero(shares >= _RARE_BELOW):
        rows = np.flatnonzero(groups == group)
        rows = rows[np.argsort(confidence[rows], kind="stable")]
        bands = np.clip(shares[group] // _SHARE_OF_A_BAND, 1, most_bands[rows[0]])
        before = np.cumsum(weight[rows]) - weight[rows] / 2
        strata[rows] = strata.max() + 1 + (bands * before / shares[group]).astype(int)
    return strata


def with_second_opinion(
    coded: np.ndarray, groups: np.ndarray, confidence: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """What to stratify by where a language model has `coded` lines with a group.

    Each pair of its group and our model's is a group of its own. The confidence is in the language
    model's answer, given ours, by Bayes's rule. A group is negative where a line has none.
    """
    ours = confidence.clip(*_SECOND_OPINION)
    ours = np.select([groups < 0, groups == coded], [0.5, ours], 1 - ours)
    both = _LANGUAGE_MODEL * ours / (_LANGUAGE_MODEL * ours + (1 - _LANGUAGE_MODEL) * (1 - ours))
    pairs = (coded + 1) * (groups.max() + 2) + groups + 1
    return np.unique(pairs, return_inverse=True)[1], np.where(coded < 0, confidence, both)


def is_beaten(coded: np.ndarray, groups: np.ndarray, truth: np.ndarray) -> bool:
    """Whether our model clearly wins where the two differ, by a one-sided sign test."""
    judged = (coded != groups) & (np.minimum(coded, groups) >= 0)
    won, lost = (int((judged & (side == truth)).sum()) for side in (groups, coded))
    return won > lost and bool(bdtr(lost, won + lost, 0.5) < _CLEARLY)


def is_uneven(kinds: Sequence[str], chances: np.ndarray, drawn: np.ndarray) -> bool:
    """Whether some kind of line was drawn more or less often than chance allows (Bonferroni)."""
    codes = np.unique(kinds, return_inverse=True)[1]
    found, shares = np.bincount(codes, drawn).astype(int), np.bincount(codes, chances)
    law = (found.sum(), shares / shares.sum())
    tails = np.minimum(bdtr(found, *law), bdtrc(found - 1, *law))
    return bool(2 * len(tails) * tails.min() < _BY_CHANCE)


def density(
    strata: np.ndarray, confidence: np.ndarray, ruled_out: np.ndarray | bool = False
) -> np.ndarray:
    """What each line's chance should be in proportion to. It is even within a stratum.

    A line that is wrongly `ruled_out` of every share moves one about half as far as a line in the
    wrong group does.
    """
    totals = np.bincount(strata, spread(confidence) / (1 + ruled_out))
    raised = np.minimum(_LEAST_SHARE * totals.sum(), _MOST_RAISED * totals)
    return np.maximum(totals, raised)[strata] / np.bincount(strata)[strata]


def top_up(density: np.ndarray, so_far: np.ndarray, free: np.ndarray, size: int) -> np.ndarray:
    """Each line's chance in a draw of `size` of the `free` lines, given that it is still free.

    `so_far` is the chance that earlier draws gave it. Lines that are behind their density, such as
    those of a new document, catch up first.
    """
    if size >= free.sum():
        return np.ones(len(density))
    # Few lines differ in density and chance, so the search is over their kinds.
    kinds, lines = np.unique(density[free] + 1j * so_far[free], return_counts=True)

    def chances(level: float, density: np.ndarray, so_far: np.ndarray) -> np.ndarray:
        return ((level * density - so_far) / (1 - so_far).clip(min=1e-9)).clip(0, 1)

    low, high = 0.0, 2 / density.min()
    for _ in range(60):
        level = (low + high) / 2
        too_few = lines @ chances(level, kinds.real, kinds.imag) < size
        low, high = (level, high) if too_few else (low, level)
    return chances(high, density, so_far)


def take(chances: np.ndarray, strata: np.ndarray, random: np.random.Generator) -> np.ndarray:
    """The rows drawn, each with its chance, by systematic sampling (Madow 1949).

    The order within a stratum is random, so each stratum gets its share to within one line.
    """
    order = np.lexsort((random.random(len(strata)), strata))
    passed = np.floor(np.append(0, np.cumsum(chances[order])) + random.uniform(1e-6, 1 - 1e-6))
    return order[np.diff(passed) > 0]
