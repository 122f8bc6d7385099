"""Turn rows into labels, each on its line."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from sense_tagger.annotation.importing.decisions import (
    Decision,
    is_exported,
    is_yes,
    read_decision,
)
from sense_tagger.annotation.importing.placing import NO_SUCH_LINE, Place, Placer
from sense_tagger.annotation.importing.row_words import word_called, word_of_table, words_in
from sense_tagger.corpus.rows import RowProblem, TableRow
from sense_tagger.lines import HUMAN, MODEL, MODEL_LABELLED, Label, Line
from sense_tagger.tables.table import DROP_DOWN
from sense_tagger.words import Word
from sense_tagger.workspace.corpora import Corpus

UNNAMED_ANNOTATOR = "imported"


@dataclass(frozen=True)
class Entry:
    row: TableRow
    word: Word
    corpus: Corpus
    label: Label
    unknown_sense: str | None
    # Other corpora that have the same line, where the row may have been exported from.
    also_in: tuple[Corpus, ...]

    @property
    def line_key(self) -> tuple[str, str, str]:
        return self.corpus.name, self.word.name, self.label.line.id


@dataclass
class EntryReader:
    placer: Placer
    rows: Sequence[TableRow]
    words: Sequence[Word]
    wanted: Word | None
    annotator: str | None
    origin: str

    @cached_property
    def _word_of_table(self) -> Word | None:
        return word_of_table(self.rows, self.words)

    def read(self, row: TableRow) -> Entry | None:
        """None for a row without a label, whose line is kept all the same."""
        named = self.wanted or word_called(row["word"], self.words)
        places: list[Place] = []
        if row.line_id:
            places = list(self.placer.places_by_id(row, [named] if named else self.words))
        word = named or self._word_of(row, places)
        decision = read_decision(row, word)
        corpus, line = places[0] if places else self.placer.place(row, word)
        if decision is None:
            return None
        label = self._label(row, line, decision)
        also_in = tuple(other for other, _ in places if other != corpus)
        return Entry(row, word, corpus, label, decision.unknown_sense, also_in)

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

    def _label(self, row: TableRow, line: Line, decision: Decision) -> Label:
        source = row["source"].lower()
        annotator = row["annotator"] or self.annotator or UNNAMED_ANNOTATOR
        if row[DROP_DOWN]:
            shown = row["sense"] if source == MODEL else ""
            # She saw the label in force and chose again, so her choice replaces it.
            settles = source == HUMAN and self.origin == HUMAN
            return Label(
                line,
                decision.senses,
                annotator,
                self.origin,
                pre_label=shown or None,
                settles=settles,
            )
        origin = source if source in (HUMAN, MODEL_LABELLED) else self.origin
        if not is_exported(row):
            return Label(line, decision.senses, annotator, origin, group=decision.group)
        history = (row["time"], decision.group, row["guideline"], row["pre_label"] or None)
        return Label(line, decision.senses, annotator, origin, *history, is_yes(row["settles"]))
