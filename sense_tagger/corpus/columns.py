"""Tell which column of a table is which, by its name, by its contents or as the user says."""

import re
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from statistics import median

from sense_tagger.arguments import split_pair
from sense_tagger.errors import SenseTaggerError
from sense_tagger.tables.table import DROP_DOWN, Table, column_key

# The names that each field goes by, the surest first.
_NAMES = {
    "text": (
        "text",
        "sentence",
        "concordance line",
        "concordance",
        "context",
        "passage",
        "content",
    ),
    "left": ("left", "left context", "context before", "before", "pre"),
    "hit": ("target", "hit", "kwic", "query item", "node", "keyword", "match", "R0"),
    "right": ("right", "right context", "context after", "after", "post"),
    "id": ("line id", "id"),
    "doc": (
        "doc",
        "document",
        "doc file name",
        "file",
        "file name",
        "text id",
        "reference",
        "doc id",
    ),
    "sense": ("sense", "label"),
    "annotator": ("annotator", "coder"),
} | {
    name: (name,)
    for name in (
        *("start", "end", "corpus", "word", "group", "perceptual", "source", "probability"),
        *(DROP_DOWN, "time", "guideline", "pre_label", "given_group", "role", "settles"),
        *("in_note", "random_corpus", "licensed", "title", "author", "year", "genre"),
    )
}
_TOKEN_COLUMN = re.compile(r"[LR]\d{1,3}")
MARKED_TARGET = re.compile(r"<<< ?([^<>]{1,200}?) ?>>>|(?<!\S)\.X-(\S+)")
_SAMPLE_ROWS = 200


class NoTextColumn(SenseTaggerError):
    """A table that is no corpus, or whose columns the user has to name."""


@dataclass(frozen=True)
class Layout:
    table: Table
    # By field, the column that holds it.
    columns: Mapping[str, str]
    # AntConc 4 can give each token of the context a column of its own.
    left_tokens: Sequence[str] = ()
    right_tokens: Sequence[str] = ()
    # AntConc 3 runs the hit and the right context together.
    hit_opens_right: bool = False

    @property
    def has_text(self) -> bool:
        in_parts = {"left", "hit", "right"} <= self.columns.keys()
        return "text" in self.columns or in_parts or self.hit_opens_right or bool(self.left_tokens)

    def refusal(self, missing: str, example: str) -> NoTextColumn:
        return NoTextColumn(
            f"{self.table.name} has no column for {missing} (it has "
            f"{', '.join(column[:30] for column in self.table.columns[:15]) or 'none'}); say which "
            f"is which by name or number, as in --columns {example}."
        )

    def require_text(self) -> None:
        if not self.has_text:
            raise self.refusal("the text", "text=Sentence or --columns left=2,hit=3,right=4")


def told_columns(columns: str | None, fields: Collection[str], example: str) -> dict[str, str]:
    """By field, the column that --columns gives it. `example` shows how to write that option."""
    told = {}
    for pair in columns.split(",") if columns else ():
        field, column = split_pair(pair, example)
        if (field := field.lower().replace("-", "_")) not in fields:
            raise SenseTaggerError(
                f"'{pair}' in --columns is not understood; write it as in {example}."
            )
        told[field] = column
    return told


def _told(columns: str | None) -> dict[str, str]:
    example = (
        "--columns FIELD=COLUMN, where FIELD is one of text, left, hit, right, start, end, id, "
        "doc, word, sense, group, perceptual, annotator, title, author, year and genre"
    )
    told = told_columns(columns, [*_NAMES, "target"], example)
    return {"hit" if field == "target" else field: column for field, column in told.items()}


def header_names(columns: str | None) -> list[str]:
    """The names by which a table's header is known."""
    told = [column for column in _told(columns).values() if not column.isdecimal()]
    return [*told, *(name for names in _NAMES.values() for name in names)]


