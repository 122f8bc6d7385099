"""Tell which column of a table is which: as the user says, by its name, or by a known shape."""

import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace

from sense_tagger.arguments import split_pair
from sense_tagger.corpus.layouts import (
    CENTRED_HEADER,
    CONCORDANCE_HEADERS,
    NAMES,
    OLD_DOCCANO_TEXT,
    SHAPES,
    has_mark,
    most,
    shape_of,
)
from sense_tagger.errors import SenseTaggerError
from sense_tagger.tables.header import SAMPLE_ROWS, below_titles, names_sentences
from sense_tagger.tables.table import Table, column_key, with_row_names

_TOKEN_COLUMN = re.compile(r"[LR]\d{1,3}")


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
    # CQPweb can give a line in one piece and with no mark, with the hit at its centre.
    centred: bool = False
    # Laid out as concordancers do, whose lines are from someone else's corpus.
    concordancer: bool = False

    def sample(self, field: str) -> list[str]:
        """The field's first cells."""
        if field not in self.columns:
            return []
        place = self.table.columns.index(self.columns[field])
        return [row.cells[place] for row in self.table.rows[:SAMPLE_ROWS]]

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


def told_fields(columns: str | None) -> dict[str, str]:
    example = (
        "--columns FIELD=COLUMN, where FIELD is one of text, left, hit, right, start, end, "
        "offsets, id, doc, word, sense, group, perceptual, annotator, title, author, year "
        "and genre"
    )
    told = told_columns(columns, [*NAMES, "target"], example)
    return {"hit" if field == "target" else field: column for field, column in told.items()}


def header_names(columns: str | None) -> list[str]:
    """The names by which a table's header is known."""
    told = [column for column in told_fields(columns).values() if not column.isdecimal()]
    return [*told, *(name for names in NAMES.values() for name in names)]


def find_layout(table: Table, columns: str | None = None) -> Layout:
    if table.header is None:
        table = _without_titles(table)
    told = {field: find_column(table, column) for field, column in told_fields(columns).items()}
    by_key = {column_key(column): column for column in reversed(table.header or ())}
    found: dict[str, str] = {}
    for field, names in NAMES.items():
        for name in names:
            if (column := by_key.get(column_key(name))) and column not in told.values():
                found.setdefault(field, column)
    if table.name.lower().endswith(".jsonl") and OLD_DOCCANO_TEXT in table.columns:
        found.setdefault("text", OLD_DOCCANO_TEXT)
    if "text" in told:
        found = {field: found[field] for field in found.keys() - {"left", "right"}}
    layout = Layout(table, _with_hit_between(table, found | told))
    if _lacks_a_cell_for_row_names(layout) and not any(
        map(str.isdecimal, told_fields(columns).values())
    ):
        return find_layout(with_row_names(table), columns)
    if "R0" in table.columns and "L1" in table.columns:
        tokens = [column for column in table.columns if _TOKEN_COLUMN.fullmatch(column)]
        hit = tokens.index("R0")
        return replace(
            layout, left_tokens=tokens[:hit], right_tokens=tokens[hit + 1 :], concordancer=True
        )
    if layout.has_text or not table.rows:
        named = any(set(map(column_key, names)) <= by_key.keys() for names in CONCORDANCE_HEADERS)
        in_parts = {"left", "right"} <= layout.columns.keys()
        centred = column_key(CENTRED_HEADER) in by_key and not in_parts and "text" not in told
        centred = centred and not most(layout.sample("text"), has_mark)
        # To say which column is the text does not make a concordancer's lines the user's own.
        shaped = _by_shape(table) if table.header is None and table.rows else None
        named = named or bool(shaped and shaped.concordancer)
        return replace(layout, centred=centred, concordancer=named or in_parts)
    if table.header is None and (shaped := _by_shape(table)):
        return replace(shaped, columns={**shaped.columns, **told})
    if len(table.columns) == 1 and not layout.columns:
        return Layout(table, {"text": table.columns[0]})
    return layout


def _lacks_a_cell_for_row_names(layout: Layout) -> bool:
    """Once a spreadsheet has padded R's header, it shows only in that the text is one place on."""
    table, column = layout.table, layout.columns.get("text") or layout.columns.get("left")
    if not table.overhangs or not column or column == table.columns[-1]:
        return False
    place, rows = table.columns.index(column), table.rows[:SAMPLE_ROWS]
    return len({row.cells[0] for row in rows}) == len(rows) and most(
        rows, lambda row: len(row.cells[place].split()) < 3 <= len(row.cells[place + 1].split())
    )


def _with_hit_between(table: Table, columns: dict[str, str]) -> dict[str, str]:
    """The one column between the two contexts is the hit, whatever its name."""
    if {"left", "right"} <= columns.keys() and columns.keys().isdisjoint(("hit", "text")):
        left, right = (table.columns.index(columns[side]) for side in ("left", "right"))
        if right == left + 2:
            return columns | {"hit": table.columns[left + 1]}
    return columns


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
    first = below_titles([row.cells for row in table.rows[:SAMPLE_ROWS]])
    titles = "\n".join(" ".join(row.cells) for row in table.rows[:first])
    rows = table.rows[first:]
    if rows and names_sentences([row.cells for row in rows[:SAMPLE_ROWS]]):
        return Table(table.name, tuple(map(str.strip, rows[0].cells)), rows[1:], titles)
    return Table(table.name, None, rows, titles)


def _by_shape(table: Table) -> Layout | None:
    letters = shape_of(list(zip(*(row.cells for row in table.rows[:SAMPLE_ROWS]), strict=True)))
    for shape in SHAPES:
        if match := re.fullmatch(shape.pattern, letters):
            fields = (field for field, letter in match.groupdict().items() if letter)
            return Layout(
                table,
                {field: table.columns[match.start(field)] for field in fields},
                hit_opens_right=shape.hit_opens_right,
                centred=shape.centred,
                concordancer=shape.concordancer,
            )
    return None
