"""CSV and TSV."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice
from pathlib import Path
from typing import Any

from sense_tagger.errors import SenseTaggerError
from sense_tagger.tables import limits
from sense_tagger.tables.decoding import rows_of

# A spreadsheet runs a cell that begins so, unless an apostrophe comes first.
_FORMULA = re.compile(r"'*[=+\-@\t\r]")
_QUOTED_TSV = re.compile(r'(?:(?:"(?:[^"]++|"")*+"|[^"\t\r\n]*+)(?:[\t\r\n]|\Z))*+')
_EXCEL_SEPARATOR = re.compile(r"sep=(.)(?=[\r\n])")
_SAMPLE_ROWS, _SAMPLE_CHARACTERS = 50, 200_000

csv.field_size_limit(limits.CELL_CHARACTERS)


def read_delimited(text: str, name: str) -> Iterator[tuple[int, list[str]]]:
    """Each row's cells, with the number that a spreadsheet shows beside it."""
    delimiter = _delimiter(text, "\t,;" if name.lower().endswith((".tsv", ".txt")) else ",;\t")
    quoted = delimiter != "\t" or _is_quoted_tsv(text)
    rows = csv.reader(
        rows_of(text, name),
        delimiter=delimiter,
        quoting=csv.QUOTE_MINIMAL if quoted else csv.QUOTE_NONE,
        skipinitialspace=quoted and _spaces_before_quotes(text, delimiter),
        strict=True,
    )
    number = 0
    try:
        for number, cells in enumerate(rows, 1):
            yield number, [_unguarded(cell) for cell in cells] if quoted else cells
    except csv.Error as error:
        raise SenseTaggerError(
            f"Row {number + 1} of {name} cannot be read ({error}); mend its quotation marks, or "
            "save the table again from a spreadsheet."
        ) from None


def _delimiter(text: str, candidates: str) -> str:
    """The sign that cuts most rows into equally many cells. The first candidate wins a tie."""
    if declared := _EXCEL_SEPARATOR.match(text):
        return declared[1]

    def regular_share(delimiter: str, quoting: Any = csv.QUOTE_MINIMAL) -> float:
        sample = io.StringIO(text[:_SAMPLE_CHARACTERS], newline="")
        rows = csv.reader(sample, delimiter=delimiter, quoting=quoting)
        widths = Counter(len(row) for row in islice(filter(None, rows), _SAMPLE_ROWS))
        if delimiter != candidates[0] and 2 * widths[1] >= widths.total():
            return 0
        return max((n / widths.total() for width, n in widths.items() if width > 1), default=0)

    shares = {delimiter: regular_share(delimiter) for delimiter in candidates}
    shares["\t"] = max(shares["\t"], regular_share("\t", csv.QUOTE_NONE))
    return max(shares, key=shares.__getitem__)


def _spaces_before_quotes(text: str, delimiter: str) -> bool:
    """Whether the file was typed as `a, "b, c"`, where a space would hide the quotes."""
    if delimiter == "\t" or f'{delimiter} "' not in text:
        return False
    rows = csv.reader(io.StringIO(text[:_SAMPLE_CHARACTERS], newline=""), delimiter=delimiter)
    hidden = any(cell.startswith(' "') for row in rows for cell in row)
    return hidden and f'{delimiter}"' not in text


def _is_quoted_tsv(text: str) -> bool:
    """Spreadsheets quote TSV as they do CSV, and concordancers never quote it."""
    if not _QUOTED_TSV.fullmatch(text):
        return False
    # A quotation that opens in one row and closes in a later one only looks like a quoted cell.
    rows = [row for row in re.split("[\r\n]+", text) if row]
    tabs = {row.count("\t") for row in rows}
    return len(tabs) > 1 or tabs == {0} or not any(row.count('"') % 2 for row in rows)


def _unguarded(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell) else cell


def _guarded(cell: object) -> object:
    if isinstance(cell, bool):
        return str(cell).lower()
    return f"'{cell}" if isinstance(cell, str) and _FORMULA.match(cell) else cell


def write_delimited(
    path: Path, header: Sequence[str], rows: Iterable[Sequence[object]], delimiter: str
) -> None:
    with path.open("w", encoding="utf-8", errors="replace", newline="") as file:
        csv.writer(file, delimiter=delimiter).writerows(
            map(_guarded, row) for row in chain([header], rows)
        )
