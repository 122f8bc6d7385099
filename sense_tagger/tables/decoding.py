"""Turn a file's bytes into text, or say why that cannot be done."""

import logging
import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

from sense_tagger.errors import SenseTaggerError
from sense_tagger.files import file_in_use, held_elsewhere
from sense_tagger.tables import limits

_WINDOWS = "windows-1252"
_ROW = re.compile(r"[^\r\n]*+(?:\r\n?|\n)|[^\r\n]++")

# The library would warn of every empty file that it could not decode it.
logging.getLogger("bs4.dammit").setLevel(logging.ERROR)


class Decoded(NamedTuple):
    # With its newlines as they are, and without a byte order mark.
    text: str
    encoding: str


def decoded(
    data: bytes, name: object, encoding: str | None = None, declared: str | None = None
) -> Decoded:
    """Without `encoding`: by its byte order mark, else as UTF-8, `declared` or Windows-1252."""
    from bs4 import UnicodeDammit

    try:
        if encoding:
            text = data.decode(encoding)
        else:
            # Statistical detectors take short files, and files with few accents, for other scripts.
            found = UnicodeDammit(data, user_encodings=["utf-8", declared or _WINDOWS, _WINDOWS])
            text, encoding = found.unicode_markup or "", found.original_encoding or "utf-8"
    except LookupError:
        raise SenseTaggerError(
            f"There is no encoding '{encoding}' to read {name} with; give one such as "
            "--encoding utf-8, utf-16 or cp1252."
        ) from None
    except UnicodeError:
        raise SenseTaggerError(
            f"{name} is not {encoding} text; leave out --encoding, or give the file's own."
        ) from None
    if text.count("\0", 0, 200) > len(text[:200]) // 4:
        raise SenseTaggerError(
            f"{name} is full of NUL characters when read as {encoding}; if it is text, save it as "
            "UTF-8, or give its encoding, such as --encoding utf-16."
        )
    return Decoded(text.removeprefix("\ufeff"), encoding)


def decode(data: bytes, name: object, encoding: str | None = None) -> str:
    return decoded(data, name, encoding).text


def with_one_newline(text: str) -> str:
    """Whichever system's line ends it had."""
    return text.replace("\r\n", "\n").replace("\r", "\n")


def rows_of(text: str, name: object) -> Iterator[str]:
    """The lines of a file, with their ends. Unlike `splitlines`, U+2028 ends none."""
    for number, row in enumerate(_ROW.finditer(text), 1):
        if (length := row.end() - row.start()) > limits.CELL_CHARACTERS:
            limits.check_size(f"Line {number} of {name}", length, limits.CELL_CHARACTERS)
        yield row[0]


@contextmanager
def unreadable_as(kind: str, name: object) -> Iterator[None]:
    """Name the file when a library fails on it, which they do with errors of every class."""
    try:
        yield
    except SenseTaggerError:
        raise
    except Exception as error:
        if held := file_in_use(error):
            raise held_elsewhere(held) from error
        cause = " ".join(str(error).split())[:200] or type(error).__name__
        raise SenseTaggerError(
            f"{name} cannot be read as {kind} ({cause}); mend it, save it again, or move it away."
        ) from error
