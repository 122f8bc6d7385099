"""Write tagged lines and labels, one row or record a line."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from sense_tagger.corpus.doc_bin import write_doc_bin
from sense_tagger.corpus.labelling_tools import doccano_record, prodigy_record
from sense_tagger.errors import SenseTaggerError
from sense_tagger.files import written_whole
from sense_tagger.lines import UNSURE, Label, Line, Prediction
from sense_tagger.tables.json_lines import write_json_lines
from sense_tagger.tables.table import (
    DROP_DOWN,
    TABLE_SUFFIXES,
    check_suffix,
    column_key,
    write_table,
)
from sense_tagger.words import Word, is_perceptual

LINE_COLUMNS = ("id", "corpus", "doc", "word", "left", "target", "right", "start", "end")
_ANSWER_COLUMNS = ("sense", "group", "perceptual", "probability", "source")
COLUMNS = (*LINE_COLUMNS, *_ANSWER_COLUMNS)
_HISTORY_COLUMNS = ("annotator", "time", "guideline", "pre_label", "settles", "given_group")
# The senses that the word had when a label was given, and the draws behind a sample.
OFFERED, DRAWS = "offered", "draws"
# In other files than an export, only licensed lines have this column, and it comes last.
LICENSED = "licensed"
EXPORT_COLUMNS = (
    *(column for column in COLUMNS if column != "probability"),
    *(*_HISTORY_COLUMNS, "in_note", OFFERED, "role", "random_corpus", LICENSED),
    *("in_force", "sense_in_force", "annotator_note", DRAWS),
)
# Among a line's cells: the corpus that it belonged to in the workspace that exported it.
FROM_CORPUS = "from_corpus"
TOOLS = ("doccano", "prodigy")

_OURS = {*COLUMNS, *EXPORT_COLUMNS, DROP_DOWN}
# An import would take a user's column for one of these, however she spells it.
_MISLEADING = {column_key(name) for name in (*_OURS - set(COLUMNS), "line_id", "probability")}


@dataclass(frozen=True, slots=True)
class TaggedLine:
    line: Line
    corpus: str
    # Several senses are joined by "|".
    sense: str | None
    group: str | None
    perceptual: bool | None
    probability: float | None
    source: str
    # Its grammatical fields, if they were asked for.
    fields: Mapping[str, str] = field(default_factory=dict)

    @property
    def answer(self) -> str:
        """The sense, or the group where a label tells no more."""
        return self.sense or self.group or UNSURE


class OwnColumns:
    """The user's columns, which follow ours. One that has a name of ours gets "own_" before it."""

    def __init__(self, rows: Iterable[Mapping[str, str]], fields: Sequence[str] = ()) -> None:
        self._names = list(dict.fromkeys(name for row in rows for name in row))
        self.header: list[str] = []
        for name in self._names:
            written = name
            while (
                written in _OURS
                or column_key(written) in (*_MISLEADING, *fields)
                or (written != name and written in self._names)
                or written in self.header
            ):
                written = f"own_{written}"
            self.header.append(written)

    def cells(self, row: Mapping[str, str]) -> list[str | None]:
        return [row.get(name) for name in self._names]


def users_cells(cells: Mapping[str, str]) -> dict[str, str]:
    """What is the user's own in a row that we wrote."""
    return {column: cell for column, cell in cells.items() if cell and column not in _OURS}


def line_cells(line: Line, corpus: str) -> tuple[object, ...]:
    context = (line.left, line.target, line.right)
    return (line.id, corpus, line.doc, line.word, *context, line.start, line.end)


def write_lines(
    path: Path | str,
    header: Sequence[str],
    rows: Iterable[Sequence[object]],
    licensed: bool,
    drop_down: tuple[str, Sequence[str]] | None = None,
) -> None:
    """A table that holds lines, with the mark that keeps licensed ones out of shared pages."""
    if licensed:
        header, rows = (*header, LICENSED), ((*row, True) for row in rows)
    write_table(path, header, rows, drop_down)


