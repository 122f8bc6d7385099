"""Split labelled lines so that nothing on one side gives away the other."""

import warnings
from collections.abc import Sequence

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components
from sklearn.model_selection import StratifiedGroupKFold

from sense_tagger.errors import SenseTaggerError
from sense_tagger.learning.examples import Examples
from sense_tagger.learning.methods import Method
from sense_tagger.lines import Line
from sense_tagger.progress import track

FOLDS = 5


def _codes(values: Sequence[str]) -> np.ndarray:
    return np.unique(values, return_inverse=True)[1]


def _by_document(lines: Sequence[Line]) -> np.ndarray:
    """Lines are kin if they share a document or their wording, directly or through others."""
    wordings = _codes([line.wording for line in lines])
    documents = _codes([line.doc for line in lines]) + len(lines)
    links = coo_array((np.ones(len(lines)), (wordings, documents)), shape=(2 * len(lines),) * 2)
    return connected_components(links, directed=False)[1][wordings]


def splits_documents(lines: Sequence[Line], folds: int = FOLDS) -> bool:
    return len(set(_by_document(lines))) < folds


def kin(lines: Sequence[Line], folds: int = FOLDS) -> np.ndarray:
    """What must stay together: documents, or with too few of those, repeated texts."""
    if splits_documents(lines, folds):
        return _codes([line.wording for line in lines])
    return _by_document(lines)


def make_folds(
    examples: Examples, seed: int, folds: int = FOLDS
) -> list[tuple[np.ndarray, np.ndarray]]:
    """The training rows and test rows of each fold, stratified by group."""
    together = kin(examples.lines, folds) if len(examples) else np.zeros(0)
    classes = [examples.word.label_group(label) or "" for label in examples.labels]
    if len(set(together)) < folds or np.bincount(_codes(classes)).max() < folds:
        raise SenseTaggerError(
            f"{len(examples)} labels of '{examples.word.name}' are too few for {folds} folds; "
            "label more lines first."
        )
    splitter = StratifiedGroupKFold(folds, shuffle=True, random_state=seed)
    with warnings.catch_warnings():
        # A rare class is simply absent from some folds.
        warnings.filterwarnings("ignore", "The least populated class")
        return [fold for fold in splitter.split(classes, classes, together) if len(fold[1])]


def predict_folds(
    method: Method, examples: Examples, folds: Sequence[tuple[np.ndarray, np.ndarray]]
) -> np.ndarray:
    """Each line's probabilities from a head that did not see it."""
    probabilities = np.zeros((len(examples), len(examples.word.senses)), np.float32)
    for training, test in track(folds, "Cross-validating"):
        tagger = method.fit(examples[training])
        probabilities[test] = tagger.probabilities_of(examples.vectors[test])
    return probabilities


def without_wordings(examples: Examples, lines: Sequence[Line]) -> Examples:
    """The examples that repeat none of these lines."""
    wordings = {line.wording for line in lines}
    return examples[[n for n, line in enumerate(examples.lines) if line.wording not in wordings]]
