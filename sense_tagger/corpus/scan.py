"""Read one file of a corpus down to what the workspace keeps of it: lines and counts."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field

from sense_tagger.corpus.concordance import count_words, find_lines
from sense_tagger.corpus.formats import read_documents
from sense_tagger.corpus.sources import Reading, Source
from sense_tagger.lines import Document, Line
from sense_tagger.words import Word


@dataclass
class DocumentSummary:
    key: str
    meta: Mapping[str, str]
    licensed: bool
    excerpt: bool
    words: int = 0
    # How many table rows, or other pieces, carry this key.
    rows: int = 0


@dataclass
class Scan:
    documents: dict[str, DocumentSummary] = field(default_factory=dict)
    lines: list[Line] = field(default_factory=list)
    # The cells of the table row that a line came from, by line id.
    cells: dict[str, Mapping[str, str]] = field(default_factory=dict)


def scan_documents(documents: Iterable[Document], words: Sequence[Word]) -> Scan:
    scan = Scan()
    repeats: dict[str, Counter[tuple[str, str]]] = {word.name: Counter() for word in words}
    for document in documents:
        summary = scan.documents.setdefault(
            document.key,
            DocumentSummary(document.key, document.meta, document.licensed, document.excerpt),
        )
        summary.words += count_words(document)
        summary.rows += 1
        summary.licensed |= document.licensed
        found = (line for word in words for line in find_lines(document, word, repeats[word.name]))
        for line in sorted(found, key=lambda line: line.start):
            scan.lines.append(line)
            if document.cells:
                scan.cells[line.id] = document.cells
    return scan


def scan_source(source: Source, reading: Reading, words: Sequence[Word]) -> Scan:
    return scan_documents(read_documents(source, reading), words)
