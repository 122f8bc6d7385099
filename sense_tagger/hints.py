"""Commands that we suggest, written so that they can be pasted into this system's shell."""

import os
import re
import shlex
from collections.abc import Sequence


def _for_windows(word: str) -> str:
    """cmd.exe knows no single quotes. Both it and PowerShell take double ones."""
    if re.fullmatch(r"[\w./:\\=+-]+", word):
        return word
    # Backslashes count as escapes only before a quote.
    return '"' + re.sub(r'(\\*)("|\Z)', r"\1\1\2\2", word) + '"'


def quoted(word: str) -> str:
    return _for_windows(word) if os.name == "nt" else shlex.quote(word)


def command_line(*arguments: str) -> str:
    return " ".join(["sense-tagger", *map(quoted, arguments)])


def aim_options(by: str | None, where: Sequence[str], margin: float) -> list[str]:
    options = ["--margin", f"{margin:g}", *(["--by", by] if by else [])]
    return options + [text for condition in where for text in ("--where", condition)]
