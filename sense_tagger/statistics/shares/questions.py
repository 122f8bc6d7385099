"""The shares that can be asked of a word, and how lines are tallied for each."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from sense_tagger.errors import SenseTaggerError
from sense_tagger.statistics.shares.estimator import NEITHER, NO, OPEN, OUTCOMES, UNSURE, YES, Tally
from sense_tagger.statistics.shares.sheet import Answer, Row, Standing
from sense_tagger.words import OTHER_WORD, Word


@dataclass(frozen=True)
class Question:
    """What share of a word's uses have this group or sense?"""

    name: str
    # Each sense's group, or for a question on a sense, its own name.
    class_of: Mapping[str, str]
    left_out: frozenset[str]
    # The senses for which a labeller's own group overrules `class_of`.
    overruled: frozenset[str] = frozenset()

    def outcome(self, answer: Answer) -> int:
        found = {self._of_sense(sense, answer.group) for sense in answer.senses}
        if len(found) == 1:
            return found.pop()
        return OPEN if found and not answer.disputed else UNSURE

    def _of_sense(self, sense: str, own_group: str | None) -> int:
        named = own_group if own_group and sense in self.overruled else self.class_of[sense]
        if sense in self.left_out or named == OTHER_WORD:
            return NEITHER
        return YES if named == self.name else NO


@dataclass(frozen=True)
class Questions:
    groups: list[Question]
    without_contested: list[Question]
    senses: list[Question]


def questions_for(word: Word, regroup: Mapping[str, str]) -> Questions:
    """`regroup` moves senses to other groups, which may be new ones."""
    known = {group.lower(): group for group in word.groups}
    moved = {
        sense: known.get(group.lower(), group)
        for name, group in regroup.items()
        for sense in word.senses_called.get(name.lower(), ())
    }
    group_of = word.group_of | moved
    other = frozenset(sense for sense, group in group_of.items() if group == OTHER_WORD)
    contested = frozenset(sense.name for sense in word.senses if sense.contested)
    in_order = dict.fromkeys([*word.groups, *moved.values()])

    def of_groups(left_out: frozenset[str]) -> list[Question]:
        used = {group for sense, group in group_of.items() if sense not in left_out}
        unmoved = frozenset(group_of.keys() - moved.keys())
        return [Question(name, group_of, left_out, unmoved) for name in in_order if name in used]

    own_names = {sense: sense for sense in group_of}
    senses = [Question(sense, own_names, other) for sense in group_of if sense not in other]
    if not (groups := of_groups(other)):
        raise SenseTaggerError(
            f"That leaves '{word.name}' no group to count; regroup fewer senses."
        )
    return Questions(
        groups,
        of_groups(other | contested) if contested - other else [],
        senses if len(senses) > len(groups) else [],
    )


def check_regrouping(words: Sequence[Word], regroup: Mapping[str, str]) -> None:
    for name in regroup:
        if not any(word.senses_called.get(name.lower()) for word in words):
            senses = ", ".join(sense for word in words for sense in word.sense_names)
            raise SenseTaggerError(f"There is no sense '{name}' to regroup; choose from {senses}.")


def _coded(values: Sequence) -> tuple[list, np.ndarray]:
    """The distinct values, and each value's place among them."""
    places: dict = {}
    codes = [places.setdefault(value, len(places)) for value in values]
    return list(places), np.array(codes, int)


class Tallier:
    """Turns rows into arrays once, so that each question costs little."""

    def __init__(self, rows: Sequence[Row], is_sample: bool) -> None:
        self.rows, self._is_sample = rows, is_sample
        self.documents, self._document = _coded([row.doc for row in rows])
        self._predictions, self._prediction = _coded([row.predicted for row in rows])
        self._labels, self._label = _coded([row.label for row in rows])
        outside = Standing.OUTSIDE
        self._cells, self._cell = _coded([None if r.standing == outside else r.cell for r in rows])
        self._counted = np.array([row.standing == Standing.COUNTED for row in rows], bool)
        self._drawn = np.array([r.standing in (Standing.BLIND, Standing.SKIPPED) for r in rows])

    @property
    def is_outside(self) -> np.ndarray:
        """By cell: whether no draw is open to it. Each cell has a stratum for every outcome."""
        return np.array([cell is None for cell in self._cells])

    def _predicted(self, question: Question) -> np.ndarray:
        return np.array([question.outcome(each) for each in self._predictions])[self._prediction]

    def _labelled(self, question: Question) -> np.ndarray:
        outcomes = [OPEN if each is None else question.outcome(each) for each in self._labels]
        return np.array(outcomes)[self._label]

    def predictions(self, question: Question) -> np.ndarray:
        """By outcome, the model's count."""
        return np.bincount(self._predicted(question), minlength=len(OUTCOMES))

    def labels(self, question: Question) -> np.ndarray:
        """By outcome, the labels that the estimate uses."""
        labelled = np.array([each is not None for each in self._labels])[self._label]
        return np.bincount(self._labelled(question)[labelled], minlength=len(OUTCOMES))

    def by_document(self, question: Question) -> Tally:
        return self._tally(question, self._document, len(self.documents))

    def tally(self, question: Question) -> Tally:
        one = self._tally(question, np.zeros_like(self._document), 1)
        return replace(one, sizes=one.sizes[0], blind=one.blind[0], counted=one.counted[0])

    def _tally(self, question: Question, batch: np.ndarray, batches: int) -> Tally:
        outcomes, outcome = len(OUTCOMES), self._labelled(question)
        strata = len(self._cells) * outcomes
        stratum = self._cell * outcomes + self._predicted(question)

        def count(chosen: np.ndarray, codes: tuple, shape: tuple[int, ...]) -> np.ndarray:
            flat = np.ravel_multi_index((batch, *codes), shape := (batches, *shape))
            return np.bincount(flat[chosen], minlength=np.prod(shape)).reshape(shape)

        return Tally(
            count(~self._counted, (stratum,), (strata,)),
            count(self._drawn, (stratum, outcome), (strata, outcomes)),
            count(self._counted, (outcome,), (outcomes,)),
            np.arange(strata) % outcomes,
            self._is_sample,
        )
