"""How far a language model's labels are from people's: its bias, accuracy and kappa."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from enum import StrEnum
from functools import cache

import numpy as np

from sense_tagger.statistics.agreement import cohens_kappa
from sense_tagger.statistics.intervals import Interval, difference
from sense_tagger.statistics.shares.estimator import NEITHER, YES, estimate_share
from sense_tagger.statistics.shares.evidence import Answer, Coding, Evidence, LineFacts, Standing
from sense_tagger.statistics.shares.questions import Question
from sense_tagger.statistics.shares.tallying import Tallier
from sense_tagger.words import OTHER_WORD

# A language model fails on a few lines, and is still said to have coded them all.
NEARLY_ALL = 0.95
_RIGHT, _WRONG = Answer(("right",)), Answer(("wrong",))
_IS_RIGHT = Question("right", {"right": "right", "wrong": "wrong"}, frozenset())


class Use(StrEnum):
    """Whether a language model's labels are the lines' predictions, or why not."""

    PREDICTIONS = "predictions"
    # Our model is clearly better on the blind lines.
    BEATEN = "beaten"
    # Another language model's serve, or those of a model that the user named.
    REPLACED = "replaced"
    # With these four, they came after the draws, and will serve for later ones.
    PARTIAL = "partial"
    CHANGED = "changed"
    LIKE_A_COPY = "like a copy"
    SECOND_TRY = "second try"


@dataclass(frozen=True)
class ModelCheck:
    """Of one language model, in one corpus or part. All figures are for groups."""

    name: str
    use: str
    # The lines that it has labelled, and those of them on which people have decided.
    lines: int
    checked: int
    # In the whole corpus, its labels that were changed after a draw.
    changed: int
    # They may answer to the blind lines that were drawn before they came, so those test nothing.
    retested: bool
    # By group, the share that counting its labels gives, if it has labelled nearly all lines.
    counts: dict[str, float]
    # By group, that count less the corrected share.
    bias: dict[str, Interval]
    accuracy: Interval | None
    kappa: Interval | None


def _grouper(questions: Sequence[Question]) -> Callable[[Answer | None], str | None]:
    @cache
    def group_of(answer: Answer | None) -> str | None:
        """None for *unsure*, and for an answer that leaves the group open."""
        outcomes = [question.outcome(answer) for question in questions] if answer else []
        if YES in outcomes:
            return questions[outcomes.index(YES)].name
        return OTHER_WORD if {*outcomes} == {NEITHER} else None

    return group_of


def _accuracy(
    rows: Sequence[LineFacts], pairs: Sequence[tuple[str | None, str | None]], is_sample: bool
) -> Interval:
    """It is a share like any other: that of the lines on which the language model is right."""

    def verdict(pair: tuple[str | None, str | None]) -> Answer:
        return Answer(()) if None in pair else _RIGHT if pair[0] == pair[1] else _WRONG

    judged = [
        row._replace(predicted=_RIGHT, label=row.label and verdict(pair))
        for row, pair in zip(rows, pairs, strict=True)
    ]
    return Interval(*map(float, estimate_share(Tallier(judged, is_sample).tally(_IS_RIGHT))))


def _check(
    coding: Coding,
    rows: Sequence[LineFacts],
    questions: Sequence[Question],
    shares: Mapping[str, Interval | None],
    is_sample: bool,
) -> ModelCheck:
    group_of, lines = _grouper(questions), sum(row.id in coding.answers for row in rows)
    groups = (group_of(coding.answers.get(row.id)) for row in rows)
    uses = [group for group in groups if group not in (None, OTHER_WORD)]
    has_count = uses and lines >= NEARLY_ALL * len(rows)
    counts = {each.name: uses.count(each.name) / len(uses) for each in questions if has_count}
    bias = {x: difference(Interval(counts[x]), share) for x in counts if (share := shares.get(x))}
    if (retest := coding.retest) is not None:
        rows = [x._replace(chance=retest[x.id], stratum=0) for x in rows if x.id in retest]
    pairs = [(group_of(coding.answers.get(row.id)), group_of(row.label)) for row in rows]
    checked = [
        ((theirs, ours), 1 / row.chance if row.standing == Standing.BLIND and row.chance else 1.0)
        for row, (theirs, ours) in zip(rows, pairs, strict=True)
        if shares and theirs and ours and row.standing in (Standing.BLIND, Standing.COUNTED)
    ]
    accuracy = kappa = None
    if checked:
        both, weights = zip(*checked, strict=True)
        accuracy, kappa = _accuracy(rows, pairs, is_sample), cohens_kappa(both, np.array(weights))
    about = (coding.name, coding.use, lines, len(checked), coding.changed, retest is not None)
    return ModelCheck(*about, counts, bias, accuracy, kappa)


def check_codings(
    evidence: Evidence,
    rows: Sequence[LineFacts],
    questions: Sequence[Question],
    shares: Mapping[str, Interval | None],
) -> list[ModelCheck]:
    """`shares` are the corrected ones, by group. There are none before a line is blind."""
    return [
        _check(coding, rows, questions, shares, evidence.is_sample)
        for coding in evidence.codings
        if any(row.id in coding.answers for row in rows)
    ]
