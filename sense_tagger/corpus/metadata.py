"""A document's metadata, under the same names whatever its format."""

import re
from collections.abc import Mapping

_LONGEST_VALUE = 300
_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
DATE_FIELDS = ("year", "date", "datecreated", "published")
_OTHER_NAMES = {
    "author": ("creator", "authors"),
    "genre": ("type", "text_type"),
    "year": DATE_FIELDS[1:],
}
_BEFORE_CHRIST = re.compile(r"(?<!\d)([1-9]\d{0,3})(?:\s?[-–]\s?\d+)?\s?B\.?\s?C(?![a-df-z])", re.I)
# The first that fits gives the year.
_YEARS = (
    r"(?<!\d)([12]\d{3})(?!\d)",
    # 18510312
    r"(?<!\d)([12]\d{3})(?:0\d|1[0-2])[0-3]\d(?!\d)",
    # "c. 890" and "AD 731". In other company, three digits could be anything.
    r"(?i)^\W*(?:c|ca|circa|a\.?d)?\W*([1-9]\d\d)(?:\s?[-–]\s?\d{2,3})?\W*(?:a\.?d|c\.?e)?\W*$",
)


def without_controls(text: str) -> str:
    """With a space for each character that a terminal or LaTeX would take as a command."""
    return _CONTROL.sub(" ", text)


def printable(text: str) -> str:
    return " ".join(without_controls(text).split())


def year_of(date: str) -> int | None:
    """From a date as people write it; of a span, the first year. A year BC is negative.

    "12/3/51" and "the 19th century" give none, as either would be a guess.
    """
    if found := _BEFORE_CHRIST.search(date):
        return -int(found[1])
    return next((int(found[1]) for form in _YEARS if (found := re.search(form, date))), None)


def standard_meta(given: Mapping[str, str | None]) -> dict[str, str]:
    """Names in lower case, no blanks or essays, and title, author, year and genre if known."""
    meta = {
        printable(name).lower(): printable(value)
        for name, value in given.items()
        if value and len(value) <= _LONGEST_VALUE and printable(value)
    }
    for name, others in _OTHER_NAMES.items():
        if name not in meta and (other := next(filter(meta.__contains__, others), None)):
            meta[name] = meta[other]
    if (year := year_of(meta.get("year", ""))) and year > 0:
        meta["year"] = str(year)
    return meta
