"""What all heads share: the scikit-learn estimator API, over labels that are sets of senses."""

from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin

from sense_tagger.model.network import Network


class Head(ClassifierMixin, BaseEstimator):
    """`y` is a class a row, or a matrix that marks the senses that each label allows."""

    network_: Network
    classes_: np.ndarray

    def train(self, vectors: Any, allowed: np.ndarray, weights: np.ndarray) -> Network:
        raise NotImplementedError

    def _allowed(self, y: Any) -> np.ndarray:
        y = np.asarray(y)
        return y.astype(bool) if y.ndim == 2 else y[:, None] == self.classes_

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        self.classes_ = np.arange(np.shape(y)[1]) if np.ndim(y) == 2 else np.unique(y)
        weights = np.ones(len(y)) if sample_weight is None else np.asarray(sample_weight)
        self.network_ = self.train(X, self._allowed(y), weights)
        return self

    def predict_proba(self, X: Any) -> np.ndarray:
        return self.network_.predict_proba(X)

    def predict(self, X: Any) -> np.ndarray:
        return self.classes_[self.predict_proba(X).argmax(axis=1)]

    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        right = self._allowed(y)[np.arange(len(y)), self.predict_proba(X).argmax(axis=1)]
        return float(np.average(right, weights=sample_weight))
