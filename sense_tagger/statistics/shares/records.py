"""What an estimate finds: shares, the lines behind them, and differences."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum

from sense_tagger.statistics.intervals import Interval
from sense_tagger.statistics.shares.documents import DocumentCheck
from sense_tagger.statistics.shares.language_models import ModelCheck
from sense_tagger.statistics.shares.periods import Period
from sense_tagger.statistics.shares.trends import Trend


class Basis(StrEnum):
    # Labels and a blind sample, with an interval.
    ESTIMATE = "estimate"
    # Every line is labelled, and they stand for nothing else.
    COUNT = "count"
    # No blind line: the model's count, with no interval.
    MODEL = "model"


@dataclass(frozen=True)
class Share:
    """Of a group or sense. `share` is None where labels are too coarse, or no line counts."""

    name: str
    share: Interval | None
    per_million: Interval | None = None
    # What counting the model's predictions would give.
    model_share: float | None = None
    # With unsure and disputed lines all counted against it, and all for it.
    unsure_range: tuple[float, float] | None = None
    coarse_labels: int = 0


@dataclass(frozen=True)
class LineCounts:
    total: int
    # Labelled outside the blind sample, and counted exactly.
    counted: int
    blind: int
    # Lines whose prediction is a model-labelled label.
    model_labelled: int
    # These two are among the counted and blind lines.
    unsure: int
    disputed: int
    # Blind lines with no answer: passed over, or not reached yet.
    skipped: int
    waiting: int
    # Lines that no blind line speaks for. The interval allows them any sense.
    unsampled: int
    # Labelled after a draw had passed them by. They train, and the blind lines speak for them.
    labelled_later: int

    @property
    def unread(self) -> int:
        """The lines that the blind ones speak for."""
        return self.total - self.blind - self.counted


@dataclass(frozen=True)
class PartEstimate:
    corpus: str
    # The value of `by`; None for the corpus as a whole.
    part: str | None
    name: str
    model: str | None
    basis: Basis
    preliminary: bool
    is_sample: bool
    lines: LineCounts
    words: int | None
    groups: list[Share]
    without_contested: list[Share]
    senses: list[Share]
    documents: DocumentCheck | None
    # For the margin asked. None where labelling every line would not reach it.
    more_blind_lines: int | None
    # What each condition of `where` matched.
    chosen: list[str]
    # What readers are shown for `part`, such as a document's title.
    label: str | None
    period: Period | None
    # One for each name that model-labelled labels came under.
    language_models: list[ModelCheck]

    def group(self, name: str) -> Share | None:
        return next((each for each in self.groups if each.name == name), None)

    def uncontested(self, name: str) -> Share | None:
        return next((each for each in self.without_contested if each.name == name), None)

    def is_within(self, margin: float) -> bool:
        """Whether every group has a figure that is no model's count, and is that precise."""
        has_figures = self.basis != Basis.MODEL and all(each.share for each in self.groups)
        return has_figures and not self.is_wider_than(margin)

    @property
    def is_corrected(self) -> bool:
        """Whether blind lines correct a model's count of other lines."""
        return bool(self.model and self.lines.blind and self.lines.unread)

    @property
    def needs_a_draw(self) -> bool:
        """Whether the margin takes more blind lines than were drawn already."""
        return (self.more_blind_lines or 0) > self.lines.waiting + self.lines.skipped

    def is_wider_than(self, margin: float) -> bool:
        shares = (each.share.scaled(100) for each in self.groups if each.share)
        return any((each.high or 0) - (each.low or 0) > 2 * margin for each in shares)


@dataclass(frozen=True)
class Difference:
    """The share in `first` less the share in `second`: two parts, or two words `within` a part."""

    group: str
    first: str
    second: str
    difference: Interval
    without_contested: Interval | None
    within: str | None = None


@dataclass(frozen=True)
class WordEstimate:
    word: str
    contested: list[str]
    # Each corpus as a whole, followed by its parts.
    parts: list[PartEstimate]
    differences: list[Difference]
    # By corpus, the ids of lines whose label is too coarse for a group's share.
    need_finer: dict[str, list[str]]
    # For each corpus that is divided into periods, and each group.
    trends: list[Trend]
    # The group of interest, then the others worth showing. Of two, the second is only the rest.
    telling: list[str]
    # As asked.
    by: str | None
    regrouped: dict[str, str]

    @property
    def group(self) -> str:
        return self.telling[0]

    @property
    def wholes(self) -> list[PartEstimate]:
        return [part for part in self.parts if part.part is None]

    def part_named(self, name: str) -> PartEstimate:
        return next(part for part in self.parts if part.name == name)

    def parts_of(self, corpus: str) -> list[PartEstimate]:
        return [part for part in self.parts if part.corpus == corpus and part.part is not None]


def every_whole(words: Sequence[WordEstimate]) -> list[tuple[WordEstimate, PartEstimate]]:
    return [(word, part) for word in words for part in word.wholes]
