"""Freeze a finding: a JSON file with no corpus text, from which the same figures follow."""

import json
from collections import Counter
from dataclasses import asdict, replace
from importlib.metadata import version
from pathlib import Path
from typing import Any

from sense_tagger.errors import SenseTaggerError, check_format
from sense_tagger.files import written_whole
from sense_tagger.lines import HUMAN, now
from sense_tagger.statistics.shares.evidence import (
    Answer,
    Coding,
    DocumentFacts,
    Evidence,
    LineFacts,
    Standing,
    WordEvidence,
)
from sense_tagger.statistics.shares.fields import DATED_BY
from sense_tagger.statistics.shares.parts import Query
from sense_tagger.tables.table import column_key
from sense_tagger.words import Word

FORMAT = 2
SUFFIX = ".json"
_KIND = "sense-tagger snapshot"
_ALWAYS_KEPT = {"title", "author", "genre", *DATED_BY}


def _pack(evidence: Evidence, fields: set[str]) -> dict[str, Any]:
    """Other metadata and cells stay behind, as they may quote the corpus."""

    def kept(values: Any) -> dict[str, str]:
        return {name: value for name, value in values.items() if column_key(name) in fields}

    return vars(evidence) | {
        "documents": {
            key: (kept(meta), words) for key, (meta, words) in evidence.documents.items()
        },
        "cells": {line: own for line, cells in evidence.cells.items() if (own := kept(cells))},
    }


def write_snapshot(path: Path, found: WordEvidence, query: Query) -> None:
    frozen = {
        "kind": _KIND,
        "format": FORMAT,
        "time": now(),
        "versions": {name: version(name) for name in ("sense-tagger", "numpy", "scipy")},
        "query": asdict(query),
        "columns": LineFacts._fields,
        "words": [
            {
                # A user's examples are often lines of her corpus.
                "word": replace(
                    word, senses=tuple(replace(sense, examples=()) for sense in word.senses)
                ).to_dict(),
                "guideline_version": word.guideline_version,
                "corpora": [_pack(evidence, query.fields | _ALWAYS_KEPT) for evidence in corpora],
            }
            for word, corpora in found
        ],
    }
    with written_whole(path) as draft:
        draft.write_text(json.dumps(frozen), encoding="utf-8")


def _rows_from_format_1(rows: list[list[Any]]) -> list[list[Any]]:
    """It had no chances, but cells whose blind lines were a simple random sample of them."""
    converted, cells = [], dict[float, int]()
    for line, doc, standing, predicted, label, origin, _, cell, in_note in rows:
        if by_model := bool(label) and origin != HUMAN:
            standing, predicted, label = Standing.UNLABELLED, label, None
        stratum = cells.setdefault(cell, len(cells))
        converted.append([line, doc, standing, predicted, label, stratum, 0.5, in_note, by_model])
    apart, reached = (Standing.COUNTED, Standing.OUTSIDE), (Standing.BLIND, Standing.SKIPPED)
    sizes = Counter(row[5] for row in converted if row[2] not in apart)
    drawn = Counter(row[5] for row in converted if row[2] in reached)
    for row in converted:
        row.insert(5, 0.0 if row[2] in apart else drawn[row[5]] / sizes[row[5]])
    return converted


def _unpack(word: Word, saved: dict[str, Any]) -> Evidence:
    documents = {key: DocumentFacts(*each) for key, each in saved["documents"].items()}

    def answer(senses: list[str], *rest: Any) -> Answer:
        return Answer(tuple(word.current_name[sense] for sense in senses), *rest)

    rows = [
        LineFacts(
            line, doc, Standing(standing), answer(*predicted), label and answer(*label), *rest
        )
        for line, doc, standing, predicted, label, *rest in saved["rows"]
    ]
    if unknown := {row.doc for row in rows} - documents.keys():
        raise KeyError(unknown.pop())
    codings = [
        Coding(name, {line: answer(*each) for line, each in answers.items()}, *rest)
        for name, answers, *rest in saved.get("codings", ())
    ]
    return replace(Evidence(**saved), rows=rows, documents=documents, codings=codings)


def read_snapshot(path: Path) -> tuple[WordEvidence, Query]:
    """The evidence, and what was asked of it when it was frozen."""
    try:
        frozen = json.loads(path.read_text(encoding="utf-8"))
        if frozen["kind"] != _KIND:
            raise KeyError("kind")
        check_format(frozen["format"], FORMAT, f"The snapshot {path}")
        found = []
        for each in frozen["words"]:
            word = Word.from_dict(each["word"])
            if frozen["format"] == 1:
                for saved in each["corpora"]:
                    saved["rows"] = _rows_from_format_1(saved["rows"])
            found.append((word, [_unpack(word, evidence) for evidence in each["corpora"]]))
        return found, Query(**frozen["query"])
    except SenseTaggerError:
        raise
    except (ValueError, KeyError, TypeError, AttributeError) as error:
        raise SenseTaggerError(
            f"{path} is damaged or is no snapshot ({error}); make one with: sense-tagger estimate "
            "CORPUS --snapshot FILE.json"
        ) from error
