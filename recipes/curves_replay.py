"""One simulated annotator, who answers from known labels while the product chooses and trains."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from sense_tagger.learning.examples import Examples
from sense_tagger.learning.folds import kin
from sense_tagger.learning.methods import Method
from sense_tagger.learning.scores import right_groups
from sense_tagger.learning.selection import Pool, choice_probabilities, select
from sense_tagger.lines import Label
from sense_tagger.model.tagger import Tagger
from sense_tagger.words import Choice, Word

_TEST_SHARE = 0.3


def _answer(word: Word, choices: list[Choice], label: Label) -> int:
    """The choice with the label's sense, or where its group disagrees, the first of that group."""
    group = word.groups[word.label_group(label) or ""]
    return int(np.argmax([(c.senses <= group) * (1 + (label.senses <= c.senses)) for c in choices]))


class Split:
    """A pool and a test part that share no document, and the annotator's answer to each line."""

    def __init__(self, examples: Examples, seed: int, slips: float = 0.0) -> None:
        self.word, self.seed = examples.word, seed
        word, random = examples.word, np.random.default_rng(seed)
        documents = kin(examples.lines)
        order = random.permutation(np.unique(documents))
        before = np.cumsum(sizes := np.bincount(documents)[order]) - sizes / 2
        tested = np.isin(documents, order[before < _TEST_SHARE * len(examples)])
        self.test, pool = examples[np.flatnonzero(tested)], examples[np.flatnonzero(~tested)]

        self.choices = [choice for choice in word.choices() if choice.senses]
        if not all(any(x.senses <= c.senses for c in self.choices) for x in examples.labels):
            self.choices = [Choice(name, "", senses) for name, senses in word.groups.items()]
        answers = np.array([_answer(word, self.choices, label) for label in pool.labels])
        self.slipped = random.random(len(pool)) < slips
        others = (answers + random.integers(1, len(self.choices), len(pool))) % len(self.choices)
        self.answers = np.where(self.slipped, others, answers)
        given = zip(pool.lines, self.answers, strict=True)
        self.pool = replace(pool, labels=[Label(x, self.choices[n].senses, "") for x, n in given])

    def accuracy(self, tagger: Tagger) -> float:
        found = tagger.probabilities_of(self.test.vectors)
        return float(right_groups(self.word, self.test.labels, found).mean())


class Run:
    """The rows labelled so far, and the model in use."""

    def __init__(self, split: Split, method: Method) -> None:
        self.split, self.method, self.tagger = split, method, method.prior
        self.labelled = np.zeros(0, int)

    @property
    def free(self) -> np.ndarray:
        return np.setdiff1d(np.arange(len(self.split.pool)), self.labelled)

    @property
    def seed(self) -> int:
        return 10_000 * self.split.seed + len(self.labelled)

    def predict_proba(self, rows: np.ndarray) -> np.ndarray:
        assert self.tagger
        found = self.tagger.probabilities_of(self.split.pool.vectors[rows])
        return choice_probabilities(self.split.word, self.split.choices, found)

    def label(self, rows: np.ndarray) -> Examples:
        self.labelled = np.append(self.labelled, rows)
        return self.split.pool[self.labelled]


# Gives the rows of a run's next round, of so many lines.
Strategy = Callable[[Run, int], np.ndarray]


def product(name: str = "spread") -> Strategy:
    def choose(run: Run, n: int) -> np.ndarray:
        free, vectors = run.free, run.split.pool.vectors
        found = run.predict_proba(free) if run.tagger and name != "random" else None
        pool = Pool(len(free), lambda rows: vectors[free[rows]], found)
        return free[select(pool, n, run.seed, name)]

    return choose
