"""Choose the lines whose labels would teach the most."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from sklearn.cluster import KMeans
from sklearn.preprocessing import normalize

from sense_tagger.interrupts import interrupts_held
from sense_tagger.model.tagger import membership
from sense_tagger.words import Choice, Word

# modAL loads torch within a bare `except`.
with interrupts_held():
    from modAL.uncertainty import classifier_margin

_CANDIDATES_PER_LINE = 10
_CANDIDATES_AT_MOST = 1000
_CLUSTERED_AT_MOST = 2000
_LINES_FOR_SCALE = 300
_READ_AT_ONCE = 200
# The cosine above which two lines count as one.
_NEAR_DUPLICATE = 0.9
# How little a label at the boundary is taken to settle, against a line's own variance of 1.
_LABEL_NOISE = 0.3
# A choice is rare below this share of the pool. One place in so many is kept for such choices.
_RARE_BELOW = 0.03
_KEEP_ONE_IN = 15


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


def _distinct(pool: Pool, order: np.ndarray, n: int, seed: int) -> tuple[np.ndarray, np.ndarray]:
    """The first n rows that nearly repeat no earlier one, and their vectors at unit length."""
    sample = pool.vectors(at_random(pool, _LINES_FOR_SCALE, seed))
    mean, spread = sample.mean(axis=0), sample.std(axis=0) + 1e-3
    rows, points = order[:0], sample[:0]
    for start in range(0, len(order), _READ_AT_ONCE):
        block = order[start : start + _READ_AT_ONCE]
        new = normalize((pool.vectors(block) - mean) / spread)
        likeness = np.hstack([new @ points.T, np.tril(new @ new.T, -1)])
        kept = likeness.max(axis=1) < _NEAR_DUPLICATE
        rows, points = np.append(rows, block[kept]), np.vstack([points, new[kept]])
        if len(rows) >= n:
            break
    return rows[:n], points[:n]


def _filled(rows: np.ndarray, order: np.ndarray, n: int) -> np.ndarray:
    """Near-duplicates make up a round only when nothing else is left."""
    return np.append(rows, order[~np.isin(order, rows)])[:n]


def _most_telling(points: np.ndarray, doubt: np.ndarray, n: int, first: np.ndarray) -> list[int]:
    """Greedy variance reduction, after the rows that must come `first`.

    A line is worth what its label would settle about all doubtful lines. Once it is taken, the
    lines like it have little left to tell.
    """
    points = normalize(points - points.mean(axis=0))
    covariance, noise = points @ points.T, _LABEL_NOISE / doubt**2
    chosen: list[int] = []
    for place in range(n):
        variance = covariance.diagonal() + noise
        worth = covariance**2 @ doubt / variance
        worth[chosen] = -1
        chosen.append(row := first[place] if place < len(first) else worth.argmax())
        covariance -= np.outer(covariance[row], covariance[row] / variance[row])
    return chosen


def _for_rare_choices(pool: Pool, n: int, seed: int) -> np.ndarray:
    """Lines at each rare choice's own boundary; random ones for a choice that no label has yet."""
    probabilities = pool.predict_proba(np.arange(pool.size))
    shares = np.bincount(probabilities.argmax(axis=1), minlength=probabilities.shape[1]) / pool.size
    random, queues = np.random.default_rng(seed), []
    # Rounded at random, so that small rounds also have such a place now and then.
    places = (n + random.integers(_KEEP_ONE_IN)) // _KEEP_ONE_IN
    for choice in random.permutation(np.flatnonzero(shares < _RARE_BELOW)):
        own, rival = probabilities[:, choice], np.delete(probabilities, choice, axis=1).max(axis=1)
        distance = abs(own - rival) / (own + rival + 1e-9)
        order = np.argsort(distance) if own.any() else random.permutation(pool.size)
        queues.append(order[:places])
    return np.array(list(dict.fromkeys(np.transpose(queues).flat))[:places], int)


def at_random(pool: Pool, n: int, seed: int) -> np.ndarray:
    return np.random.default_rng(seed).permutation(pool.size)[:n]


def by_clusters(pool: Pool, n: int, seed: int) -> np.ndarray:
    """The line nearest to each of n centres."""
    order = at_random(pool, pool.size, seed)
    rows, points = _distinct(pool, order, max(_CLUSTERED_AT_MOST, n), seed)
    if len(rows) <= n:
        return _filled(rows, order, n)
    distances = KMeans(n, n_init=1, random_state=seed).fit_transform(points)
    chosen = []
    for centre in range(n):
        chosen.append(nearest := distances[:, centre].argmin())
        distances[nearest] = np.inf
    return rows[chosen]


def by_uncertainty(pool: Pool, n: int, seed: int) -> np.ndarray:
    return np.argsort(classifier_margin(pool, np.arange(pool.size)), kind="stable")[:n]


def by_uncertainty_and_spread(pool: Pool, n: int, seed: int) -> np.ndarray:
    """Of the least certain lines, those that tell most about the others."""
    kept = _for_rare_choices(pool, n, seed)
    order = _filled(kept, by_uncertainty(pool, pool.size, seed), pool.size)
    wanted = min(_CANDIDATES_PER_LINE * n, _CANDIDATES_AT_MOST)
    rows, points = _distinct(pool, order, max(wanted, n), seed)
    if len(rows) <= n:
        return _filled(rows, order, n)
    doubt = 1.001 - classifier_margin(pool, rows)
    first = np.flatnonzero(np.isin(rows, kept))
    return rows[_most_telling(points, doubt / doubt.max(), n, first)]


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
