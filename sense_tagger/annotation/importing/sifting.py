"""Sift out the rows that contradict each other, and those whose labels are stored already."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

from sense_tagger.annotation.importing.decisions import is_exported, is_tagged, read_decision
from sense_tagger.annotation.importing.entries import Entry
from sense_tagger.corpus.rows import RowProblem
from sense_tagger.lines import UNNAMED_ANNOTATOR, Label
from sense_tagger.tables.table import DROP_DOWN
from sense_tagger.words import Word
from sense_tagger.workspace.dataset import Dataset
from sense_tagger.workspace.labels import Labelling, latest_labels, read_labelling
from sense_tagger.workspace.rounds import WAITING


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

    names_annotator: bool
    _labellings: dict[tuple[str, str], Labelling] = field(default_factory=dict)
    _met: Counter[tuple[object, ...]] = field(default_factory=Counter)

    def _labelling(self, dataset: Dataset) -> Labelling:
        if dataset.key not in self._labellings:
            self._labellings[dataset.key] = read_labelling(dataset)
        return self._labellings[dataset.key]

    def replaces_unnamed(self, entry: Entry) -> bool:
        """Whether it overrides another answer, where neither says whose it is."""
        label, history = entry.label, self._labelling(entry.dataset).history
        same = (x for x in history.get(label.line.id, ()) if x.origin == label.origin)
        last = latest_labels(same).get(UNNAMED_ANNOTATOR)
        unnamed = label.annotator == UNNAMED_ANNOTATOR and not (label.settles or label.time)
        return unnamed and last is not None and last.senses != label.senses

    def is_new(self, entry: Entry) -> bool:
        row, word, label = entry.row, entry.word, entry.label
        key = (entry.line_key, _identity(word, label), row["corpus"])
        self._met[key] += 1
        also = (replace(entry.dataset, corpus=c) for c in entry.also_in if c.name == row["corpus"])
        homes = [self._labelling(dataset) for dataset in (entry.dataset, *also)]
        if is_exported(row):
            return all(_copies(entry, home) < self._met[key] for home in homes)
        if self._met[key] > 1 or (is_tagged(row) and any(_shows(entry, home) for home in homes)):
            return False
        # An adjudicator may well repeat her own first answer.
        asked = entry.sent.sending if entry.sent and label.settles else None
        if asked and asked.kind.settles and asked.state in WAITING:
            return True
        if is_tagged(row) and label.group:
            raise RowProblem("its sense and group disagree; empty the cells that are not yours")
        return _overrules(entry, homes[0]) or not self._gave_before(entry, homes[0])

    def _gave_before(self, entry: Entry, labelling: Labelling) -> bool:
        row, word, label = entry.row, entry.word, entry.label
        # A row with our id and nobody's name may be a copy of anybody's label.
        anyone = row.line_id and not (self.names_annotator or row["annotator"] or row[DROP_DOWN])
        answers = [
            _answer(word, stored)
            for stored in labelling.history.get(label.line.id, ())
            if stored.origin == label.origin and (anyone or stored.annotator == label.annotator)
        ]
        answer = _answer(word, label)
        if answer in answers and answer != answers[-1] and not anyone:
            raise RowProblem(
                "this label was stored before and changed since; to go back to it, choose it in "
                "the drop-down column of a new xlsx file from tag"
            )
        return answer in answers


def _identity(word: Word, label: Label) -> tuple[object, ...]:
    return *_answer(word, label), label.annotator, label.origin, label.time, label.settles


def _copies(entry: Entry, labelling: Labelling) -> int:
    history = labelling.history.get(entry.label.line.id, ())
    identities = [_identity(entry.word, label) for label in history]
    return identities.count(_identity(entry.word, entry.label))


def _shows(entry: Entry, labelling: Labelling) -> bool:
    """Whether `tag` could have written the row, now or earlier."""
    line, answer = entry.label.line.id, _answer(entry.word, entry.label)
    stored = [*labelling.history.get(line, ()), labelling.in_force.get(line)]
    return any(
        label and label.origin == entry.label.origin and _answer(entry.word, label) == answer
        for label in stored
    )


def _overrules(entry: Entry, labelling: Labelling) -> bool:
    """Whether a person saw the label that is still in force, and chose another beside it."""
    current = labelling.in_force.get(entry.label.line.id)
    if not (current and entry.label.settles and current.senses != entry.label.senses):
        return False
    as_written = replace(entry.row, fields={**entry.row.fields, DROP_DOWN: ""})
    shown = read_decision(as_written, entry.word)
    return shown is not None and shown.senses == current.senses
