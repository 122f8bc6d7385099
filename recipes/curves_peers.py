"""modAL's and small-text's strategies, on our vectors and our head. Both start at random."""

from typing import Any

import numpy as np
from curves_replay import Run, Strategy, product
from modAL.uncertainty import uncertainty_sampling

CANDIDATES = ("BreakingTies", "LeastConfidence", "PredictionEntropy", "EmbeddingKMeans")
# The best on the development words (`--only peers`), and the better of the two on those reported.
SMALL_TEXT = ("PredictionEntropy", "BreakingTies")


def plain_modal(run: Run, n: int) -> np.ndarray:
    if not run.tagger:
        return product("random")(run, n)
    free = run.free
    return free[uncertainty_sampling(run, free, n_instances=n)[0]]


class _Classifier:
    """What small-text asks of a classifier. Its data set is an array of row numbers."""

    def __init__(self, run: Run) -> None:
        self.predict_proba, self._vectors = run.predict_proba, run.split.pool.vectors

    def embed(self, rows: np.ndarray, **_: Any) -> tuple[np.ndarray, np.ndarray]:
        points = self._vectors[rows]
        return (points - points.mean(axis=0)) / points.std(axis=0), self.predict_proba(rows)


def small_text(name: str) -> Strategy:
    from small_text import query_strategies

    strategy = getattr(query_strategies, name)()

    def choose(run: Run, n: int) -> np.ndarray:
        if not run.tagger:
            return product("random")(run, n)
        # The library draws from NumPy's global generator.
        np.random.seed(run.seed)
        rows, answers = np.arange(len(run.split.pool)), run.split.answers[run.labelled]
        return strategy.query(_Classifier(run), rows, run.free, run.labelled, answers, n=n)

    return choose
