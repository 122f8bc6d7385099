"""All that an estimate rests on, for one word in one corpus. It holds no corpus text."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import NamedTuple

from sense_tagger.words import Word

# An estimate from fewer blind lines than this is called preliminary.
PRELIMINARY_BELOW = 50


class Standing(StrEnum):
    """What a line is to the estimate."""

    # Labelled, and out of the sample's reach, so it is counted exactly.
    COUNTED = "counted"
    BLIND = "blind"
    # Drawn blind but passed over, so it could be anything.
    SKIPPED = "skipped"
    # Drawn blind, and nobody has reached it yet.
    WAITING = "waiting"
    UNLABELLED = "unlabelled"
    # Labelled after a draw had passed it by. Counting it would leave its like in the sample, and
    # take them out of the lines that the sample speaks for.
    LABELLED_LATER = "labelled later"
    # Taken for training and still unlabelled, so no draw is open to it.
    OUTSIDE = "outside"


class Answer(NamedTuple):
    """A label or prediction: one of `senses`. None at all means *unsure*."""

    senses: tuple[str, ...]
    # Set where the labeller gave a group that their sense does not belong to.
    group: str | None = None
    # Annotators differ, and `senses` holds what any of them chose.
    disputed: bool = False


class LineFacts(NamedTuple):
    id: str
    doc: str
    standing: Standing
    predicted: Answer
    # A person's.
    label: Answer | None = None
    # Its chance of being among the blind lines that annotators have reached.
    chance: float = 0.0
    stratum: int = 0
    # The model's probability for the group that it predicts.
    confidence: float = 0.5
    in_note: bool = False
    # The prediction is a model-labelled label.
    model_labelled: bool = False


class DocumentFacts(NamedTuple):
    meta: Mapping[str, str]
    # None for a row of a concordance, whose length says nothing of the corpus.
    words: int | None


class Coding(NamedTuple):
    """The model-labelled labels that came under one annotator's name."""

    name: str
    # By line id.
    answers: Mapping[str, Answer]
    # Whether they are the lines' predictions, or why not: a `Use` of language_models.py.
    use: str
    # How many were changed after blind lines had been drawn.
    changed: int = 0
    # If they may answer to some blind lines: the other lines, with their chances in later draws.
    retest: Mapping[str, float] | None = None


@dataclass(frozen=True, eq=False)
class Evidence:
    corpus: str
    model: str | None
    rows: list[LineFacts]
    documents: Mapping[str, DocumentFacts]
    # By line id, those of a table row's own cells that the user asked about.
    cells: Mapping[str, Mapping[str, str]]
    # The corpus is a concordance or a random sample of a larger one.
    is_sample: bool
    seed: str = ""
    guidelines: tuple[str, ...] = ()
    codings: Sequence[Coding] = ()
    # The fields among the cells that a parser gave.
    parsed: Sequence[str] = ()


# Each word, with the evidence from each corpus that uses it.
WordEvidence = Sequence[tuple[Word, Sequence[Evidence]]]
