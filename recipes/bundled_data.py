"""The labelled lines that the bundled models are built from and measured on."""

import csv
import gzip
import re
import zlib
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

from sense_tagger.corpus.concordance import find_lines
from sense_tagger.corpus.formats import read_documents
from sense_tagger.corpus.sources import Reading, list_sources
from sense_tagger.lines import HUMAN, MODEL_LABELLED, UNSURE, Document, Label, Line
from sense_tagger.words import NON_PERCEPTUAL, PERCEPTUAL, Word

CORPORA = Path(__file__).parents[1] / "corpora"
BNC, BOOKS, OTHER_REAL, SYNTHETIC = "BNC", "books", "SemCor and Senseval", "synthetic"


class Row(NamedTuple):
    kind: str
    label: Label


def read_tsv(path: Path, quoted: bool = False) -> list[dict[str, str]]:
    with path.open(encoding="utf-8", newline="") as file:
        quoting: Any = csv.QUOTE_MINIMAL if quoted else csv.QUOTE_NONE
        return list(csv.DictReader(file, delimiter="\t", quoting=quoting))


def _marked(word: Word, doc: str, text: str, start: int, end: int) -> Iterator[Line]:
    return find_lines(Document(doc, text, targets=((start, end),)), word)


def _ours(lines: Iterable[Line], sense: str) -> list[Label]:
    senses = frozenset([sense])
    return [Label(line, senses, "", MODEL_LABELLED) for line in lines if sense != UNSURE]


def _stand_off(word: Word, documents: Iterable[Document], file: str) -> list[Label]:
    rows = read_tsv(CORPORA / "labels" / file)
    senses = {row["id"]: row["sense"] for row in rows if row["word"] == word.name}
    lines = {line.id: line for document in documents for line in find_lines(document, word)}
    if lost := senses.keys() - lines.keys():
        raise SystemExit(
            f"{len(lost)} labels of {file} match no line; is --data the right edition?"
        )
    return [label for key, sense in senses.items() for label in _ours([lines[key]], sense)]


def bnc_labels(data: Path, word: Word) -> Iterator[Label]:
    for row in read_tsv(data / "bnc-gold" / f"{word.name}.tsv", quoted=True):
        group = PERCEPTUAL if row["perceptual"] == "yes" else NON_PERCEPTUAL
        senses = frozenset([row["sense"]]) if "sense" in row else word.groups[group]
        for line in _marked(word, row["id"], row["text"], int(row["start"]), int(row["end"])):
            yield Label(line, senses, "", HUMAN, group=group)


def book_labels(data: Path, word: Word, file: str) -> list[Label]:
    sources = list_sources(data / "gutenberg" / "cache")
    return _stand_off(word, (d for s in sources for d in read_documents(s, Reading())), file)


def _semcor_labels(data: Path, word: Word) -> Iterator[Label]:
    senses = {row["row"]: row["sense"] for row in read_tsv(CORPORA / "labels" / "semcor.tsv")}
    for row in read_tsv(data / "senses" / "semcor_see.tsv"):
        lines = _marked(word, row["doc"], row["text"], int(row["start"]), int(row["end"]))
        yield from _ours(lines, senses[row["id"]])


def _senseval_labels(data: Path, word: Word) -> list[Label]:
    documents = (
        Document(f"{name}:{row['id']}", row["text"])
        for name in ("line", "hard", "serve", "interest")
        for row in read_tsv(data / "senses" / f"{name}.tsv")
    )
    return _stand_off(word, documents, "senseval.tsv")


def _synthetic_labels(word: Word) -> Iterator[Label]:
    for file in sorted((CORPORA / "synthetic").glob(f"{word.name}-*.tsv")):
        for number, row in enumerate(read_tsv(file)):
            left, target, right = re.split("<<<|>>>", row["text"])
            where = (left + target + right, len(left), len(left + target))
            yield from _ours(_marked(word, f"{file.stem}:{number}", *where), row["sense"])


def training_rows(data: Path, word: Word) -> list[Row]:
    """Everything but the test-only books."""
    kinds = {
        BNC: bnc_labels(data, word),
        BOOKS: book_labels(data, word, "philo.tsv"),
        OTHER_REAL: [*_semcor_labels(data, word), *_senseval_labels(data, word)],
        SYNTHETIC: _synthetic_labels(word),
    }
    return [Row(kind, label) for kind, labels in kinds.items() for label in labels]


def is_reported(row: Row) -> bool:
    """The half of the BNC lines that chose no setting, and that the adapter never sees."""
    return row.kind == BNC and zlib.crc32(row.label.line.wording.encode()) % 2 == 1


def calibrates(row: Row) -> bool:
    """A fifth of the other real lines, also kept from the adapter, which set the temperature."""
    real = row.kind != SYNTHETIC and not is_reported(row)
    return real and zlib.adler32(row.label.line.id.encode()) % 5 == 0


def dictionary_lines(dictionary: Path, word: Word) -> list[tuple[Line, bool]]:
    """Lines of the GNU Collaborative International Dictionary, and whether each is another word."""
    with gzip.open(dictionary, "rt", encoding="latin-1") as file:
        lines = {line.id: line for line in find_lines(Document("gcide", file.read()), word)}
    rows = read_tsv(CORPORA / "labels" / "gcide.tsv")
    return [(lines[row["id"]], row["other_word"] == "yes") for row in rows]
