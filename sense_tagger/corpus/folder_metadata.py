"""The metadata.csv of a folder, with a row for each document."""

import unicodedata
from functools import lru_cache
from pathlib import PurePosixPath

from sense_tagger.corpus.columns import find_layout, header_names
from sense_tagger.corpus.metadata import standard_meta
from sense_tagger.corpus.source_file import Reading, Source
from sense_tagger.errors import SenseTaggerError
from sense_tagger.lines import Document
from sense_tagger.tables.table import parse_table


def described(document: Document, source: Source, reading: Reading) -> dict[str, str]:
    """The row that names the document by its key, its path or its file's name."""
    if source.metadata is None:
        return {}
    rows, path = _rows(source.metadata, reading.encoding), PurePosixPath(source.name)
    names = (document.key, source.name, str(path.with_suffix("")), path.name, path.stem)
    return next((rows[name] for name in names if name in rows), {})


@lru_cache(maxsize=1)
def _rows(file: Source, encoding: str | None) -> dict[str, dict[str, str]]:
    table = parse_table(file.read_bytes(), file.table_name, encoding, header_names(None))
    columns = find_layout(table).columns
    if not table.header or not (column := columns.get("doc") or columns.get("id")):
        raise SenseTaggerError(
            f"{file} has no column 'doc'; add one with each document's file name."
        )
    return {
        unicodedata.normalize("NFC", cells.pop(column).strip().replace("\\", "/")): standard_meta(
            {name: cell for name, cell in cells.items() if cell != "NA"}
        )
        for _, cells in table.records()
    }
