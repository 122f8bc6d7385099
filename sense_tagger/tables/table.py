"""Read and write tables: CSV, TSV, xlsx and JSONL."""

import json
import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, NamedTuple

from sense_tagger.errors import SenseTaggerError
from sense_tagger.files import written_whole
from sense_tagger.tables import limits
from sense_tagger.tables.decoding import decode
from sense_tagger.tables.delimited import ONE_COLUMN, read_delimited, write_delimited
from sense_tagger.tables.header import TOP_ROWS, below_titles, named_row
from sense_tagger.tables.header import column_key as column_key
from sense_tagger.tables.json_lines import read_json_lines, write_json_lines
from sense_tagger.tables.xlsx import read_xlsx, write_xlsx

TABLE_SUFFIXES = (".csv", ".tsv", ".jsonl", ".xlsx")
# The column in which a person gives her answers.
DROP_DOWN = "your_sense"
# What R, pandas, SPSS and databases write for a missing value, and Excel for a failed formula.
MISSING = frozenset(
    (
        *("NA", "<NA>", "N/A", "n/a", "NaN", "nan", "NULL", "null", "None", ".", "\\N"),
        *("character(0)", "#N/A", "#NV", "#N/B", "#N/D", "#VALUE!", "#REF!", "#NAME?", "#NULL!"),
    )
)
_SURROGATE = re.compile("[\ud800-\udfff]")
_YES_OR_NO = {
    **dict.fromkeys(("yes", "y", "true", "t", "1", "1.0"), True),
    **dict.fromkeys(("no", "n", "false", "f", "0", "0.0"), False),
    # Excel saves our true and false in its own language.
    **dict.fromkeys(("wahr", "vrai", "verdadero", "verdadeiro", "vero", "waar"), True),
    **dict.fromkeys(("falsch", "faux", "falso", "onwaar"), False),
}


class Row(NamedTuple):
    # As a spreadsheet shows it: titles, the header and empty rows count.
    number: int
    cells: tuple[str, ...]


class _RawRow(NamedTuple):
    number: int
    # Without the empty cells at its end.
    cells: tuple[str, ...]
    # How many cells the file gave it.
    written: int


@dataclass(frozen=True)
class Table:
    """Cells are text, with their spaces kept. Every row is as wide as the table."""

    name: str
    header: tuple[str, ...] | None
    rows: list[Row]
    # The text above the header, where concordancers name their corpus and query.
    titles: str = ""
    # The file gave its rows more cells than its header has names, if only empty ones.
    overhangs: bool = False

    @property
    def columns(self) -> tuple[str, ...]:
        """The header, else "1", "2" and so on."""
        width = len(self.rows[0].cells) if self.rows else 0
        return self.header or tuple(str(place) for place in range(1, width + 1))

    def records(self) -> Iterator[tuple[int, dict[str, str]]]:
        """Each row's number, and its cells by column."""
        columns = self.columns
        return ((row.number, dict(zip(columns, row.cells, strict=True))) for row in self.rows)


def with_row_names(table: Table) -> Table:
    """The table with its header one place to the right."""
    names = [name for place, name in enumerate(table.columns, 1) if name != str(place)]
    rows = [_RawRow(row.number, row.cells, len(row.cells)) for row in table.rows]
    return replace(_evened(table.name, ["", *names], rows), titles=table.titles)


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
        return _headed(name, _filled(read_xlsx(data, name), name), header)
    return parse_delimited(decode(data, name, encoding), name, header)


def parse_delimited(text: str, name: str, header: bool | Collection[str] = True) -> Table:
    rows = _filled(read_delimited(text, name), name)
    place = _find_header(rows, header)
    if place is not None and _has_row_names(rows[place], rows[place + 1 :]):
        rows[place] = rows[place]._replace(cells=("", *rows[place].cells))
    elif place == 0 and rows[0].written == 1 and any(row.written > 1 for row in rows):
        # Where Excel's delimiter is a semicolon, it leaves the commas of a single column bare.
        rows = _filled(read_delimited(text, name, ONE_COLUMN), name)
    return _headed(name, rows, header)


def _as_text(value: Any) -> str:
    if isinstance(value, bool | list | dict):
        value = json.dumps(value, ensure_ascii=False, default=str)
    elif isinstance(value, float) and value.is_integer():
        value = int(value)
    text = "" if value is None else str(value)
    # JSON can spell half a surrogate pair, which no file or database can store.
    return text if text.isascii() else _SURROGATE.sub("\ufffd", text)


def _filled(numbered: Iterable[tuple[int, Iterable[Any]]], name: str) -> list[_RawRow]:
    """The rows that hold anything."""
    rows, width = [], 0
    for number, values in numbered:
        cells = list(map(_as_text, values))
        written = len(cells)
        while cells and not cells[-1].strip():
            cells.pop()
        width = max(width, len(cells))
        limits.check_table(name, number, width)
        if cells:
            rows.append(_RawRow(number, tuple(cells), written))
    return rows


def _find_header(rows: Sequence[_RawRow], header: bool | Collection[str]) -> int | None:
    if not rows or header is False:
        return None
    top = [row.cells for row in rows[:TOP_ROWS]]
    return below_titles(top) if header is True else named_row(top, header)


def _has_row_names(header: _RawRow, rows: Sequence[_RawRow]) -> bool:
    """R begins each row with a name of its own, for which the header has no cell."""
    return (
        all(row.written == header.written + 1 for row in rows)
        and 2 * sum(" " in row.cells[0] for row in rows) < len(rows)
        and any(len(row.cells) > len(header.cells) for row in rows)
        and len({row.cells[0] for row in rows}) == len(rows)
    )


def _headed(name: str, rows: Sequence[_RawRow], header: bool | Collection[str]) -> Table:
    if (place := _find_header(rows, header)) is None:
        return _evened(name, None, rows)
    titles = "\n".join(" ".join(row.cells) for row in rows[:place])
    names, body = rows[place].cells, rows[place + 1 :]
    overhangs = any(row.written > len(names) for row in body)
    return replace(_evened(name, names, body), titles=titles, overhangs=overhangs)


def _evened(name: str, header: Sequence[str] | None, raw: Sequence[_RawRow]) -> Table:
    width = max([len(header or ()), *(len(row.cells) for row in raw)])
    rows = [Row(number, cells + ("",) * (width - len(cells))) for number, cells, _ in raw]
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
        table = read_table(path, header=[DROP_DOWN])
    except SenseTaggerError as error:
        if path.suffix.lower() == ".xlsx":
            return
        raise SenseTaggerError(
            f"{path} may hold answers, so it is left as it is; give this file another name. {error}"
        ) from None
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
