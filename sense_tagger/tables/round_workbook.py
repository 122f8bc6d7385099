"""A round as an Excel workbook: the lines, a drop-down for each, and the guideline."""

import math
from collections import defaultdict
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from sense_tagger.tables.table import DROP_DOWN
from sense_tagger.tables.xlsx import text_cell

_WIDTHS = {"id": 6, "passage": 95, "target": 12, "pre_label": 24, DROP_DOWN: 24, "remark": 30}
_GUIDELINE_WIDTHS = (10, 34, 70, 60)
_CHOICES_SHEET = "choices"
_POINTS_A_LINE, _TALLEST_ROW = 15, 400


class Passage(NamedTuple):
    left: str
    target: str
    right: str

    def __str__(self) -> str:
        return "".join(self)


def _font(**style: Any) -> Any:
    from openpyxl.styles import Font

    return Font("Calibri", 11, **style)


def _cell(sheet: Any, value: object, style: dict[str, Any]) -> Any:
    from openpyxl.cell import WriteOnlyCell
    from openpyxl.cell.rich_text import CellRichText, TextBlock
    from openpyxl.cell.text import InlineFont

    cell: Any
    if isinstance(value, Passage):
        texts: list[Any] = [text_cell(sheet, part) for part in value]
        left, target, right = (text.value for text in texts)
        marked = TextBlock(InlineFont("Calibri", sz=11, b=True, u="single", color="B34700"), target)
        # Excel calls a workbook damaged if a run of its text is blank.
        runs = [run for run in (left, marked, right) if str(run).strip()]
        cell = WriteOnlyCell(sheet, CellRichText(runs))
    else:
        cell = text_cell(sheet, value) if isinstance(value, str) else WriteOnlyCell(sheet, value)
    for name, setting in style.items():
        setattr(cell, name, setting)
    return cell


def _fill(
    sheet: Any,
    rows: Iterable[Sequence[object]],
    widths: Sequence[int],
    styles: Sequence[dict[str, Any]],
) -> None:
    """The first row is the heading. Not every program fits a row's height to its wrapped text."""
    from openpyxl.styles import Border, Side
    from openpyxl.utils import get_column_letter

    sheet.freeze_panes, rule = "A2", {"border": Border(bottom=Side("thin", color="D0D0D0"))}
    for place, width in enumerate(widths, 1):
        sheet.column_dimensions[get_column_letter(place)].width = width
    for number, row in enumerate(rows, 1):
        own = [{"font": _font(bold=True)}] * len(widths) if number == 1 else styles
        lines = (
            sum(math.ceil(len(part) / width) for part in str(value).splitlines())
            for value, width, style in zip(row, widths, own, strict=False)
            if value and "alignment" in style and style["alignment"].wrap_text
        )
        height = 6 + _POINTS_A_LINE * max(lines, default=1)
        sheet.row_dimensions[number].height = min(height, _TALLEST_ROW)
        sheet.append([_cell(sheet, x, style | rule) for x, style in zip(row, own, strict=False)])


def _add_drop_downs(book: Any, sheet: Any, letter: str, choices: Sequence[Sequence[str]]) -> None:
    """A list written into the rule itself may have 255 characters, and no commas."""
    from openpyxl.worksheet.datavalidation import DataValidation

    listing = book.create_sheet(_CHOICES_SHEET)
    listing.sheet_state = "hidden"
    runs: dict[tuple[str, ...], list[list[int]]] = defaultdict(list)
    for number, own in enumerate(map(tuple, choices), 2):
        if runs[own] and runs[own][-1][1] == number - 1:
            runs[own][-1][1] = number
        else:
            runs[own].append([number, number])
    listed = 0
    for own, spans in runs.items():
        for choice in own:
            listing.append([text_cell(listing, choice)])
        source = f"{_CHOICES_SHEET}!$A${listed + 1}:$A${(listed := listed + len(own))}"
        cells = " ".join(f"{letter}{first}:{letter}{last}" for first, last in spans)
        # Other answers may be typed, as sorting moves the rows and not their drop-downs.
        rule = DataValidation(type="list", formula1=source, allow_blank=True, sqref=cells)
        sheet.data_validations.append(rule)


def write_round_workbook(
    path: Path,
    header: Sequence[str],
    rows: Iterable[Sequence[object]],
    choices: Sequence[Sequence[str]],
    guideline: Iterable[Sequence[str]],
) -> None:
    """`choices` has those of each row. The first row of `guideline` is its heading."""
    from openpyxl import Workbook
    from openpyxl.styles import Alignment, PatternFill
    from openpyxl.utils import get_column_letter

    wrapped = {"alignment": Alignment(vertical="center", wrap_text=True)}
    styles: dict[str, dict[str, Any]] = {
        **dict.fromkeys(("passage", "pre_label", "remark"), wrapped),
        "target": wrapped | {"font": _font(bold=True, color="B34700")},
        DROP_DOWN: wrapped | {"fill": PatternFill("solid", fgColor="E2EFDA")},
    }
    quiet = {"alignment": Alignment("left", "center"), "font": _font(color="808080")}
    book = Workbook(write_only=True)
    sheet, guide = book.create_sheet("lines"), book.create_sheet("guideline")
    widths = [_WIDTHS.get(column, 12) for column in header]
    _fill(sheet, [header, *rows], widths, [styles.get(column, quiet) for column in header])
    _fill(guide, guideline, _GUIDELINE_WIDTHS, [wrapped] * len(_GUIDELINE_WIDTHS))
    _add_drop_downs(book, sheet, get_column_letter(header.index(DROP_DOWN) + 1), choices)
    book.save(path)
