"""Choose the lines whose labels would teach the most."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from modAL.uncertainty import classifier_margin
from sklearn.cluster import KMeans
from sklearn.preprocessing import normalize

from sense_tagger.model.tagger import membership
from sense_tagger.words import Choice, Word

_CANDIDATES_PER_LINE = 4
_CLUSTERED_AT_MOST = 3000


@dataclass(frozen=True)
class Pool:
    """The lines that may be chosen, each wording once. Strategies answer with row numbers."""

    size: int
    # Fetches the vectors of some rows, since those of a large pool would not fit in memory.
    vectors: Callable[[np.ndarray], np.ndarray]
    # A column for each answer that annotators can give; None while there is no model.
    probabilities: np.ndarray | None = None

    def predict_proba(self, rows: np.ndarray) -> np.ndarray:
        """What modAL asks of a classifier."""
        assert self.probabilities is not None
        return self.probabilities[rows]


def choice_probabilities(
    word: Word, choices: Sequence[Choice], probabilities: np.ndarray
) -> np.ndarray:
    """Doubt between two senses of one choice is doubt that no label could settle."""
    return probabilities @ membership(word.sense_names, (c.senses for c in choices if c.senses)).T


def _spread(vectors: np.ndarray, weights: np.ndarray | None, n: int, seed: int) -> np.ndarray:
    """The row nearest to each of n centres, so that near-duplicates are not taken together."""
    points = normalize((vectors - vectors.mean(axis=0)) / (vectors.std(axis=0) + 1e-3))
    distances = KMeans(n, n_init=1, random_state=seed).fit_transform(points, sample_weight=weights)
    chosen = []
    for centre in range(n):
        chosen.append(nearest := distances[:, centre].argmin())
        distances[nearest] = np.inf
    return np.array(chosen)


def at_random(pool: Pool, n: int, seed: int) -> np.ndarray:
    return np.random.default_rng(seed).permutation(pool.size)[:n]


def by_clusters(pool: Pool, n: int, seed: int) -> np.ndarray:
    rows = at_random(pool, max(_CLUSTERED_AT_MOST, n), seed)
    return rows[_spread(pool.vectors(rows), None, n, seed)]


def by_uncertainty(pool: Pool, n: int, seed: int) -> np.ndarray:
    return np.argsort(classifier_margin(pool, np.arange(pool.size)), kind="stable")[:n]


def by_uncertainty_and_spread(pool: Pool, n: int, seed: int) -> np.ndarray:
    """Diverse mini-batch selection (Zhdanov 2019): cluster the least certain lines."""
    rows = by_uncertainty(pool, _CANDIDATES_PER_LINE * n, seed)
    doubt = 1.001 - classifier_margin(pool, rows)
    return rows[np.sort(_spread(pool.vectors(rows), doubt, n, seed))]


STRATEGIES = {
    "spread": by_uncertainty_and_spread,
    "uncertainty": by_uncertainty,
    "random": at_random,
}


def select(pool: Pool, n: int, seed: int = 0, strategy: str = "spread") -> np.ndarray:
    if n == 0 or n >= pool.size:
        return np.arange(min(n, pool.size))
    knows_nothing = pool.probabilities is None or pool.probabilities.any(axis=0).sum() < 2
    if knows_nothing and strategy != "random":
        return by_clusters(pool, n, seed)
    return STRATEGIES[strategy](pool, n, seed)
