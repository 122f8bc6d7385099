"""How large an input may be. docs/formats.md states the same figures."""

from zipfile import ZipFile

from sense_tagger.errors import SenseTaggerError

MB = 1_000_000
# Of one file, once unpacked. A corpus may have any number of files.
FILE_BYTES = 500 * MB
# An xlsx or docx file's parts, together.
OFFICE_BYTES = 300 * MB
ARCHIVE_BYTES = 50_000 * MB
ARCHIVE_MEMBERS = 500_000
# Of a cell, and of a line in a CSV, TSV or JSONL file.
CELL_CHARACTERS = 20_000_000
TABLE_COLUMNS = 2_000
TABLE_ROWS = 2_000_000
TABLE_CELLS = 50_000_000


def check_size(name: object, size: int, limit: int | None = None) -> None:
    limit = limit or FILE_BYTES
    if size > limit:
        raise SenseTaggerError(
            f"{name} holds more than the limit of {limit // MB:,} MB; split it into smaller files."
        )


def check_table(name: object, rows: int, columns: int) -> None:
    if rows > TABLE_ROWS or columns > TABLE_COLUMNS or rows * columns > TABLE_CELLS:
        raise SenseTaggerError(
            f"{name} is past the limit of {TABLE_ROWS:,} rows, {TABLE_COLUMNS:,} columns or "
            f"{TABLE_CELLS:,} cells; split it into smaller files."
        )


def check_unpacked_size(name: object, archive: ZipFile, limit: int) -> None:
    # Python unpacks no more of a member than its entry declares, so the entries can be trusted.
    check_size(name, sum(member.file_size for member in archive.infolist()), limit)
