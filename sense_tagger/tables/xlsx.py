"""Excel workbooks."""

import io
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing
from pathlib import Path
from typing import Any
from zipfile import ZipFile

from sense_tagger.errors import SenseTaggerError
from sense_tagger.tables import limits
from sense_tagger.tables.decoding import unreadable_as

_ROWS, _CELL_CHARACTERS = 1_048_576, 32_767
# The format writes what XML cannot hold as _x000D_, and so must escape that spelling too.
_NOT_XML = re.compile("[\0-\x08\x0b-\x1f\ud800-\udfff\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4})")
_ESCAPE = re.compile("_x([0-9A-Fa-f]{4})_")
_CHOICES_SHEET = "choices"


def read_xlsx(data: bytes, name: str) -> Iterator[tuple[int, list[Any]]]:
    """The rows of the first visible sheet that has any."""
    from openpyxl import load_workbook

    with unreadable_as("an Excel workbook", name):
        limits.check_unpacked_size(name, ZipFile(io.BytesIO(data)), limits.OFFICE_BYTES)
        with closing(load_workbook(io.BytesIO(data), read_only=True, data_only=True)) as book:
            for sheet in book.worksheets:
                if sheet.sheet_state != "visible":
                    continue
                # Other programs often declare the size of a sheet wrongly.
                sheet.reset_dimensions()
                filled = False
                for number, cells in enumerate(sheet.iter_rows(values_only=True), 1):
                    filled = filled or any(cells)
                    yield number, [_unescaped(cell) for cell in cells]
                if filled:
                    return


def _unescaped(cell: Any) -> Any:
    if isinstance(cell, str):
        return _ESCAPE.sub(lambda escape: chr(int(escape[1], 16)), cell)
    return cell


def write_xlsx(
    path: Path,
    header: Sequence[str],
    rows: Iterable[Sequence[object]],
    drop_down: tuple[str, Sequence[str]] | None = None,
) -> None:
    from openpyxl import Workbook
    from openpyxl.utils import get_column_letter
    from openpyxl.worksheet.datavalidation import DataValidation

    book = Workbook(write_only=True)
    sheet = book.create_sheet("lines")
    sheet.freeze_panes = "A2"
    for place, column in enumerate(header, 1):
        wide = column in ("left", "right", "text")
        sheet.column_dimensions[get_column_letter(place)].width = 60 if wide else 16
    with closing(sheet):
        sheet.append([text_cell(sheet, column) for column in header])
        for number, row in enumerate(rows, 2):
            if number > _ROWS:
                raise _too_much(f"{_ROWS:,} rows")
            sheet.append([text_cell(sheet, *pair) for pair in zip(row, header, strict=False)])
        if drop_down:
            column, choices = drop_down
            # A list written into the rule itself may have 255 characters, and no commas.
            listing = book.create_sheet(_CHOICES_SHEET)
            listing.sheet_state = "hidden"
            for choice in choices:
                listing.append([text_cell(listing, choice)])
            letter = get_column_letter(header.index(column) + 1)
            rule = DataValidation(
                type="list",
                formula1=f"{_CHOICES_SHEET}!$A$1:$A${len(choices)}",
                allow_blank=True,
                sqref=f"{letter}2:{letter}{_ROWS}",
            )
            sheet.data_validations.append(rule)
    book.save(path)


def text_cell(sheet: Any, value: object, column: str = "") -> object:
    from openpyxl.cell import WriteOnlyCell
    from openpyxl.styles import Alignment

    if not isinstance(value, str):
        return value
    text = _NOT_XML.sub(lambda sign: f"_x{ord(sign[0]):04X}_", value)
    if len(text) > _CELL_CHARACTERS:
        raise _too_much(f"{_CELL_CHARACTERS:,} characters in a cell")
    cell = WriteOnlyCell(sheet, text)
    # openpyxl would store "=1+1" as a formula, and "#N/A" as an error.
    cell.data_type = "s"
    if text.startswith(("=", "+", "-", "@")):
        cell.quotePrefix = True
    if column == "left":
        cell.alignment = Alignment(horizontal="right")
    return cell


def _too_much(limit: str) -> SenseTaggerError:
    return SenseTaggerError(f"Excel holds at most {limit}; write a .csv or .jsonl file instead.")
