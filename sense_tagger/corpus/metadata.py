"""A document's metadata, under the same names whatever its format."""

import re
from collections.abc import Mapping

_LONGEST_VALUE = 300
_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
_OTHER_NAMES = {
    "author": ("creator", "authors"),
    "genre": ("type", "text_type"),
    "year": ("date", "datecreated", "published"),
}


def without_controls(text: str) -> str:
    """With a space for each character that a terminal or LaTeX would take as a command."""
    return _CONTROL.sub(" ", text)


def printable(text: str) -> str:
    return " ".join(without_controls(text).split())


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
    if year := re.search(r"(?<!\d)[12]\d{3}(?!\d)", meta.get("year", "")):
        meta["year"] = year[0]
    return meta
