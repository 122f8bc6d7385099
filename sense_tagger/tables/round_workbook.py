"""A round as an Excel workbook: the lines, a drop-down for each, and the guideline."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

from sense_tagger.tables.table import DROP_DOWN
from sense_tagger.tables.xlsx import text_cell

_WIDTHS = {"id": 6, "left": 58, "target": 13, "right": 52, "pre_label": 24, DROP_DOWN: 24}
_GUIDELINE_WIDTHS = (14, 28, 70, 70)
_CHOICES_SHEET = "choices"


def _styled(sheet: Any, value: object, **style: Any) -> Any:
    from openpyxl.cell import WriteOnlyCell

    cell: Any = text_cell(sheet, value) if isinstance(value, str) else WriteOnlyCell(sheet, value)
    for name, setting in style.items():
        setattr(cell, name, setting)
    return cell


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
    from openpyxl.styles import Alignment, Font, PatternFill
    from openpyxl.utils import get_column_letter

    bold, grey = Font(bold=True), Font(color="808080")
    styles: dict[str, dict[str, Any]] = {
        "left": {"alignment": Alignment("right", "center", wrap_text=True)},
        "target": {
            "alignment": Alignment("center", "center", wrap_text=True),
            "font": Font(bold=True, color="9C3D00"),
            "fill": PatternFill("solid", fgColor="FFF2CC"),
        },
        "right": {"alignment": Alignment("left", "center", wrap_text=True)},
        "pre_label": {"alignment": Alignment("left", "center", wrap_text=True)},
        "remark": {"alignment": Alignment("left", "center", wrap_text=True)},
        DROP_DOWN: {
            "alignment": Alignment("left", "center"),
            "fill": PatternFill("solid", fgColor="E2EFDA"),
        },
    }
    plain = {"alignment": Alignment("left", "center"), "font": grey}
    book = Workbook(write_only=True)
    sheet, guide = book.create_sheet("lines"), book.create_sheet("guideline")
    sheet.freeze_panes = "A2"
    for page, widths in ((sheet, [_WIDTHS.get(c, 14) for c in header]), (guide, _GUIDELINE_WIDTHS)):
        for place, width in enumerate(widths, 1):
            page.column_dimensions[get_column_letter(place)].width = width
    sheet.append([_styled(sheet, column, font=bold) for column in header])
    for row in rows:
        cells = zip(row, header, strict=True)
        sheet.append([_styled(sheet, cell, **styles.get(column, plain)) for cell, column in cells])
    wrapped = Alignment(vertical="top", wrap_text=True)
    for number, row in enumerate(guideline):
        style = {"alignment": wrapped} | ({} if number else {"font": bold})
        guide.append([_styled(guide, cell, **style) for cell in row])
    _add_drop_downs(book, sheet, get_column_letter(header.index(DROP_DOWN) + 1), choices)
    book.save(path)
