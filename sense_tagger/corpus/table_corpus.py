"""A concordance, spreadsheet or JSONL file as a corpus."""

import json
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

from sense_tagger.corpus.columns import Layout, NoTextColumn, find_layout, header_names
from sense_tagger.corpus.labelling_tools import is_tool_table
from sense_tagger.corpus.metadata import standard_meta
from sense_tagger.corpus.rows import read_rows
from sense_tagger.corpus.source_file import Reading, Source
from sense_tagger.errors import SenseTaggerError
from sense_tagger.lines import Document
from sense_tagger.progress import log
from sense_tagger.tables.table import Table, parse_table

_PROBLEMS_SHOWN = 5
_FEWEST_BARE_ROWS = 3


def is_concordance(head: str) -> bool:
    """Whether a .txt file is a table. Verse and transcripts have tabs too, and prose has commas."""
    rows = [row for row in head.split("\n") if row.strip()]
    tabbed = "\t" in head and 2 * sum("\t" in row.strip() for row in rows) > len(rows[30:])
    if not tabbed and 2 * sum("," in row or ";" in row for row in rows) <= len(rows[30:]):
        return False
    with suppress(SenseTaggerError):
        sample = "\n".join(rows if len(rows) < 20 else rows[:-1]).encode()
        table = parse_table(sample, ".txt", header=header_names(None))
        layout = find_layout(table)
        cells = [row.cells for row in layout.table.rows]
        regular = sum(sum(map(bool, row)) >= min(3, len(row)) > 1 for row in cells)
        enough = regular >= max(0.9 * len(cells), len(rows) - 30, len(rows) / 4)
        return layout.has_text and enough and (tabbed or _is_no_prose(table, layout))
    return False


def _is_no_prose(table: Table, layout: Layout) -> bool:
    """A header names its columns, or its rows are all as wide and not punctuated like sentences."""
    if table.header:
        return len(layout.columns) >= max(2, len(table.header) / 4)
    rows = [row.cells for row in layout.table.rows]
    unspaced = sum(not all(cell.startswith(" ") for cell in row[1:]) for row in rows)
    return unspaced >= max(_FEWEST_BARE_ROWS, 0.9 * len(rows)) and all(row[-1] for row in rows)


def read_table_corpus(source: Source, reading: Reading) -> Iterator[Document]:
    names = header_names(reading.columns)
    table = parse_table(source.read_bytes(), source.table_name, reading.encoding, names)
    if not table.rows:
        return
    try:
        layout = find_layout(table, reading.columns)
        layout.require_text()
    except NoTextColumn:
        if source.alone:
            raise
        log.info("Left out %s, which has no column of text; --columns would name one.", source.key)
        return
    if not source.alone and {"id", "corpus", "target", "source"} <= set(table.columns):
        log.info("Left out %s, which sense-tagger wrote.", source.key)
        return
    yield from _documents(layout, source)


def _documents(layout: Layout, source: Source) -> Iterator[Document]:
    whole_texts = source.suffix == ".jsonl" and not is_tool_table(layout.table)
    problems = []
    for row in read_rows(layout):
        document = row.document
        if row.problem:
            problems.append(f"row {row.number} ({row.problem})")
        elif whole_texts and document.targets is None:
            meta = _nested_meta(document.cells.get("meta", "")) | dict(document.meta)
            document = replace(document, meta=meta, excerpt=False)
        if document.text.strip() or row.problem:
            yield document
    if problems:
        shown = ", ".join(problems[:_PROBLEMS_SHOWN])
        more = len(problems) - _PROBLEMS_SHOWN
        rest = f" and {more:,} more rows" if more > 0 else ""
        log.info("In %s no target can be told for %s%s.", source.key, shown, rest)


def _nested_meta(cell: str) -> dict[str, str]:
    with suppress(ValueError, RecursionError):
        if isinstance(meta := json.loads(cell), dict):
            return standard_meta({k: str(v) for k, v in meta.items() if isinstance(v, str | int)})
    return {}
