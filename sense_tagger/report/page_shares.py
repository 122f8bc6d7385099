"""An estimate's sentences and tables as a page holds them, with links to the figures' lines."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from sense_tagger.report.content import Chapter
from sense_tagger.report.share_sentences import findings
from sense_tagger.report.text_tables import (
    MODEL_MARK,
    Behind,
    TextTable,
    comparison_tables,
    share_table,
)
from sense_tagger.statistics.shares.comparisons import families
from sense_tagger.statistics.shares.records import WordEstimate

# A share, or a change in points, with its interval if it has one.
_FIGURE = re.compile(r"((?<!\S)(?:\d+\.\d%|[+-]\d+\.\d)(?: \([+-]?[\d.]+ to [+-]?[\d.]+\))?)")
# A text, and the address of the lines behind it, if the page has them.
Cell = tuple[str, str | None]


@dataclass(frozen=True)
class Family:
    """The chapters of words that share a group, and so a chart and tables."""

    chapters: Sequence[Chapter]
    anchor: str

    @property
    def words(self) -> list[WordEstimate]:
        return [chapter.estimate for chapter in self.chapters]

    def link(self, behind: Behind, **filters: Any) -> str | None:
        (chapter,) = (each for each in self.chapters if each.word.name == behind.word)
        return chapter.concordance.link(
            behind.part.corpus, behind.part.label, group=behind.group, sense=behind.sense, **filters
        )

    def anchor_of(self, table: int) -> str:
        return f"{self.anchor}-{table}" if table else self.anchor

    def _cell_link(self, table: TextTable, column: int, behind: Sequence[Behind]) -> str | None:
        heading, first = table.header[column], behind[0]
        if len(behind) > 1:
            side = {"first": first, "second": behind[1]}.get(heading)
            return self.link(side) if side else None
        if column < table.names or heading == "years":
            return None
        # The first figure may be headed by its group, which can have any name.
        if column > table.names and heading in ("lines", "blind"):
            filters = {"blind": "yes"} if heading == "blind" else {}
            return self.link(first._replace(group=None), **filters)
        filters = {"contested": "no"} if heading == "without contested" else {}
        return self.link(first, **filters | ({"sort": "year"} if "years" in table.header else {}))

    @cached_property
    def tables(self) -> list[tuple[TextTable, list[list[Cell]]]]:
        """The shares, then any trends and differences, each with its rows."""

        def cells(table: TextTable) -> Iterator[list[Cell]]:
            for row, behind in zip(table.rows, table.behind, strict=True):
                yield [(text, self._cell_link(table, n, behind)) for n, text in enumerate(row)]

        every = (share_table(self.words), *comparison_tables(self.words))
        return [(table, list(cells(table))) for table in every]

    def findings(self) -> list[list[Cell]]:
        """Each sentence in pieces, of which every second one is a figure.

        A figure leads where its cell does. A difference leads to its table, which has both sides.
        """
        links = defaultdict[str, set[str]](set)
        for number, (_, rows) in enumerate(self.tables):
            for row in rows:
                # A later cell of the row may have the same figure, as without contested senses.
                own = {text.rstrip(f"*{MODEL_MARK}"): link for text, link in reversed(row)}
                for figure, link in own.items():
                    links[figure].add(link or f"#{self.anchor_of(number)}")

        def link_of(figure: str) -> str:
            return links[figure].copy().pop() if len(links[figure]) == 1 else f"#{self.anchor}"

        return [
            [(text, link_of(text) if n % 2 else None) for n, text in enumerate(_FIGURE.split(each))]
            for each in findings(self.words)
        ]


def chapter_families(chapters: Sequence[Chapter]) -> list[Family]:
    named = {chapter.word.name: chapter for chapter in chapters}
    found = families([chapter.estimate for chapter in chapters])
    return [
        Family([named[each.word] for each in family], f"shares-{number}")
        for number, family in enumerate(found, 1)
    ]
