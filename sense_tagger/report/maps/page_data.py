"""A map as the page's script takes it."""

from collections.abc import Mapping
from dataclasses import asdict
from typing import Any

import numpy as np

from sense_tagger.report.maps.marks import INK, finishes_for, marks_for
from sense_tagger.report.maps.projection import WordMap
from sense_tagger.report.uses import LEVELS, Shown

_CONTEXT = 110


def map_data(found: WordMap, row_of: Mapping[tuple[str, str], int]) -> dict[str, Any]:
    """Places run from 0 to 1. A corpus whose lines are withheld gives only places and answers.

    `row_of` has the lines of the page's concordance, by corpus and id.
    """
    everywhere = np.concatenate([panel.points for panel in found.panels])
    middle, spread = (everywhere.min(0) + everywhere.max(0)) / 2, np.ptp(everywhere, axis=0)
    marks = {level: marks_for(found, level) for level in LEVELS}
    finishes = finishes_for(found)
    answers = {level: {name: n for n, name in enumerate(marks[level])} for level in LEVELS}
    sources = {source: n for n, source in enumerate(finishes)}
    panels = []
    for panel in found.panels:
        uses, citations, corpus = panel.drawn.uses, panel.drawn.citations, panel.drawn.corpus
        x, y = (0.5 + (panel.points - middle) / np.where(spread, spread, 1)).round(3).T.tolist()
        columns = {level: [answers[level][use.answer(level)] for use in uses] for level in LEVELS}
        lines = [
            (*use.line.excerpt(_CONTEXT, _CONTEXT), str(citations.get(use.line.doc, "")))
            + (row_of.get((corpus, use.line.id)),)
            for use in uses
        ]
        panels.append(
            {"x": x, "y": y, "source": [sources[use.source] for use in uses], "answer": columns}
            | {"lines": lines if panel.drawn.shown == Shown.LINES else None}
        )
    return {
        "word": found.word.name,
        "ink": INK,
        "marks": {
            level: [asdict(mark) | {"answer": name} for name, mark in marks[level].items()]
            for level in LEVELS
        },
        "finishes": [asdict(finish) for finish in finishes.values()],
        "panels": panels,
    }
