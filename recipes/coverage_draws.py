"""Blind samples from pools whose truth is known, for interval_coverage.py.

A pool is a table of counts, with a row for each stratum and a column for each true outcome.
"""

from dataclasses import dataclass

import numpy as np

from sense_tagger.statistics.shares.estimator import NO, OUTCOMES, YES, Limits, Tally

# A model's chance of being right on a YES line, and on a NO line.
MODELS = {
    "good": (0.93, 0.93),
    "very good": (0.96, 0.96),
    "poor": (0.7, 0.7),
    "useless": (0.5, 0.5),
    "out of domain, too many": (0.95, 0.6),
    "out of domain, too few": (0.6, 0.98),
}
NOTHING_COUNTED = np.zeros(len(OUTCOMES))


@dataclass(frozen=True)
class Setting:
    family: str
    model: str
    share: float
    # The mean, where the draws differ.
    blind: float
    coverage: float
    width: float


def judge(
    family: str, model: str, truth: float | np.ndarray, blind: float, found: Limits
) -> Setting:
    covered = (found.low <= truth + 1e-9) & (truth - 1e-9 <= found.high)
    width = float(np.mean(found.high - found.low))
    return Setting(family, model, round(float(truth), 3), blind, float(covered.mean()), width)


def synthetic_pool(model: str, share: float, size: int) -> np.ndarray:
    yes, no = round(share * size), size - round(share * size)
    found_yes, found_no = (round(n * p) for n, p in zip((yes, no), MODELS[model], strict=True))
    pool = np.zeros((len(OUTCOMES), len(OUTCOMES)), int)
    pool[[YES, NO], YES] = found_yes, yes - found_yes
    pool[[NO, YES], NO] = found_no, no - found_no
    return pool


def pool_of(predicted: np.ndarray, truth: np.ndarray) -> np.ndarray:
    pool = np.zeros((len(OUTCOMES), len(OUTCOMES)), int)
    np.add.at(pool, (predicted, truth), 1)
    return pool


class Sampler:
    def __init__(self, draws: int, seed: int) -> None:
        self.draws, self.random = draws, np.random.default_rng(seed)

    def draw(self, pools: np.ndarray, size: int) -> np.ndarray:
        """`size` lines without replacement for each draw, from one pool or from a pool a draw."""
        shape = (self.draws, *pools.shape[-2:])
        counts = np.broadcast_to(pools, shape).reshape(self.draws, -1)
        drawn, left, wanted = np.zeros_like(counts), counts.sum(1), np.full(self.draws, size)
        for kind in np.flatnonzero(counts.any(0)):
            left = left - counts[:, kind]
            drawn[:, kind] = self.random.hypergeometric(counts[:, kind], left, wanted)
            wanted -= drawn[:, kind]
        return drawn.reshape(shape)


def tally_of(
    pools: np.ndarray,
    blind: np.ndarray,
    counted: np.ndarray = NOTHING_COUNTED,
    is_sample: bool = False,
) -> Tally:
    """What the estimator may see. Strata with no line are dropped, only to save time."""
    sizes = pools.sum(-1)
    used = np.flatnonzero(sizes.reshape(-1, sizes.shape[-1]).any(0))
    blind, predicted = blind[:, used], used % len(OUTCOMES)
    return Tally(sizes[..., used], predicted, blind, blind, blind, counted, 0 * counted, is_sample)
