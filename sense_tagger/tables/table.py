"""Read and write tables: CSV, TSV, xlsx and JSONL."""

import json
import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from sense_tagger.errors import SenseTaggerError
from sense_tagger.files import written_whole
from sense_tagger.tables import limits
from sense_tagger.tables.decoding import decode
from sense_tagger.tables.delimited import read_delimited, write_delimited
from sense_tagger.tables.json_lines import read_json_lines, write_json_lines
from sense_tagger.tables.xlsx import read_xlsx, write_xlsx

TABLE_SUFFIXES = (".csv", ".tsv", ".jsonl", ".xlsx")
# The column in which a person gives her answers.
DROP_DOWN = "your_sense"
_MOST_TITLE_ROWS = 30
_SURROGATE = re.compile("[\ud800-\udfff]")
_YES_OR_NO = {
    **dict.fromkeys(("yes", "y", "true", "t", "1", "1.0"), True),
    **dict.fromkeys(("no", "n", "false", "f", "0", "0.0"), False),
}


class Row(NamedTuple):
    # As a spreadsheet shows it: titles, the header and empty rows count.
    number: int
    cells: tuple[str, ...]


@dataclass(frozen=True)
class Table:
    """Cells are text, with their spaces kept. Every row is as wide as the table."""

    name: str
    header: tuple[str, ...] | None
    rows: list[Row]

    @property
    def columns(self) -> tuple[str, ...]:
        """The header, else "1", "2" and so on."""
        width = len(self.rows[0].cells) if self.rows else 0
        return self.header or tuple(str(place) for place in range(1, width + 1))

    def records(self) -> Iterator[tuple[int, dict[str, str]]]:
        """Each row's number, and its cells by column."""
        columns = self.columns
        return ((row.number, dict(zip(columns, row.cells, strict=True))) for row in self.rows)


def column_key(name: str) -> str:
    """Equal for "Left context", "left_context" and "LEFT-CONTEXT"."""
    return re.sub(r"[\W_]+", "", name).casefold()


def yes_or_no(cell: str) -> bool | None:
    """None for a cell that says neither."""
    return _YES_OR_NO.get(cell.strip().lower())


def read_table(
    path: Path | str, encoding: str | None = None, header: bool | Collection[str] = True
) -> Table:
    """`header` says whether there is one, or lists column names by which to tell and find it."""
    path = Path(path).expanduser()
    if not path.is_file():
        raise SenseTaggerError(f"There is no file {path}; check the path.")
    limits.check_size(path, path.stat().st_size)
    return parse_table(path.read_bytes(), str(path), encoding, header)


def parse_table(
    data: bytes, name: str, encoding: str | None = None, header: bool | Collection[str] = True
) -> Table:
    """As `read_table`, for a file's contents. The extension of `name` gives the format."""
    if name.lower().endswith(".jsonl"):
        records = list(read_json_lines(decode(data, name, encoding), name))
        keys = list(dict.fromkeys(key for _, record in records for key in record))
        limits.check_table(name, len(records), len(keys))
        rows = _filled(((number, map(record.get, keys)) for number, record in records), name)
        return _evened(name, [_as_text(key) for key in keys], rows)
    if name.lower().endswith(".xlsx"):
        rows = _filled(read_xlsx(data, name), name)
    else:
        rows = _filled(read_delimited(decode(data, name, encoding), name), name)
    place = _find_header(rows, header)
    if place is None:
        return _evened(name, None, rows)
    return _evened(name, rows[place].cells, rows[place + 1 :])


def _as_text(value: Any) -> str:
    if isinstance(value, bool | list | dict):
        value = json.dumps(value, ensure_ascii=False, default=str)
    elif isinstance(value, float) and value.is_integer():
        value = int(value)
    text = "" if value is None else str(value)
    # JSON can spell half a surrogate pair, which no file or database can store.
    return text if text.isascii() else _SURROGATE.sub("\ufffd", text)


