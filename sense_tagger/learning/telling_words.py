"""The terms that most set some lines apart from the others."""

from collections import Counter
from collections.abc import Mapping, Sequence

import numpy as np
from sklearn.feature_extraction import DictVectorizer

from sense_tagger.model.centroid import CentroidHead


def telling_words(
    bags: Sequence[Mapping[str, float]], members: np.ndarray, n: int
) -> list[list[str]]:
    """For each column of `members`, the terms that weigh most in its centroid against the next."""
    lines_with = Counter(term for bag in bags for term in bag)
    # One line's word marks that line, unless there is next to nothing else to go by.
    least = 2 if len(bags) > 10 * members.shape[1] else 1
    kept = [{term: w for term, w in bag.items() if lines_with[term] >= least} for bag in bags]
    if not any(kept):
        return [[] for _ in members.T]
    vocabulary = DictVectorizer()
    ((weights, _),) = CentroidHead().fit(vocabulary.fit_transform(kept), members).network_.layers
    found = []
    for column in range(members.shape[1]):
        lead = weights[:, column] - np.delete(weights, column, axis=1).max(axis=1, initial=0)
        best: dict[str, str] = {}
        for row in np.argsort(-lead, kind="stable")[: min(4 * n, (lead > 0).sum())]:
            term = vocabulary.feature_names_[row]
            # "septic" and "septic _" say one thing.
            best.setdefault(term.strip("_* "), term)
        found.append(list(best.values())[:n])
    return found
