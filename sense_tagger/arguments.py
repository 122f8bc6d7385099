"""The forms in which users give things: one or several, and NAME=VALUE."""

from collections.abc import Iterable
from pathlib import Path
from typing import TypeVar

from sense_tagger.errors import SenseTaggerError

Name = TypeVar("Name", bound=str | Path)


def as_list(given: Name | Iterable[Name] | None) -> list[Name]:
    """A lone name stands for a list of one, and not for its letters."""
    if isinstance(given, str | Path):
        return [given]  # type: ignore[list-item]
    return list(given or ())


def split_pair(text: str, example: str) -> tuple[str, str]:
    name, _, value = map(str.strip, text.partition("="))
    if not (name and value):
        raise SenseTaggerError(f"{text[:60]!r} is not NAME=VALUE; write it as in {example}.")
    return name, value
