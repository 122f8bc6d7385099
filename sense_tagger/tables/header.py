"""Find a table's header among its first rows."""

import re
from collections.abc import Collection, Sequence

Cells = Sequence[str]

# A header is sought in so many rows, and a layout is told from so many.
TOP_ROWS, SAMPLE_ROWS = 30, 200
_NUMBER = re.compile(r"\s*-?\d+([.,]\d+)?\s*")
_NAME = re.compile(r"[^\W\d][\w.-]*(?: [\w.-]+)?")


def column_key(name: str) -> str:
    """Equal for "Left context", "left_context" and "LEFT-CONTEXT"."""
    return re.sub(r"[\W_]+", "", name).casefold()


def below_titles(rows: Sequence[Cells]) -> int:
    """The place of the table's first row. A title has fewer cells than the rows below it."""
    filled = [sum(bool(cell.strip()) for cell in row) for row in rows[:TOP_ROWS]]
    return next((place for place, cells in enumerate(filled) if 2 * cells > max(filled)), 0)


def named_row(rows: Sequence[Cells], names: Collection[str]) -> int | None:
    """The place of the row that has most of these column names."""
    keys = set(map(column_key, names))
    named = [{column_key(cell[:80]) for cell in row} & keys for row in rows[:TOP_ROWS]]
    place = named.index(best := max(named, key=len))
    if len(best) != 1:
        return place if best else None
    # One name alone may be a cell of data, such as the hit "time" between its contexts.
    sentences = sum(len(cell.split()) > 3 for cell in rows[place])
    recurs = 2 * named.count(best) > len(named) + 2
    return place if place <= below_titles(rows) and sentences < 2 and not recurs else None


def names_numbers(rows: Sequence[Cells]) -> bool:
    """Whether the first row has a word above a column of numbers."""
    return len(rows) > 1 and any(
        column_key(top) and not _NUMBER.fullmatch(top) and all(map(_NUMBER.fullmatch, below))
        for top, *below in zip(*rows, strict=True)
    )


def names_sentences(rows: Sequence[Cells]) -> bool:
    """Whether the first row has only names, none of which recurs, above rows with sentences."""
    names = [cell.strip() for cell in rows[0]]
    below = {cell.strip() for row in rows[1:SAMPLE_ROWS] for cell in row}
    return (
        all(map(_NAME.fullmatch, names))
        and len(set(names) - below) == len(names)
        and any(len(cell.split()) > 2 for cell in below)
    )
