"""CSV and TSV."""

import csv
import io
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice
from pathlib import Path
from statistics import median_high

from sense_tagger.errors import SenseTaggerError
from sense_tagger.tables import limits
from sense_tagger.tables.decoding import rows_of
from sense_tagger.tables.header import SAMPLE_ROWS

# A spreadsheet runs a cell that begins so, unless an apostrophe comes first.
_FORMULA = re.compile(r"'*[=+\-@\t\r]")
_WELL_QUOTED = r'(?:(?:"(?:[^"]++|"")*+"|[^"{0}\r\n]*+)(?:[{0}\r\n]|\Z))*+'
_EXCEL_SEPARATOR = re.compile(r"sep=(.)(?=[\r\n])")
# R's write.table puts a space between quoted names, unless it is told otherwise.
_R_HEADER = re.compile(r'"[^"\r\n]*"(?: "[^"\r\n]+")+[\r\n]')
_SAMPLE_CHARACTERS = 50_000
# No table is cut at this sign, so each row stays whole.
ONE_COLUMN = "\x1f"

csv.field_size_limit(limits.CELL_CHARACTERS)


def read_delimited(
    text: str, name: str, delimiter: str | None = None
) -> Iterator[tuple[int, list[str]]]:
    """Each row's cells, with the number that a spreadsheet shows beside it."""
    delimiter = delimiter or _delimiter(text, "," if name.lower().endswith(".csv") else "\t")
    text = _with_doubled_quotes(text, delimiter)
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


def _delimiter(text: str, usual: str) -> str:
    """The sign that CleverCSV finds to cut the rows most evenly. The usual one wins a tie."""
    if declared := _EXCEL_SEPARATOR.match(text):
        return declared[1]
    if _R_HEADER.match(text):
        return " "
    rows = filter(str.strip, io.StringIO(text[:_SAMPLE_CHARACTERS], newline=None))
    sample = "".join(islice(rows, SAMPLE_ROWS))
    # A comma before a space is likelier prose, and a bar is likelier to join two senses.
    unspaced = re.sub("[,;] ", " ", sample)
    signs = (
        [sign for sign in dict.fromkeys(f"{usual}\t,;") if _cuts_most(unspaced, sign)]
        or ["|"] * ("|" in sample.partition("\n")[0] and _cuts_most(sample, "|"))
        or [sign for sign in ",;" if _cuts_most(sample, sign)]
    )
    if len(signs) < 2:
        return signs[0] if signs else usual
    from clevercsv.detect_pattern import pattern_score
    from clevercsv.dialect import SimpleDialect

    dialects = (SimpleDialect(sign, quote, "") for sign in signs for quote in ('"', ""))
    return max(dialects, key=lambda dialect: pattern_score(sample, dialect)).delimiter or usual


def _cuts_most(sample: str, sign: str) -> bool:
    """Any sign that cuts a few rows would score better than leaving a single column whole."""
    if sign not in sample:
        return False
    quote = None if sign == "\t" else '"'
    rows = csv.reader(io.StringIO(sample), delimiter=sign, quotechar=quote)
    return median_high(map(len, rows)) > 1


def _is_well_quoted(text: str, delimiter: str) -> bool:
    return bool(re.fullmatch(_WELL_QUOTED.format(re.escape(delimiter)), text))


def _with_doubled_quotes(text: str, delimiter: str) -> str:
    """R's write.table puts a backslash before a quotation mark, and before nothing else."""
    if '\\"' not in text or _is_well_quoted(text, delimiter):
        return text
    doubled = text.replace('\\"', '""')
    return doubled if _is_well_quoted(doubled, delimiter) else text


def _spaces_before_quotes(text: str, delimiter: str) -> bool:
    """Whether the file was typed as `a, "b, c"`, where a space would hide the quotes."""
    if delimiter.isspace() or f'{delimiter} "' not in text:
        return False
    rows = csv.reader(io.StringIO(text[:_SAMPLE_CHARACTERS], newline=""), delimiter=delimiter)
    hidden = any(cell.startswith(' "') for row in rows for cell in row)
    return hidden and f'{delimiter}"' not in text


def _is_quoted_tsv(text: str) -> bool:
    """Spreadsheets quote TSV as they do CSV, and concordancers never quote it."""
    if not _is_well_quoted(text, "\t"):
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
    # Without a byte order mark, Excel opens the file in the system's old code page.
    with path.open("w", encoding="utf-8-sig", errors="replace", newline="") as file:
        csv.writer(file, delimiter=delimiter).writerows(
            map(_guarded, row) for row in chain([header], rows)
        )
