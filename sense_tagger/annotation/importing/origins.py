"""Whose labels a table holds: people's, a language model's, or only our own predictions."""

import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from sense_tagger.annotation.importing.decisions import LABEL_FIELDS
from sense_tagger.corpus.columns import Layout, told_fields
from sense_tagger.corpus.rows import TableRow
from sense_tagger.errors import SenseTaggerError
from sense_tagger.lines import HUMAN, MODEL, MODEL_LABELLED
from sense_tagger.tables.table import DROP_DOWN, column_key

_LANGUAGE_MODEL = re.compile(
    r"(?<![a-z])(llm|(chat)?gpt|gemini|gemma\W?\d|llama|mistral|qwen|deepseek|"
    r"claude\W?(\d|opus|sonnet|haiku))(?![a-z]{2})",
    re.I,
)
_OF_ANOTHER_ANSWER = (*LABEL_FIELDS, "source", "probability", "annotator")


def with_named_answers(layout: Layout, columns: str | None, origin: str | None) -> Layout:
    """A column that she names stands alone, if those beside it hold `tag`'s or people's answers."""
    told = told_fields(columns)
    named = {column_key(layout.columns[field]) for field in LABEL_FIELDS if field in told}
    if {"source", "probability"} <= layout.columns.keys():
        stands_alone = named and named.isdisjoint(map(column_key, LABEL_FIELDS))
    else:
        stands_alone = named and origin == MODEL_LABELLED
    if not stands_alone:
        return layout
    kept = (x for x in layout.columns if x in told or x not in _OF_ANOTHER_ANSWER)
    return replace(layout, columns={field: layout.columns[field] for field in kept})


def check_are_peoples(
    rows: Sequence[TableRow], layout: Layout, file: Path, annotator: str | None
) -> None:
    """For an import that names no origin. A label that is stored as a person's stays one."""
    known = (HUMAN, MODEL, MODEL_LABELLED)
    unsaid = [x for x in rows if x["source"].lower() not in known and DROP_DOWN not in x.fields]
    headers = (layout.columns.get(field, "") for field in LABEL_FIELDS)
    names = {annotator or file.name, *headers, *(row["annotator"] for row in unsaid)}
    if unsaid and (found := sorted(filter(_LANGUAGE_MODEL.search, names))):
        raise SenseTaggerError(
            f"'{found[0]}' sounds like a language model, whose labels must not pass for people's; "
            f"say which they are with --origin {MODEL_LABELLED} or --origin {HUMAN}."
        )
