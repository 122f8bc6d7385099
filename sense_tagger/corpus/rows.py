"""Turn a table's rows into documents, each with the target that its row marks."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import lru_cache
from itertools import groupby

from sense_tagger.corpus.columns import Layout, find_layout
from sense_tagger.corpus.labelling_tools import (
    cell_answers,
    is_tool_table,
    marks_a_target,
    tool_answers,
)
from sense_tagger.corpus.licences import mentions_the_bnc, names_licensed_corpus
from sense_tagger.corpus.metadata import standard_meta
from sense_tagger.corpus.passages import Passages
from sense_tagger.corpus.passages import RowProblem as RowProblem
from sense_tagger.corpus.passages import read_offset as read_offset
from sense_tagger.lines import LINE_ID, Document, Span, digest
from sense_tagger.tables.table import MISSING, Row, Table, yes_or_no

# A row's cells are written back beside each of its lines, so a whole book must stay behind.
_LONGEST_KEPT_TEXT = 5_000
_UNNAMED_COLUMN = re.compile(r"column \d+")
# In these, only R's "NA" is a missing value.
_MAY_BE_ANY_WORD = ("text", "left", "right", "word", "doc", "id", "title")


@dataclass(frozen=True)
class TableRow:
    number: int
    # The cells whose meaning we know, by field. Only left and right keep their spaces.
    fields: Mapping[str, str]
    document: Document
    problem: str | None = None
    # By field, a cell such as "NA" that was taken to be empty.
    missing: Mapping[str, str] = field(default_factory=dict)

    def __getitem__(self, field: str) -> str:
        return self.fields.get(field, "")

    @property
    def line_id(self) -> str | None:
        """The row's id, if it is one of ours."""
        return self["id"].lower() if LINE_ID.fullmatch(self["id"].lower()) else None


def read_rows(layout: Layout, each_answer: bool = False, free: bool = False) -> Iterator[TableRow]:
    """With `each_answer`, a labelling tool's record gives a row for each span that it labels.

    A concordancer's lines count as licensed, unless the user says that they are `free`.
    """
    reader = _RowReader(layout, free)
    from_tool = is_tool_table(layout.table)
    for number, cells in layout.table.records():
        found = {field: cells[column] for field, column in layout.columns.items()}
        answers: list[dict[str, str]] = [{}]
        if from_tool and (each_answer or marks_a_target(cells)):
            answers = tool_answers(cells)[: None if each_answer else 1]
        elif each_answer:
            answers = cell_answers(found)
        for answer in answers:
            yield reader.row(number, found | answer, cells)


def holds_licensed_rows(kept: Iterable[Mapping[str, str]]) -> bool:
    """For rows of which only the cells are left."""
    for names, rows in groupby(kept, key=tuple):
        header = None if all(map(_UNNAMED_COLUMN.fullmatch, names)) else names
        layout = find_layout(Table("", header, [Row(0, tuple(row.values())) for row in rows]))
        if any(row.document.licensed for row in read_rows(replace(layout, centred=False))):
            return True
    return False


class _RowReader:
    def __init__(self, layout: Layout, free: bool) -> None:
        self._layout, self._passages = layout, Passages(layout)
        self._repeats: Counter[tuple[object, ...]] = Counter()
        self._from_the_bnc = mentions_the_bnc(layout.table.titles)
        self._from_elsewhere = layout.concordancer and not free

    def row(self, number: int, found: Mapping[str, str], cells: Mapping[str, str]) -> TableRow:
        missing = {f: cell.strip() for f, cell in found.items() if _is_missing(f, cell.strip())}
        found = {**found, **dict.fromkeys(missing, "")}
        fields = {f: cell if f in ("left", "right") else cell.strip() for f, cell in found.items()}
        text, problem = found.get("text", ""), None
        targets: tuple[Span, ...] | None = ()
        try:
            text, targets = self._passages.read(found, cells)
        except RowProblem as error:
            problem = str(error)
        document = Document(
            fields.get("doc") or fields.get("id") or self._key(text, targets, fields),
            text,
            standard_meta({f: fields.get(f, "") for f in ("title", "author", "year", "genre")}),
            targets=targets,
            cells=self._kept(cells),
            excerpt=True,
            licensed=self._is_licensed(fields),
        )
        return TableRow(number, fields, document, problem, missing)

    def _key(self, text: str, targets: tuple[Span, ...] | None, fields: Mapping[str, str]) -> str:
        wording = digest(_unspaced(text), 10)
        # Rows for two hits of a sentence, or for two annotators, are no repeats of each other.
        place = len(_unspaced(text[: targets[0][0]])) if targets else None
        self._repeats[same := (wording, place, name_key(fields.get("annotator", "")))] += 1
        return f"{wording}.{self._repeats[same]}"

    def _kept(self, cells: Mapping[str, str]) -> dict[str, str]:
        texts = (self._layout.columns.get("text"), "tokens")
        return {
            column if self._layout.table.header else f"column {column}": cell
            for column, cell in cells.items()
            if len(cell) <= _LONGEST_KEPT_TEXT or column not in texts
        }

    def _is_licensed(self, fields: Mapping[str, str]) -> bool:
        marked = yes_or_no(mark := fields.get("licensed", ""))
        # Our own files have a concordancer's columns, and say for themselves what is licensed.
        ours = marked is not None or LINE_ID.fullmatch(fields.get("id", "").lower())
        named = self._from_the_bnc or names_licensed_corpus(fields.get("corpus", ""))
        if ours:
            # Excel has many words for true, and one that we do not know must not free a line.
            return named or bool(mark and marked is not False)
        return named or self._from_elsewhere


@lru_cache(maxsize=4096)
def name_key(name: str) -> str:
    """Equal for one name spelt in two ways: "Anna" and "anna", "find-out" and "Find out."."""
    plain = unicodedata.normalize("NFKC", name).casefold().strip(" .,;:") or name
    # "1.1" is not "1-1" or "11", so signs count as one only between letters.
    return re.sub(r"(?<=[^\W\d_])[\s_-]+(?=[^\W\d_])", " ", " ".join(plain.split()))


def _is_missing(field: str, cell: str) -> bool:
    return field != "hit" and (cell == "NA" if field in _MAY_BE_ANY_WORD else cell in MISSING)


def _unspaced(text: str) -> str:
    return "".join(unicodedata.normalize("NFC", text).split())