def find_layout(table: Table, columns: str | None = None) -> Layout:
    if table.header is None:
        table = _without_titles(table)
    told = {field: find_column(table, column) for field, column in _told(columns).items()}
    by_key = {column_key(column): column for column in reversed(table.header or ())}
    found: dict[str, str] = {}
    for field, names in _NAMES.items():
        for name in names:
            if (column := by_key.get(column_key(name))) and column not in told.values():
                found.setdefault(field, column)
    if "text" in told:
        found = {field: found[field] for field in found.keys() - {"left", "right"}}
    layout = Layout(table, found | told)
    if "R0" in table.columns and "L1" in table.columns:
        tokens = [column for column in table.columns if _TOKEN_COLUMN.fullmatch(column)]
        hit = tokens.index("R0")
        return replace(layout, left_tokens=tokens[:hit], right_tokens=tokens[hit + 1 :])
    if layout.has_text or not table.rows:
        return layout
    if len(table.columns) == 1 and not layout.columns:
        return Layout(table, {"text": table.columns[0]})
    if table.header is None:
        guessed = _by_contents(table)
        return replace(guessed, columns={**guessed.columns, **told})
    return layout


def find_column(table: Table, wanted: str, example: str = "text=2") -> str:
    """By its name, else by its number."""
    for column in table.columns:
        if column_key(column) == column_key(wanted):
            return column
    if wanted.isdecimal() and len(wanted) < 5 and 0 < int(wanted) <= len(table.columns):
        return table.columns[int(wanted) - 1]
    raise Layout(table, {}).refusal(f"'{wanted}'", example)


def _without_titles(table: Table) -> Table:
    """Take off prose above the rows, and a header whose names we do not know."""
    filled = [sum(map(bool, row.cells)) for row in table.rows[:_SAMPLE_ROWS]]
    first = next((place for place, cells in enumerate(filled) if cells > 1), 0)
    rows = table.rows[first:]
    if len(rows) > 1:
        names = tuple(cell.strip() for cell in rows[0].cells)
        below = {cell.strip() for row in rows[1:_SAMPLE_ROWS] for cell in row.cells}
        if (
            all(re.fullmatch(r"[^\W\d][\w -]{0,24}", name) for name in names)
            and max(len(name.split()) for name in names) <= 2
            and len(set(names)) == len(names)
            and below.isdisjoint(names)
            and any(len(cell.split()) > 2 for cell in below)
        ):
            return Table(table.name, names, rows[1:])
    return replace(table, rows=rows)


def _by_contents(table: Table) -> Layout:
    """The layouts that concordancers write without a header."""
    names = table.columns
    cells = list(zip(*(row.cells for row in table.rows[:_SAMPLE_ROWS]), strict=True))
    words = [median(len(cell.split()) for cell in column) for column in cells]
    numbers = [all(cell.strip().isdecimal() for cell in column) for column in cells]

    def with_doc(place: int, **columns: str) -> Layout:
        doc = {"doc": names[place - 1]} if place and not numbers[place - 1] else {}
        return Layout(table, doc | columns)

    for place, column in enumerate(cells):
        if 2 * sum(bool(MARKED_TARGET.search(cell)) for cell in column) > len(column):
            if place == 2 and any(".X-" in cell for cell in column):
                return Layout(table, dict(zip(("id", "sense", "text"), names, strict=False)))
            return with_doc(place, text=names[place])
    if len(names) == 4 and words[0] <= 1 < words[2] and _are_file_names(cells[3]):
        columns = {"left": names[1], "right": names[2], "doc": names[3]}
        return Layout(table, columns, hit_opens_right=True)
    for place in range(len(names) - 2):
        left, hit, right = words[place : place + 3]
        if 0 < hit < min(left, right) and not numbers[place + 1]:
            return with_doc(
                place, **dict(zip(("left", "hit", "right"), names[place:], strict=False))
            )
    return Layout(table, {})


def _are_file_names(cells: Sequence[str]) -> bool:
    named = Counter(bool(re.search(r"\.[A-Za-z]{3,4}\s*(\d+\s*)*$", cell[-24:])) for cell in cells)
    return named[True] > named[False]
