"""Turn rows into labels, and sift out those that contradict each other or are stored already."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from sense_tagger.corpus.columns import DROP_DOWN
from sense_tagger.corpus.rows import RowProblem, TableRow
from sense_tagger.lines import HUMAN, MODEL, MODEL_LABELLED, Label, Line
from sense_tagger.words import Word
from sense_tagger.workflows.importing.decisions import (
    Decision,
    is_exported,
    is_tagged,
    is_yes,
    read_decision,
)
from sense_tagger.workflows.importing.placing import NO_SUCH_LINE, Place, Placer
from sense_tagger.workflows.importing.row_words import word_called, word_of_table, words_in
from sense_tagger.workspace.corpora import Corpus
from sense_tagger.workspace.labels import Labelling, read_labelling
from sense_tagger.workspace.store import Workspace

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


def _answer(word: Word, label: Label) -> tuple[frozenset[str], str | None]:
    return label.senses, word.label_group(label)


def contradictions(entries: Sequence[Entry]) -> Iterator[tuple[Entry, str]]:
    """Rows in which one annotator gives one line different labels, with nothing to order them."""
    rivals = defaultdict(list)
    for entry in entries:
        row, label = entry.row, entry.label
        if not is_exported(row):
            same = (row["doc"], label.line.left, label.line.target, label.line.right)
            rivals[entry.line_key if row["id"] else same, label.annotator, label.origin].append(
                entry
            )
    for group in rivals.values():
        by_answer = {_answer(entry.word, entry.label): entry for entry in reversed(group)}
        for entry in group if len(by_answer) > 1 else ():
            own = _answer(entry.word, entry.label)
            other = next(rival for answer, rival in by_answer.items() if answer != own)
            yield entry, f"row {other.row.number} gives the same line another label; keep one"


@dataclass
class Sieve:
    """Tells new labels from those that the store has, or that an earlier row has brought."""

    workspace: Workspace
    names_annotator: bool
    _labellings: dict[tuple[str, str], Labelling] = field(default_factory=dict)
    _met: Counter[tuple[object, ...]] = field(default_factory=Counter)

    def _labelling(self, corpus: Corpus, word: Word) -> Labelling:
        if (corpus.name, word.name) not in self._labellings:
            self._labellings[corpus.name, word.name] = read_labelling(self.workspace, corpus, word)
        return self._labellings[corpus.name, word.name]

    def is_new(self, entry: Entry) -> bool:
        row, word, label = entry.row, entry.word, entry.label
        key = (entry.line_key, _identity(word, label), row["corpus"])
        self._met[key] += 1
        if is_exported(row) or is_tagged(row):
            homes = [entry.corpus, *(c for c in entry.also_in if c.name == row["corpus"])]
            if any(self._wrote(entry, self._labelling(c, word), self._met[key]) for c in homes):
                return False
            if is_exported(row):
                return True
            if label.group:
                raise RowProblem("its sense and group disagree; empty the cell that is not yours")
        if self._met[key] > 1:
            return False
        anyone = bool(row.line_id) and not (
            self.names_annotator or row["annotator"] or row[DROP_DOWN]
        )
        history = self._labelling(entry.corpus, word).history.get(label.line.id, [])
        answers = [
            _answer(word, stored)
            for stored in history
            if stored.origin == label.origin and (anyone or stored.annotator == label.annotator)
        ]
        if (
            _answer(word, label) in answers[:-1]
            and answers[-1] != _answer(word, label)
            and not anyone
        ):
            raise RowProblem(
                "this label was stored before and has since been changed, and the change stands"
            )
        return _answer(word, label) not in answers

    def _wrote(self, entry: Entry, labelling: Labelling, occurrence: int) -> bool:
        """Whether the row could have been written from these stored labels."""
        word, label = entry.word, entry.label
        history = labelling.history.get(label.line.id, [])
        if is_exported(entry.row):
            return [_identity(word, s) for s in history].count(_identity(word, label)) >= occurrence
        # Within a coarse label, the sense that `tag` wrote may be the model's.
        return any(
            stored.origin == label.origin
            and (label.senses == stored.senses or frozenset() < label.senses <= stored.senses)
            for stored in history
        )


def _identity(word: Word, label: Label) -> tuple[object, ...]:
    return *_answer(word, label), label.annotator, label.origin, label.time, label.settles
