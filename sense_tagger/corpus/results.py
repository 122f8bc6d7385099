"""Write tagged lines, one row or record a line."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from sense_tagger.corpus.tables import write_table
from sense_tagger.lines import Line
from sense_tagger.words import Word

LINE_COLUMNS = ("id", "corpus", "doc", "word", "left", "target", "right", "start", "end")
COLUMNS = (*LINE_COLUMNS, "sense", "group", "perceptual", "probability", "source")


@dataclass(frozen=True, slots=True)
class TaggedLine:
    line: Line
    corpus: str
    # Several senses are joined by "|".
    sense: str | None
    group: str | None
    perceptual: bool | None
    probability: float | None
    source: str


def line_cells(line: Line, corpus: str) -> tuple[object, ...]:
    context = (line.left, line.target, line.right)
    return (line.id, corpus, line.doc, line.word, *context, line.start, line.end)


def write_results(
    path: Path | str,
    rows: Iterable[TaggedLine],
    words: Sequence[Word],
    cells: Mapping[str, Mapping[str, str]] | None = None,
    format: str | None = None,
) -> None:
    def table() -> Iterator[tuple[object, ...]]:
        for row in rows:
            answer = (row.sense, row.group, row.perceptual, row.probability, row.source)
            yield (*line_cells(row.line, row.corpus), *answer)

    write_table(path, COLUMNS, table())