def _filled(numbered: Iterable[tuple[int, Iterable[Any]]], name: str) -> list[Row]:
    """The rows that hold anything, without the empty cells at their end."""
    rows, width = [], 0
    for number, values in numbered:
        cells = list(map(_as_text, values))
        while cells and not cells[-1].strip():
            cells.pop()
        width = max(width, len(cells))
        limits.check_table(name, number, width)
        if cells:
            rows.append(Row(number, tuple(cells)))
    return rows


def _find_header(rows: Sequence[Row], header: bool | Collection[str]) -> int | None:
    if not rows or header is False:
        return None
    top = [[cell for cell in row.cells if cell.strip()] for row in rows[:_MOST_TITLE_ROWS]]
    # A title has fewer cells than the rows of the table below it.
    widest = max(map(len, top))
    first = next(place for place, cells in enumerate(top) if 2 * len(cells) > widest)
    if header is True:
        return first
    keys = set(map(column_key, header))
    named = [sum(column_key(cell[:80]) in keys for cell in cells) for cells in top]
    best = named.index(max(named))
    if named[best] != 1:
        return best if named[best] else None
    # One name alone may be a cell of data, such as the hit "time" between its contexts.
    sentences = sum(len(cell.split()) > 3 for cell in top[best])
    return best if best <= first and sentences < 2 and named.count(1) <= 1 + len(top) // 2 else None


def _evened(name: str, header: Sequence[str] | None, rows: list[Row]) -> Table:
    width = max([len(header or ()), *(len(row.cells) for row in rows)])
    rows = [Row(number, cells + ("",) * (width - len(cells))) for number, cells in rows]
    if header is None:
        return Table(name, None, rows)
    columns: dict[str, None] = {}
    for place, cell in enumerate([*header, *[""] * (width - len(header))], 1):
        column = cell.strip() or str(place)
        while column in columns:
            column = f"{column} ({place})"
        columns[column] = None
    return Table(name, tuple(columns), rows)


def check_suffix(path: Path, suffixes: Sequence[str] = TABLE_SUFFIXES) -> str:
    """The extension of a file to write. Call it before long work, to refuse a wrong one early."""
    if path.suffix.lower() not in suffixes:
        raise SenseTaggerError(
            f"The name {path} does not tell what to write; end it in one of {', '.join(suffixes)}."
        )
    return path.suffix.lower()


def check_holds_no_answers(path: Path) -> None:
    """Refuse to write over a sheet that someone has begun to fill in."""
    path, key = path.expanduser(), column_key(DROP_DOWN)
    if path.suffix.lower() not in TABLE_SUFFIXES or not path.is_file():
        return
    if path.suffix.lower() != ".xlsx":
        # An earlier output can be far too large to parse for nothing.
        with path.open("rb") as file:
            if key not in column_key(file.read(100_000).decode("ascii", "ignore")):
                return
    try:
        # Latin-1 reads any bytes, and only whether a cell is empty matters.
        table = read_table(path, "latin-1", [DROP_DOWN])
    except SenseTaggerError:
        return
    columns = [place for place, name in enumerate(table.columns) if column_key(name) == key]
    if any(row.cells[place].strip() for row in table.rows for place in columns):
        raise SenseTaggerError(
            f"{path} holds answers in its column {DROP_DOWN}, so it is left as it is; take them in "
            "with `labels import` if you have not, and give this file another name."
        )


def write_table(
    path: Path | str,
    header: Sequence[str],
    rows: Iterable[Sequence[object]],
    drop_down: tuple[str, Sequence[str]] | None = None,
) -> None:
    """Stream rows to a file, by its extension. In xlsx, `drop_down` gives a column its choices."""
    suffix = check_suffix(path := Path(path))
    check_holds_no_answers(path)
    with written_whole(path) as draft:
        if suffix == ".xlsx":
            write_xlsx(draft, header, rows, drop_down)
        elif suffix == ".jsonl":
            write_json_lines(draft, (dict(zip(header, row, strict=True)) for row in rows))
        else:
            write_delimited(draft, header, rows, "\t" if suffix == ".tsv" else ",")