def label_cells(label: Label, word: Word, corpus: str) -> tuple[object, ...]:
    """A label's cells under EXPORT_COLUMNS, up to `role`."""
    senses = "|".join(word.in_order(label.senses)) or UNSURE
    group = word.label_group(label)
    return (
        *(*line_cells(label.line, corpus), senses, group, is_perceptual(group), label.origin),
        *(label.annotator, label.time, label.guideline, label.pre_label, label.settles),
        *(label.group, bool(label.line.in_note), "|".join(sorted(label.offered))),
    )


def _check_path(path: Path | str, format: str | None = None) -> str:
    if format and format not in TOOLS:
        raise SenseTaggerError(f"There is no format '{format}'; choose {' or '.join(TOOLS)}.")
    return check_suffix(Path(path), (".jsonl",) if format else (*TABLE_SUFFIXES, ".spacy"))


def write_results(
    path: Path | str,
    rows: Iterable[TaggedLine],
    words: Sequence[Word],
    cells: Mapping[str, Mapping[str, str]] | None = None,
    format: str | None = None,
    licensed: bool = False,
    fields: Sequence[str] = (),
) -> None:
    """Write by the extension of `path`, or as the JSONL of the labelling tool in `format`."""
    path = Path(path)
    suffix = _check_path(path, format)
    if format:
        with written_whole(path) as draft:
            write_json_lines(draft, _tool_records(rows, words, format, licensed))
    elif suffix == ".spacy":
        with written_whole(path) as draft:
            write_doc_bin(
                draft, ((row.line, _prediction(row), _about(row, licensed)) for row in rows)
            )
    else:
        _write_table(path, rows, words, cells or {}, licensed, fields, suffix == ".xlsx")


def _write_table(
    path: Path,
    rows: Iterable[TaggedLine],
    words: Sequence[Word],
    cells: Mapping[str, Mapping[str, str]],
    licensed: bool,
    fields: Sequence[str],
    drop_down: bool,
) -> None:
    own = OwnColumns(cells.values(), fields)
    added, empty = ([DROP_DOWN], [None]) if drop_down else ([], [])
    header = (*LINE_COLUMNS, "sense", *added, *_ANSWER_COLUMNS[1:], *fields, *own.header)
    table = (
        (*line_cells(row.line, row.corpus), row.sense, *empty, row.group, row.perceptual)
        + (row.probability, row.source, *(row.fields.get(name) or None for name in fields))
        + (*own.cells(cells.get(row.line.id, {})),)
        for row in rows
    )
    choices = [*(g for word in words for g in word.groups), UNSURE]
    choices += [sense for word in words for sense in word.sense_names]
    write_lines(path, header, table, licensed, (DROP_DOWN, list(dict.fromkeys(choices))))


def _prediction(row: TaggedLine) -> Prediction:
    probability = 1.0 if row.probability is None else float(row.probability)
    # A row has only the probability of its own group, which is all that is known of the others.
    perceptual = {True: probability, False: 1 - probability, None: None}[row.perceptual]
    return Prediction(row.answer, row.group or "", probability, perceptual)


def _about(row: TaggedLine, licensed: bool) -> dict[str, object]:
    about = {"corpus": row.corpus, "doc": row.line.doc, "word": row.line.word, "source": row.source}
    return {**about, **row.fields, **({LICENSED: True} if licensed else {})}


def _tool_records(
    rows: Iterable[TaggedLine], words: Sequence[Word], tool: str, licensed: bool
) -> Iterator[dict[str, object]]:
    by_name = {word.name: word for word in words}
    for row in rows:
        columns = _about(row, licensed) | {"probability": row.probability}
        if tool == "doccano":
            yield doccano_record(row.line, row.answer, columns)
        else:
            yield prodigy_record(row.line, row.answer, by_name[row.line.word], columns)
