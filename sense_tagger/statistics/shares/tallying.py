"""From lines to the counts that the estimator takes, by post-stratification."""

from collections.abc import Iterator, Sequence
from itertools import repeat
from typing import NamedTuple

import numpy as np

from sense_tagger.statistics.intervals import ratio
from sense_tagger.statistics.shares.estimator import OPEN, OUTCOMES, Tally, stratum_rates
from sense_tagger.statistics.shares.evidence import Answer, LineFacts, Standing
from sense_tagger.statistics.shares.questions import Question

# A stratum in which the draws should give fewer blind lines than this joins the next.
_FEWEST_EXPECTED = 4
# Lines whose chances differ by more than this factor share no stratum. The blind lines of a part
# that was sampled heavily would otherwise hide how little is known of the rest.
_LIKE_CHANCES = 4
# Lines that differ in weight are cut into so many bands of equal total weight. Nothing holds a
# band's blind lines to their expected number, so it needs more of them to be sure of any.
_BANDS, _FEWEST_IN_A_BAND = 3, 8


class _Kind(NamedTuple):
    """Lines of one kind are the same to every question."""

    standing: Standing
    predicted: Answer
    label: Answer | None
    stratum: int
    chance: float
    year: int


class Prospects(NamedTuple):
    """By stratum, what a further draw would go by."""

    confidence: np.ndarray
    # No draw is open to it.
    outside: np.ndarray


def _of_like_chance(kinds: np.ndarray, chance: np.ndarray) -> Iterator[np.ndarray]:
    while len(kinds):
        alike = chance[kinds] <= _LIKE_CHANCES * chance[kinds].min()
        yield kinds[alike]
        kinds = kinds[~alike]


def _collapsed(strata: np.ndarray, blind: np.ndarray, lines: np.ndarray, fewest: int) -> np.ndarray:
    """Numbers from 0, under which each stratum that is too small has joined one of like chance.

    `blind` is how many of the `lines` the draws should give.
    """
    own = np.unique(strata, return_inverse=True)[1]
    expected = np.bincount(own, blind)
    joined, number, gathered = np.zeros(len(expected), int), 0, 0.0
    for stratum in np.argsort(expected / np.bincount(own, lines), kind="stable"):
        if gathered >= fewest:
            number, gathered = number + 1, 0.0
        joined[stratum], gathered = number, gathered + expected[stratum]
    return joined.clip(max=max(number - (gathered < fewest), 0))[own]


def _bands(weights: np.ndarray, lines: np.ndarray) -> np.ndarray:
    levels, level = np.unique(weights, return_inverse=True)
    total = np.bincount(level, lines) * levels
    return (_BANDS * (np.cumsum(total) - total / 2) / total.sum()).astype(int)[level]


