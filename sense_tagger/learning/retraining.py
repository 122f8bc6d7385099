"""Judge a retrained model, and the labels that it learned from, by the training labels alone."""

from collections.abc import Sequence

import numpy as np
from scipy.stats import binomtest

from sense_tagger.errors import SenseTaggerError
from sense_tagger.learning.examples import Examples
from sense_tagger.learning.folds import make_folds, predict_folds
from sense_tagger.learning.methods import Method
from sense_tagger.learning.scores import right_groups
from sense_tagger.lines import Label
from sense_tagger.model.tagger import Tagger, membership
from sense_tagger.statistics.intervals import Z

_FOLDS = 3
# A sign test at 5% takes this many lines, even if the retrained model loses on all.
_FEWEST_TO_JUDGE = 5
# A label is doubted where a head that never saw it gives it less than this.
_DOUBTED_BELOW = 0.05
# The share of the corpus that a round has to retag, for it to have paid.
_PAYING_SHIFT = 0.01
# A model of few labels errs about this much more than its probabilities say. Chosen on the books,
# *hard* and *serve*.
_OVERCONFIDENCE = 1.7


def held_out_probabilities(method: Method, examples: Examples) -> np.ndarray | None:
    """None while there are too few labels to cross-validate."""
    try:
        folds = make_folds(examples, method.seed, _FOLDS)
    except SenseTaggerError:
        return None
    return predict_folds(method, examples, folds)


def can_be_worse(current: Tagger, examples: Examples) -> bool:
    """If not, cross-validation can be spared, which takes seconds on a language model's labels."""
    return sum(not current.has_learned(line) for line in examples.lines) >= _FEWEST_TO_JUDGE


def clearly_worse(current: Tagger, examples: Examples, held_out: np.ndarray) -> bool:
    """A one-sided sign test at 5%, on the lines that are new to the model in use."""
    rows = [row for row, line in enumerate(examples.lines) if not current.has_learned(line)]
    fresh = examples[rows]
    before = right_groups(fresh.word, fresh.labels, current.probabilities(fresh.lines))
    after = right_groups(fresh.word, fresh.labels, held_out[rows])
    lost, won = int((before & ~after).sum()), int((after & ~before).sum())
    return lost > won and binomtest(lost, lost + won, alternative="greater").pvalue < 0.05


def likely_slips(examples: Examples, held_out: np.ndarray) -> list[Label]:
    """The labels that the other labels speak against, least believable first."""
    allowed = membership(examples.word.sense_names, (label.senses for label in examples.labels))
    belief = (held_out * allowed).sum(axis=1)
    return [examples.labels[row] for row in np.argsort(belief) if belief[row] < _DOUBTED_BELOW]


def blind_lines_saved(
    by_group: np.ndarray, labels: float, more: int, margin: float, parts: Sequence[int]
) -> float:
    """How many fewer blind lines `margin` should take, were a model given `more` training labels.

    `by_group` has its probabilities for some random lines, and `parts` the number of lines in each
    part that must reach the margin. Its errors are taken to fall as the square root of its labels.
    """
    variance = _OVERCONFIDENCE * (by_group * (1 - by_group)).mean(axis=0).max()
    sizes = np.array(parts)

    def needed(variance: float) -> float:
        vast = variance * (Z / margin) ** 2
        return float((vast / (1 + vast / sizes)).sum())

    return needed(variance) - needed(variance * (labels / (labels + more)) ** 0.5)


def has_stopped_paying(shifts: Sequence[float]) -> bool:
    """Stabilising predictions (Bloodgood and Vijay-Shanker 2009): two rounds moved little."""
    return len(shifts) >= 2 and max(shifts[-2:]) < _PAYING_SHIFT
