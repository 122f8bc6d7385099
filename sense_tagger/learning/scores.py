"""How well probabilities agree with labels."""

from collections.abc import Sequence
from dataclasses import astuple, dataclass
from itertools import compress

import numpy as np
from sklearn.metrics import precision_recall_fscore_support

from sense_tagger.lines import Label
from sense_tagger.model.tagger import decide
from sense_tagger.statistics.intervals import weighted_proportion
from sense_tagger.words import Word

_BINS = 10


@dataclass(frozen=True)
class Accuracy:
    """A share of lines, with its 95% Wilson interval."""

    lines: int
    accuracy: float
    low: float
    high: float


@dataclass(frozen=True)
class ClassScores:
    name: str
    lines: int
    precision: float
    recall: float


@dataclass(frozen=True)
class Scores(Accuracy):
    """All by group, but for `senses`, which is over the labels that name one sense."""

    baseline: float
    macro_f1: float
    classes: list[ClassScores]
    # A row for each labelled class and a column for each predicted one, in the order of `classes`.
    confusion: list[list[int]]
    calibration_error: float
    senses: Accuracy | None


def accuracy_of(
    right: Sequence[bool] | np.ndarray, weights: np.ndarray | None = None
) -> Accuracy | None:
    if not len(right):
        return None
    found = weighted_proportion(
        np.array(right), np.ones(len(right)) if weights is None else weights
    )
    return Accuracy(len(right), *astuple(found))


def right_groups(word: Word, labels: Sequence[Label], probabilities: np.ndarray) -> np.ndarray:
    """For each label, whether the predicted group is one that it allows."""
    allowed = (
        {label.group} if label.group in word.groups else {word.group_of[s] for s in label.senses}
        for label in labels
    )
    pairs = zip(decide(word, probabilities), allowed, strict=True)
    return np.array([prediction.group in groups for prediction, groups in pairs], bool)


def calibration_error(confidence: np.ndarray, right: np.ndarray, weights: np.ndarray) -> float:
    """The expected calibration error, over ten equal bins of the answer's probability."""
    bins = np.minimum((confidence * _BINS).astype(int), _BINS - 1)
    return float(np.abs(np.bincount(bins, weights * (confidence - right))).sum() / weights.sum())


def score(
    word: Word,
    labels: Sequence[Label],
    probabilities: np.ndarray,
    weights: np.ndarray | None = None,
) -> Scores | None:
    """None if no label has a single group. `weights` bear on all but the counts of lines."""
    kept = np.array([word.label_group(label) is not None for label in labels], bool)
    scored = list(compress(zip(labels, decide(word, probabilities), strict=True), kept))
    weights = (np.ones(len(labels)) if weights is None else weights)[kept]
    truth = np.array([word.label_group(label) for label, _ in scored])
    predicted = np.array([answer.group for _, answer in scored])
    if not (overall := accuracy_of(truth == predicted, weights)):
        return None
    names = [group for group in word.groups if group in truth or group in predicted]
    precision, recall, f1, weighed = precision_recall_fscore_support(
        truth, predicted, labels=names, zero_division=0, sample_weight=weights
    )
    sizes = np.array([np.sum(truth == name) for name in names])
    is_single = np.array([len(label.senses) == 1 for label, _ in scored])
    fine = [answer.sense in label.senses for label, answer in scored if len(label.senses) == 1]
    # Where only some groups are split, a figure over their lines alone would mislead.
    is_fine = len(word.senses) > len(word.groups) and len(fine) > 0.9 * len(scored)
    return Scores(
        **vars(overall),
        baseline=float(weighed.max() / weights.sum()),
        macro_f1=float(f1[sizes > 0].mean()),
        classes=[
            ClassScores(name, int(size), float(p), float(r))
            for name, size, p, r in zip(names, sizes, precision, recall, strict=True)
        ],
        confusion=[[int(np.sum((truth == a) & (predicted == b))) for b in names] for a in names],
        calibration_error=calibration_error(
            np.array([answer.probability for _, answer in scored]), truth == predicted, weights
        ),
        senses=accuracy_of(fine, weights[is_single]) if is_fine else None,
    )
