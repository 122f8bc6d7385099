"""The nearest centroid by cosine, as one linear layer."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.optimize import minimize_scalar
from scipy.sparse import issparse
from scipy.special import log_softmax, logsumexp
from sklearn.feature_extraction.text import TfidfTransformer
from sklearn.preprocessing import normalize
from sklearn.utils.extmath import row_norms

from sense_tagger.model.head import Head
from sense_tagger.model.network import Network

_TINY = 1e-9


@dataclass(repr=False, eq=False)
class CentroidHead(Head):
    """Bags of words are weighted by inverse document frequency; other vectors are standardised.

    A line's own length divides its cosine with every centroid alike, so the layer leaves it out.
    """

    def train(self, vectors: Any, allowed: np.ndarray, weights: np.ndarray) -> Network:
        mean = spread = None
        if issparse(vectors):
            rarity = TfidfTransformer().fit(vectors).idf_[:, None]
            points = vectors.multiply(rarity.T).tocsr()
        else:
            mean, variance, rarity = vectors.mean(axis=0), vectors.var(axis=0), 1
            # Among a few lines, some channel is nearly constant by chance.
            spread = np.sqrt(variance + np.median(variance) * 10 / len(vectors) + _TINY)
            points = (vectors - mean) / spread
        # A label that allows several senses gives each a part of its line.
        shares = normalize(allowed.astype(float), "l1") * weights[:, None]
        sums = normalize(points).T @ shares
        layer = rarity * normalize(sums, axis=0) * _sharpness(points, sums, shares)
        bias = np.zeros(allowed.shape[1], np.float32)
        return Network(((layer.astype(np.float32), bias),), mean, spread)


def _sharpness(points: Any, sums: np.ndarray, shares: np.ndarray) -> float:
    """The factor that best turns scores into probabilities, with each line left out in turn."""
    lengths = row_norms(points)[:, None].clip(min=_TINY)
    products = points @ sums / lengths
    squares_without = (sums**2).sum(axis=0) - 2 * shares * products + shares**2
    scores = (products - shares) / np.sqrt(squares_without.clip(min=1e-4)) * lengths

    def loss(log_factor: float) -> float:
        fit = log_softmax(scores * np.exp(log_factor) / lengths.mean(), axis=1)
        return -logsumexp(fit, axis=1, b=shares + _TINY).sum()

    return np.exp(minimize_scalar(loss, bounds=(0, 6), method="bounded").x) / lengths.mean()
