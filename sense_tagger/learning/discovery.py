"""Cluster the uses of a word: k-means on the main components of their vectors."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.sparse import issparse
from scipy.spatial.distance import cdist
from sklearn.cluster import KMeans
from sklearn.decomposition import PCA
from sklearn.feature_extraction import DictVectorizer
from sklearn.feature_extraction.text import TfidfTransformer
from sklearn.metrics import silhouette_score
from sklearn.preprocessing import StandardScaler, normalize

from sense_tagger.learning.methods import Method
from sense_tagger.lines import Line
from sense_tagger.model.bags import stem, stop_words
from sense_tagger.model.features import encode
from sense_tagger.model.settings import settings_for
from sense_tagger.model.substitutes import Substituter
from sense_tagger.words import Word

_COMPONENTS = 50
# Sparse counts are mostly noise beyond their first few components.
_SPARSE_COMPONENTS = 15
_FEW_LINES = 500
# The best of so many starts hardly depends on the seed.
_STARTS = 20
_MOST_SUGGESTED = 10
_FEWEST_IN_SUGGESTED = 5
_LINES_FOR_SUGGESTION = 2000
# A form's own mean counts for half once it has so many lines.
_FORM_PRIOR = 5


def _components(vectors: Any, fitted: int) -> np.ndarray:
    scaler, most = StandardScaler(), _COMPONENTS
    if issparse(vectors):
        vectors = vectors[:, np.flatnonzero((vectors[:fitted] > 0).sum(axis=0).flat[:] > 1)]
        scaler, most = TfidfTransformer(), _SPARSE_COMPONENTS
    size = min(most, fitted - 1, vectors.shape[1] - 1)
    # Lines that are all alike have no components.
    if size < 1 or not abs(vectors[1:fitted] - vectors[: fitted - 1]).sum():
        return np.zeros((vectors.shape[0], 1))
    scaled = scaler.fit(vectors[:fitted]).transform(vectors)
    # The sparse solver restarts at random on a matrix of low rank, which few lines can make.
    if issparse(scaled) and fitted <= _FEW_LINES:
        scaled = scaled.toarray()
    return PCA(size, random_state=0).fit(scaled[:fitted]).transform(scaled)


def _place(views: Sequence[Any], lines: Sequence[Line], fitted: int) -> np.ndarray:
    """A point for each line, from one or more matrices. Only the first `fitted` shape the space.

    Each form's mean is taken off, or "line" and "lines" would part before the senses do.
    """
    points = np.hstack([normalize(_components(vectors, fitted)) for vectors in views])
    forms = np.unique([line.target.lower() for line in lines], return_inverse=True)[1]
    sums = np.zeros((forms.max() + 1, points.shape[1]))
    np.add.at(sums, forms[:fitted], points[:fitted])
    sizes = np.bincount(forms[:fitted], minlength=len(sums))[:, None]
    return normalize(points - (sums / (sizes + _FORM_PRIOR))[forms]).astype(np.float32)


@dataclass(frozen=True)
class Uses:
    lines: Sequence[Line]
    points: np.ndarray
    # The words that could stand for each line's target, if they were asked for.
    substitutes: list[dict[str, float]]
    # Further lines in the same space, on which they had no effect.
    other_points: np.ndarray


def describe_uses(
    method: Method, word: Word, lines: Sequence[Line], others: Sequence[Line], substitutes: bool
) -> Uses:
    every = [*lines, *others]
    views = [encode(method.features(word), every)]
    found = Substituter(settings_for(word)).substitutes(every) if substitutes else []
    if substitutes:
        # Stems, or the substitutes of "saw" and "sees" would have nothing in common.
        stems = (dict.fromkeys(map(stem, each), 1) for each in found)
        views.append(DictVectorizer().fit_transform(stems))
    points = _place(views, every, len(lines))
    dull = stop_words() | {form.lower() for form in word.forms}
    bags = [{text: 1.0 for text in each if text not in dull} for each in found[: len(lines)]]
    return Uses(lines, points[: len(lines)], bags, points[len(lines) :])


def distinct(points: np.ndarray) -> int:
    return len(np.unique(points.round(3), axis=0))


def suggest_k(points: np.ndarray) -> int:
    """The number of clusters with the best silhouette. It does not depend on the user's seed."""
    sample = np.random.default_rng(0).permutation(points)[:_LINES_FOR_SUGGESTION]
    most = min(_MOST_SUGGESTED, distinct(sample) // _FEWEST_IN_SUGGESTED)

    def silhouette(k: int) -> float:
        return silhouette_score(sample, KMeans(k, n_init=3, random_state=0).fit_predict(sample))

    return max(range(2, most + 1), key=silhouette, default=2)


@dataclass(frozen=True)
class Clustering:
    # Largest cluster first.
    centres: np.ndarray

    @classmethod
    def fit(cls, points: np.ndarray, k: int, seed: int) -> "Clustering":
        found = KMeans(k, n_init=_STARTS, random_state=seed).fit(points)
        sizes = np.bincount(found.labels_, minlength=k)
        return cls(found.cluster_centers_[np.argsort(-sizes, kind="stable")])

    def assign(self, points: np.ndarray) -> np.ndarray:
        return cdist(points, self.centres).argmin(axis=1)

    def members(self, points: np.ndarray) -> list[np.ndarray]:
        """Each cluster's rows, the most typical first."""
        distances = cdist(points, self.centres)
        order = np.argsort(distances.min(axis=1), kind="stable")
        nearest = distances.argmin(axis=1)[order]
        return [order[nearest == number] for number in range(len(self.centres))]
