"""Freeze a finding: a JSON file with no corpus text, from which the same figures follow."""

import json
from collections.abc import Sequence
from dataclasses import asdict, replace
from importlib.metadata import version
from pathlib import Path
from typing import Any

from sense_tagger.errors import SenseTaggerError, check_format
from sense_tagger.files import written_whole
from sense_tagger.statistics.shares.parts import Query
from sense_tagger.statistics.shares.sheet import Answer, Row, Sheet, SheetDocument, Standing
from sense_tagger.tables.table import column_key
from sense_tagger.words import Word
from sense_tagger.workspace.store import now

FORMAT = 1
SUFFIX = ".json"
_KIND = "sense-tagger snapshot"
_ALWAYS_KEPT = {"title", "author", "year", "genre"}

Evidence = Sequence[tuple[Word, Sequence[Sheet]]]


def _pack(sheet: Sheet, fields: set[str]) -> dict[str, Any]:
    """Other metadata and cells stay behind, as they may quote the corpus."""

    def kept(values: Any) -> dict[str, str]:
        return {name: value for name, value in values.items() if column_key(name) in fields}

    return vars(sheet) | {
        "documents": {key: (kept(meta), words) for key, (meta, words) in sheet.documents.items()},
        "cells": {line: own for line, cells in sheet.cells.items() if (own := kept(cells))},
    }


def write_snapshot(path: Path, evidence: Evidence, query: Query) -> None:
    frozen = {
        "kind": _KIND,
        "format": FORMAT,
        "time": now(),
        "versions": {name: version(name) for name in ("sense-tagger", "numpy", "scipy")},
        "query": asdict(query),
        "columns": Row._fields,
        "words": [
            {
                # A user's examples are often lines of her corpus.
                "word": replace(
                    word, senses=tuple(replace(sense, examples=()) for sense in word.senses)
                ).to_dict(),
                "guideline_version": word.guideline_version,
                "corpora": [_pack(sheet, query.fields | _ALWAYS_KEPT) for sheet in sheets],
            }
            for word, sheets in evidence
        ],
    }
    with written_whole(path) as draft:
        draft.write_text(json.dumps(frozen), encoding="utf-8")


def _unpack(word: Word, saved: dict[str, Any]) -> Sheet:
    documents = {key: SheetDocument(*each) for key, each in saved["documents"].items()}

    def answer(senses: list[str], *rest: Any) -> Answer:
        return Answer(tuple(word.current_name[sense] for sense in senses), *rest)

    rows = [
        Row(line, doc, Standing(standing), answer(*predicted), label and answer(*label), *rest)
        for line, doc, standing, predicted, label, *rest in saved["rows"]
    ]
    if unknown := {row.doc for row in rows} - documents.keys():
        raise KeyError(unknown.pop())
    return replace(Sheet(**saved), rows=rows, documents=documents)


def read_snapshot(path: Path) -> tuple[Evidence, Query]:
    """The evidence, and what was asked of it when it was frozen."""
    try:
        frozen = json.loads(path.read_text(encoding="utf-8"))
        if frozen["kind"] != _KIND:
            raise KeyError("kind")
        check_format(frozen["format"], FORMAT, f"The snapshot {path}")
        evidence = []
        for each in frozen["words"]:
            word = Word.from_dict(each["word"])
            evidence.append((word, [_unpack(word, sheet) for sheet in each["corpora"]]))
        return evidence, Query(**frozen["query"])
    except SenseTaggerError:
        raise
    except (ValueError, KeyError, TypeError, AttributeError) as error:
        raise SenseTaggerError(
            f"{path} is damaged or is no snapshot ({error}); make one with: sense-tagger estimate "
            "CORPUS --snapshot FILE.json"
        ) from error
