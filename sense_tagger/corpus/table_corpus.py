"""A concordance, spreadsheet or JSONL file as a corpus."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

from sense_tagger.corpus.columns import Layout, NoTextColumn, find_layout, header_names
from sense_tagger.corpus.labelling_tools import is_tool_table
from sense_tagger.corpus.layouts import has_mark, most
from sense_tagger.corpus.metadata import standard_meta
from sense_tagger.corpus.rows import read_rows
from sense_tagger.corpus.source_file import Reading, Source
from sense_tagger.errors import SenseTaggerError
from sense_tagger.lines import Document
from sense_tagger.progress import log
from sense_tagger.tables.decoding import rows_of
from sense_tagger.tables.header import SAMPLE_ROWS, TOP_ROWS, column_key
from sense_tagger.tables.table import Row, Table, parse_delimited, parse_table

_PROBLEMS_SHOWN = 5
_FEWEST_BARE_ROWS, _LONGEST_NAME = 3, 4
_KNOWN_NAMES = frozenset(map(column_key, header_names(None)))
# Prose has a space after its commas.
_DELIMITER = re.compile(r'\t(?<=.\t)|[,;](?![ "”’]|$)|[,;]"\w|" "|\|')
_ANY_DELIMITER = re.compile(r"[\t,;]")


def _top_rows(head: str) -> list[str]:
    rows = [row for row in head.split("\n", SAMPLE_ROWS)[:SAMPLE_ROWS] if row.strip()]
    # The head of a long file ends within a row.
    return rows if head.endswith("\n") or len(head) < 10_000 else rows[:-1]


def is_concordance(head: str) -> bool:
    """Whether a .txt file is a table: by its header, or by a known shape that all rows have."""
    rows = _top_rows(head)
    delimited = most(rows[TOP_ROWS:] or rows[-1:], _DELIMITER.search)
    if not delimited and not any(map(_may_be_header, rows[:TOP_ROWS])):
        return False
    with suppress(SenseTaggerError):
        table = parse_delimited("\n".join(rows), ".txt", header_names(None))
        layout = find_layout(table)
        body = layout.table.rows
        if not layout.has_text or not most(body, lambda row: sum(map(bool, row.cells)) > 1):
            return False
        if table.header:
            return len(layout.columns) > 1 or "\t" in rows[-1]
        return "\t" in rows[-1] or (
            len(body) >= _FEWEST_BARE_ROWS
            and all(row.cells[-1] for row in body)
            and all(map(_DELIMITER.search, rows[-len(body) :]))
        )
    return False


def _may_be_header(row: str) -> bool:
    """Whether it has two short cells with names that we know."""
    cells = _ANY_DELIMITER.split(row[:1_000])
    short = [cell for cell in cells if cell.count(" ") < _LONGEST_NAME]
    return len(short) > 1 and sum(column_key(cell) in _KNOWN_NAMES for cell in short) > 1


def is_marked_list(head: str) -> bool:
    """Whether each line of a .txt file is one hit, with a mark round it."""
    return ("<" in head or ".X-" in head) and "\t" not in head and most(_top_rows(head), has_mark)


def read_marked_list(source: Source, reading: Reading) -> Iterator[Document]:
    rows = list(enumerate(rows_of(source.read_text(reading.encoding), source), 1))
    first = next((place for place, (_, row) in enumerate(rows) if has_mark(row)), 0)
    lines = [Row(number, (row.strip(),)) for number, row in rows[first:] if row.strip()]
    table = Table(str(source), None, lines, "".join(row for _, row in rows[:first]))
    yield from table_documents(table, source, reading)


def read_table_corpus(source: Source, reading: Reading) -> Iterator[Document]:
    names = header_names(reading.columns)
    table = parse_table(source.read_bytes(), source.table_name, reading.encoding, names)
    yield from table_documents(table, source, reading)


def table_documents(
    table: Table, source: Source, reading: Reading, concordancer: bool = False
) -> Iterator[Document]:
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
    layout = replace(layout, concordancer=layout.concordancer or concordancer)
    yield from _documents(layout, source, reading)


def _documents(layout: Layout, source: Source, reading: Reading) -> Iterator[Document]:
    whole_texts = source.suffix == ".jsonl" and not is_tool_table(layout.table)
    problems = []
    for row in read_rows(layout, free=reading.free):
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
