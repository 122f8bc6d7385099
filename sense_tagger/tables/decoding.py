"""Turn a file's bytes into text, or say why that cannot be done."""

import re
from collections.abc import Iterator
from contextlib import contextmanager

from sense_tagger.errors import SenseTaggerError
from sense_tagger.tables import limits

_ROW = re.compile(r"[^\r\n]*+(?:\r\n?|\n)|[^\r\n]++")


def decode(data: bytes, name: object, encoding: str | None = None) -> str:
    """The text with its newlines as they are, and without a byte order mark."""
    try:
        text = data.decode(encoding or "utf-8")
    except LookupError:
        raise SenseTaggerError(
            f"There is no encoding '{encoding}' to read {name} with; give one such as "
            "--encoding utf-8, utf-16 or cp1252."
        ) from None
    except UnicodeError:
        wide = b"\0" in data[:200]
        raise _not_text(name, encoding, "utf-16" if wide else "cp1252") from None
    # UTF-16 passes for most other encodings, with a NUL beside each Latin letter.
    if text.count("\0", 0, 200) > len(text[:200]) // 4:
        raise _not_text(name, encoding, "utf-16")
    return text.removeprefix("\ufeff")


def rows_of(text: str, name: object) -> Iterator[str]:
    """The lines of a file, with their ends. Unlike `splitlines`, U+2028 ends none."""
    for number, row in enumerate(_ROW.finditer(text), 1):
        if (length := row.end() - row.start()) > limits.CELL_CHARACTERS:
            limits.check_size(f"Line {number} of {name}", length, limits.CELL_CHARACTERS)
        yield row[0]


def _not_text(name: object, encoding: str | None, likely: str) -> SenseTaggerError:
    return SenseTaggerError(
        f"{name} is not {encoding or 'UTF-8'} text; save it as UTF-8, or give its encoding to "
        f"'corpus add' or 'labels import', such as --encoding {likely}."
    )


@contextmanager
def unreadable_as(kind: str, name: object) -> Iterator[None]:
    """Name the file when a library fails on it, which they do with errors of every class."""
    try:
        yield
    except SenseTaggerError:
        raise
    except Exception as error:
        cause = " ".join(str(error).split())[:200] or type(error).__name__
        raise SenseTaggerError(
            f"{name} cannot be read as {kind} ({cause}); mend it, save it again, or move it away."
        ) from error
