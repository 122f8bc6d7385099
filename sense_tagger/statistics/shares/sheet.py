"""All that an estimate rests on, for one word in one corpus. It holds no corpus text."""

from collections.abc import Mapping
from dataclasses import dataclass
from enum import StrEnum
from typing import NamedTuple

# An estimate from fewer blind lines than this is called preliminary.
PRELIMINARY_BELOW = 50


class Standing(StrEnum):
    """What a line is to the estimate."""

    # Labelled outside the sample, and counted exactly.
    COUNTED = "counted"
    BLIND = "blind"
    # Drawn blind but passed over, so it could be anything.
    SKIPPED = "skipped"
    # Drawn blind, and nobody has reached it yet.
    WAITING = "waiting"
    UNLABELLED = "unlabelled"
    # Unlabelled, and no blind draw was open to it.
    OUTSIDE = "outside"


class Answer(NamedTuple):
    """A label or prediction: one of `senses`. None at all means *unsure*."""

    senses: tuple[str, ...]
    # Set where the labeller gave a group that their sense does not belong to.
    group: str | None = None
    # Annotators differ, and `senses` holds what any of them chose.
    disputed: bool = False


class Row(NamedTuple):
    id: str
    doc: str
    standing: Standing
    predicted: Answer
    label: Answer | None = None
    origin: str | None = None
    rank: float = 0.0
    # The blind lines of a cell are a simple random sample of it.
    cell: float = 0.0
    in_note: bool = False


class SheetDocument(NamedTuple):
    meta: Mapping[str, str]
    # None for a row of a concordance, whose length says nothing of the corpus.
    words: int | None


@dataclass(frozen=True, eq=False)
class Sheet:
    corpus: str
    model: str | None
    rows: list[Row]
    documents: Mapping[str, SheetDocument]
    # By line id, those of a table row's own cells that the user asked about.
    cells: Mapping[str, Mapping[str, str]]
    # The corpus is a concordance or a random sample of a larger one.
    is_sample: bool
    seed: str = ""
    guidelines: tuple[str, ...] = ()
