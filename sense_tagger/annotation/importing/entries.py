"""Turn rows into labels, each on its line."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple

from sense_tagger.annotation.importing.decisions import (
    Decision,
    is_exported,
    is_prediction,
    is_yes,
    read_decision,
)
from sense_tagger.annotation.importing.placing import NO_SUCH_LINE, Place, Placer
from sense_tagger.annotation.importing.row_words import word_called, word_of_table, words_in
from sense_tagger.annotation.importing.sent import Sent, SentLines
from sense_tagger.corpus.results import OFFERED
from sense_tagger.corpus.rows import RowProblem, TableRow
from sense_tagger.lines import HUMAN, MODEL, MODEL_LABELLED, UNNAMED_ANNOTATOR, Label, Line
from sense_tagger.tables.table import DROP_DOWN
from sense_tagger.words import Word
from sense_tagger.workspace.corpora import Corpus
from sense_tagger.workspace.dataset import Dataset


class Placed(NamedTuple):
    row: TableRow
    dataset: Dataset
    line: str


@dataclass(frozen=True)
class Entry:
    row: TableRow
    dataset: Dataset
    label: Label
    unknown_sense: str | None
    # Other corpora that have the same line, where the row may have been exported from.
    also_in: tuple[Corpus, ...]
    # Set for a row of a round's sheet.
    sent: Sent | None = None

    @property
    def word(self) -> Word:
        return self.dataset.word

    @property
    def line_key(self) -> tuple[str, str, str]:
        return *self.dataset.key, self.label.line.id


@dataclass
class EntryReader:
    placer: Placer
    rows: Sequence[TableRow]
    words: Sequence[Word]
    wanted: Word | None
    annotator: str | None
    origin: str
    random: bool
    # Every row that has a line, with a label or not.
    placed: list[Placed] = field(default_factory=list)
    _sent: SentLines = field(default_factory=SentLines)

    @cached_property
    def _word_of_table(self) -> Word | None:
        return word_of_table(self.rows, self.words)

    def _place(self, row: TableRow, word: Word, places: Sequence[Place]) -> tuple[Dataset, Line]:
        corpus, line = places[0] if places else self.placer.place(row, word)
        self.placed.append(Placed(row, Dataset(self.placer.workspace, corpus, word), line.id))
        return self.placed[-1].dataset, line

    def read(self, row: TableRow) -> Entry | None:
        """None for a row without a label, whose line is kept all the same."""
        named = self.wanted or word_called(row["word"], self.words)
        places: list[Place] = []
        if row.line_id:
            places = list(self.placer.places_by_id(row, [named] if named else self.words))
        word = named or self._word_of(row, places)
        try:
            decision = None if is_prediction(row) else read_decision(row, word)
        except RowProblem:
            # In a sample, a line whose answer cannot be read was still drawn.
            with suppress(RowProblem):
                if self.random:
                    self._place(row, word, places)
            raise
        dataset, line = self._place(row, word, places)
        if decision is None:
            self._check_pre_label(row, dataset, line)
            return None
        label, sent = self._label(row, line, word, decision), None
        if label.origin == HUMAN and not is_exported(row):
            sent = self._sent.find(dataset, line.id, row, row["annotator"] or self.annotator)
        if sent and row[DROP_DOWN] and "probability" not in row.fields:
            label = _answering(sent, label, row[DROP_DOWN], word)
        also_in = tuple(other for other, _ in places if other != dataset.corpus)
        return Entry(row, dataset, label, decision.unknown_sense, also_in, sent)

    def _check_pre_label(self, row: TableRow, dataset: Dataset, line: Line) -> None:
        sent = row["pre_label"] and self._sent.find(dataset, line.id, row, row["annotator"])
        if sent and row["pre_label"].lower() != (sent.sending.pre_label or "").lower():
            raise RowProblem(f"its pre_label was changed; give your answer in {DROP_DOWN}")

    def _word_of(self, row: TableRow, places: Sequence[Place]) -> Word:
        if places:
            return next(word for word in self.words if word.name == places[0][1].word)
        present = words_in(row, self.words)
        if word := present[0] if len(present) == 1 else self._word_of_table:
            return word
        if present:
            raise RowProblem(f"it has {' and '.join(w.name for w in present)}; choose with --word")
        if row.problem or not row.document.text.strip():
            raise RowProblem(row.problem or (NO_SUCH_LINE if row.line_id else "it has no text"))
        raise RowProblem("it has no word that the workspace knows; name a new one with --word")

    def _label(self, row: TableRow, line: Line, word: Word, decision: Decision) -> Label:
        source = row["source"].lower()
        annotator = row["annotator"] or self.annotator or UNNAMED_ANNOTATOR
        offer = frozenset(word.sense_names)
        label = Label(line, decision.senses, annotator, guideline=word.pos_mark, offered=offer)
        if row[DROP_DOWN]:
            shown = row["sense"] if source == MODEL else ""
            # She saw the label in force and chose again, so her choice replaces it.
            settles = source == HUMAN and self.origin == HUMAN
            return replace(label, origin=self.origin, pre_label=shown or None, settles=settles)
        origin = source if source in (HUMAN, MODEL_LABELLED) else self.origin
        label = replace(label, origin=origin, group=decision.group)
        if not is_exported(row):
            return label
        offered = row.document.cells.get(OFFERED, "|".join(label.offered))
        return replace(
            label,
            time=row["time"],
            guideline=row["guideline"],
            pre_label=row["pre_label"] or None,
            settles=is_yes(row["settles"]),
            offered=frozenset(filter(None, offered.split("|"))),
        )


def _answering(sent: Sent, label: Label, cell: str, word: Word) -> Label:
    """A choice stands for the senses that it had in its round, which may be less than its group."""
    sending, project = sent
    choices = {name.lower(): senses for name, senses in project.choices.items()}
    senses = word.resolve(choices.get(cell.lower().removesuffix("."), label.senses))
    return replace(
        label,
        senses=senses,
        guideline=sending.guideline,
        pre_label=sending.pre_label,
        settles=sending.kind.settles,
        offered=project.offered | senses,
    )
