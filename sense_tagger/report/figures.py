"""Figures as text, the same on the console and on a page. `--help` loads this, so no NumPy."""

import re
from collections.abc import Sequence
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from sense_tagger.learning.scores import Accuracy
    from sense_tagger.statistics.intervals import Interval
    from sense_tagger.statistics.shares.records import Share

NO_FIGURE = "–"
PICTURE_SUFFIXES = (".svg", ".pdf", ".png")


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def listed(names: Sequence[str], joined_by: str = "and") -> str:
    return f" {joined_by} ".join(filter(None, [", ".join(names[:-1]), *names[-1:]]))


def group_text(name: str) -> str:
    """A coder's "yes", "L" or "1" would be misread in a sentence."""
    return name if len(name) > 3 and name[0].isalpha() else f"'{name}'"


def curly(text: str) -> str:
    """With the single quotes of print."""
    return re.sub(r"(?<!\S)'", "‘", text).replace("'", "’")


def percent(share: float | None, digits: int = 1) -> str:
    return NO_FIGURE if share is None else f"{share:.{digits}%}"


def _limited(
    value: float, low: float | None, high: float | None, form: str, scale: int, unit: str
) -> str:
    text = f"{scale * value:{form}}{unit}"
    if low is None or high is None:
        return text
    return f"{text} ({scale * low:{form}} to {scale * high:{form}})"


def with_limits(
    found: "Interval | None", form: str = ".1f", scale: int = 100, unit: str = "%"
) -> str:
    """A share by default, with its interval where it has one."""
    return _limited(found.value, found.low, found.high, form, scale, unit) if found else NO_FIGURE


def accuracy_text(found: "Accuracy | None") -> str:
    return _limited(found.accuracy, found.low, found.high, ".1f", 100, "%") if found else NO_FIGURE


def share_text(found: "Share | None") -> str:
    if found and not found.share and found.coarse_labels:
        return "needs finer labels"
    return with_limits(found.share if found else None)


def rate_text(found: "Share") -> str:
    """Per million words."""
    return with_limits(found.per_million, ",.0f", 1, "")


def points_text(difference: "Interval | None") -> str:
    return with_limits(difference, "+z.1f", unit="")
