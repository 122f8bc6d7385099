"""Periods of years, and the values of `by` that ask for them."""

import re
from dataclasses import dataclass

from sense_tagger.errors import SenseTaggerError
from sense_tagger.tables.table import column_key

YEARS_IN = {"year": 1, "decade": 10, "century": 100}
_LONGEST = 1000


def year_text(year: int) -> str:
    return f"{-year} BC" if year < 0 else str(year)


@dataclass(frozen=True, order=True)
class Period:
    first: int
    last: int

    @classmethod
    def around(cls, year: int, length: int) -> "Period":
        """Periods begin at multiples of their length, so that two corpora have the same ones."""
        first = year // length * length
        return cls(first, first + length - 1)

    @property
    def years(self) -> int:
        return self.last - self.first + 1

    def __contains__(self, other: "Period") -> bool:
        return self.first <= other.first <= other.last <= self.last

    def __str__(self) -> str:
        if self.first == self.last:
            return year_text(self.first)
        return f"{abs(self.first)}-{year_text(self.last)}"


def field_and_length(name: str) -> tuple[str, int | None]:
    """The field that `name` reads, and how many years make a period of it, if it is a date."""
    field, colon, length = (each.strip() for each in name.rpartition(":"))
    # A column may have a colon in its name, as "dc:date" has.
    if not colon or not (re.fullmatch(r"[\d.+-]+", length) or column_key(field) in YEARS_IN):
        return name, YEARS_IN.get(column_key(name))
    if not (field and re.fullmatch(r"[0-9]{1,4}", length) and 1 <= int(length) <= _LONGEST):
        raise SenseTaggerError(
            f"'{name}' names no periods; give a field and from 1 to {_LONGEST:,} years, as in "
            "--by year:50."
        )
    return field, int(length)


def one_part(by: str) -> str:
    """What to call a part in a sentence."""
    length = field_and_length(by)[1]
    return f"period of {length} years" if length and column_key(by) not in YEARS_IN else by