class Tallier:
    """Sorts lines into kinds once, so that each question costs little."""

    def __init__(
        self, rows: Sequence[LineFacts], is_sample: bool, years: Sequence[int] = ()
    ) -> None:
        """`years`, one for each row, are for a trend."""
        places: dict[tuple, int] = {}
        keys = (
            (r.standing, r.predicted, r.label, r.stratum, r.chance, year)
            for r, year in zip(rows, years or repeat(0), strict=False)
        )
        self.kind_of_row = np.array([places.setdefault(key, len(places)) for key in keys], int)
        self._kinds, self._is_sample = [_Kind(*key) for key in places], is_sample
        self.lines = np.bincount(self.kind_of_row)
        self._confidence = np.bincount(self.kind_of_row, [r.confidence for r in rows]) / self.lines
        self.years = np.array([kind.year for kind in self._kinds])
        self._stratum = np.array([kind.stratum for kind in self._kinds])
        self._chance = np.array([kind.chance for kind in self._kinds])
        self._odds = ratio(1 - self._chance, self._chance).clip(min=1e-6)
        self._standing = np.array([kind.standing for kind in self._kinds])
        self._known_outcomes: dict[int, tuple[Question, np.ndarray]] = {}

    def _outcomes(self, question: Question) -> np.ndarray:
        """By kind, what is predicted and what is labelled."""
        if id(question) not in self._known_outcomes:
            answers = {answer for kind in self._kinds for answer in (kind.predicted, kind.label)}
            of = {answer: question.outcome(answer) if answer else OPEN for answer in answers}
            pairs = [(of[kind.predicted], of[kind.label]) for kind in self._kinds]
            self._known_outcomes[id(question)] = (question, np.transpose(pairs))
        return self._known_outcomes[id(question)][1]

    def predictions(self, question: Question) -> np.ndarray:
        """By outcome, the model's count."""
        return np.bincount(self._outcomes(question)[0], self.lines, len(OUTCOMES))

    def labels(self, question: Question) -> np.ndarray:
        """By outcome, the labels that the estimate uses."""
        used = np.isin(self._standing, (Standing.BLIND, Standing.COUNTED))
        return np.bincount(self._outcomes(question)[1], self.lines * used, len(OUTCOMES))

    def _strata(
        self, predicted: np.ndarray, lines: np.ndarray, weights: np.ndarray | None = None
    ) -> np.ndarray:
        """By kind; -1 for those in none. No label has a say in it, nor which lines were drawn."""
        own, reach, fewest = self._stratum, self._chance, _FEWEST_EXPECTED
        blind = lines * self._chance
        if weights is not None:
            # A line of twice the weight is to the estimate as one of half the chance.
            reach = reach / weights.clip(min=np.average(weights, weights=lines))
            own, fewest = own * _BANDS + _bands(weights, lines), _FEWEST_IN_A_BAND
            lines = lines * weights
        strata = np.full(len(lines), -1)
        sampled = (self._standing != Standing.COUNTED) & (lines > 0)
        sets = np.where(sampled, 2 * predicted + (self._standing == Standing.OUTSIDE), -1)
        for each in np.unique(sets[sampled]):
            for kinds in _of_like_chance(np.flatnonzero(sets == each), reach):
                joined = _collapsed(own[kinds], blind[kinds], lines[kinds], fewest)
                strata[kinds] = strata.max() + 1 + joined
        return strata

    def tally(
        self, question: Question, lines: np.ndarray | None = None, weights: np.ndarray | None = None
    ) -> Tally:
        """By kind, `lines` says how many to take if not all, and `weights` what each counts for."""
        lines = self.lines if lines is None else lines
        predicted, labelled = self._outcomes(question)
        strata = self._strata(predicted, lines, weights)
        inside, size = strata >= 0, strata.max() + 1
        drawn = inside & np.isin(self._standing, (Standing.BLIND, Standing.SKIPPED))
        weight = 1 if weights is None else weights
        lines = lines * weight

        def of_blind(values: np.ndarray) -> np.ndarray:
            table = np.zeros((size, len(OUTCOMES)))
            np.add.at(table, (strata[drawn], labelled[drawn]), values[drawn])
            return table

        def of_standing(standing: Standing) -> np.ndarray:
            return np.bincount(labelled, lines * (self._standing == standing), len(OUTCOMES))

        by_stratum = np.zeros(size, int)
        by_stratum[strata[inside]] = predicted[inside]
        return Tally(
            np.bincount(strata[inside], lines[inside]),
            by_stratum,
            of_blind(lines),
            of_blind(lines * self._odds),
            of_blind(lines * self._odds**2 * weight),
            of_standing(Standing.COUNTED),
            of_standing(Standing.LABELLED_LATER),
            self._is_sample,
        )

    def corrected(self, question: Question, lines: np.ndarray, weights: np.ndarray) -> np.ndarray:
        """By kind and outcome, what a line adds to the estimated totals.

        That is its stratum's rates. A blind line adds its departure from them, for itself and for
        the lines that it stands for.
        """
        predicted, labelled = self._outcomes(question)
        strata, own = self._strata(predicted, lines, weights), np.eye(len(OUTCOMES))[labelled]
        inside, rates = strata >= 0, own.copy()
        rates[inside] = stratum_rates(self.tally(question, lines, weights))[strata[inside]]
        answered = (self._standing == Standing.BLIND) & (labelled != OPEN)
        return rates + (answered * (1 + self._odds))[:, None] * (own - rates)

    def prospects(self, question: Question) -> Prospects:
        strata = self._strata(self._outcomes(question)[0], self.lines)
        inside = strata >= 0
        sizes, confidence, outside = (
            np.bincount(strata[inside], (self.lines * values)[inside])
            for values in (1, self._confidence, self._standing == Standing.OUTSIDE)
        )
        return Prospects(ratio(confidence, sizes), outside > 0)
