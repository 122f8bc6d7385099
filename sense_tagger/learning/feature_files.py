"""Lines' vectors in a file: NumPy's .npz, or text with an id, a label and a vector to a row."""

import csv
import zipfile
from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np

from sense_tagger.errors import SenseTaggerError
from sense_tagger.files import written_whole
from sense_tagger.learning.examples import Examples
from sense_tagger.lines import Label, Line
from sense_tagger.words import Sense, Word

UNLABELLED = "?"
_TEXT_SUFFIXES = (".txt", ".tsv")
SUFFIXES = (".npz", *_TEXT_SUFFIXES)
_HEADER = ["id", "label", "word", "doc"]


def _label_text(label: Label | None) -> str:
    if not label or not label.senses:
        return UNLABELLED
    return "|".join(sorted(label.senses)) + (f"|={label.group}" if label.group else "")


def write_features(
    path: Path, lines: Sequence[Line], labels: Sequence[Label | None], parts: Iterable[np.ndarray]
) -> None:
    """Word and document come last in a row of text, after a '#' that numpy.loadtxt stops at."""
    rows = [
        (line.id, _label_text(label), line.word, line.doc)
        for line, label in zip(lines, labels, strict=True)
    ]
    with written_whole(path) as draft:
        if path.suffix.lower() == ".npz":
            columns = {
                f"{name}s": np.array([row[n] for row in rows]) for n, name in enumerate(_HEADER)
            }
            with draft.open("wb") as file:
                np.savez(file, allow_pickle=False, vectors=np.concatenate(list(parts)), **columns)
            return
        with draft.open("w", encoding="utf-8", newline="") as text:
            writer = csv.writer(text, delimiter="\t", lineterminator="\n")
            vectors = (vector for part in parts for vector in part)
            for (identifier, label, word, doc), vector in zip(rows, vectors, strict=True):
                numbers = ("\t".join(["%.5g"] * len(vector)) % tuple(vector.tolist())).split("\t")
                writer.writerow([identifier, label, *numbers, f"#{word}", doc])


def _cells(row: str) -> list[str]:
    return next(csv.reader([row], delimiter="\t")) if "\t" in row else row.split()


def _numbers(cells: list[str]) -> tuple[list[str], list[str]]:
    """A row's numbers, and its word and document where it names them."""
    if len(cells) > 4 and cells[-2].startswith("#"):
        return cells[2:-2], [cells[-2][1:], cells[-1]]
    return cells[2:], ["", cells[0]]


def is_feature_file(path: Path) -> bool:
    if not path.is_file() or path.suffix.lower() not in _TEXT_SUFFIXES:
        return path.is_file() and path.suffix.lower() == ".npz"
    with path.open(encoding="utf-8-sig", errors="replace") as text:
        first = next((row for row in text if row.strip()), "")
    try:
        return len(np.array(_numbers(_cells(first[:100_000]))[0], float)) >= 2
    except ValueError:
        return False


def _read_columns(path: Path) -> tuple[list[tuple[str, ...]], np.ndarray]:
    if path.suffix.lower() == ".npz":
        with np.load(path) as arrays:
            columns = (arrays[f"{name}s"].tolist() for name in _HEADER)
            return list(zip(*columns, strict=True)), arrays["vectors"]
    rows, vectors = [], []
    with path.open(encoding="utf-8-sig") as text:
        for cells in map(_cells, filter(str.strip, text)):
            numbers, names = _numbers(cells)
            rows.append((*cells[:2], *names))
            vectors.append(np.array(numbers, np.float32))
    return rows, np.array(vectors)


def read_features(path: Path, known: Sequence[Word]) -> list[Examples]:
    """The labelled rows of each word. Labels that no known word has become senses of their own."""
    try:
        rows, vectors = _read_columns(path)
    except (ValueError, KeyError, IndexError, zipfile.BadZipFile) as error:
        raise SenseTaggerError(
            f"{path} is not a feature file ({error}); give each row an id, a label and equally "
            "many numbers, as `vectors` does."
        ) from error
    found = []
    for name in dict.fromkeys(row[2] for row in rows):
        places = [n for n, row in enumerate(rows) if row[2] == name and row[1] != UNLABELLED]
        labels = [_read_label(*rows[n]) for n in places]
        used = sorted({sense for label in labels for sense in label.senses})
        fitting = (w for w in known if w.name == name and set(used) <= w.current_name.keys())
        word = next(fitting, Word(name or "word", ("?",), tuple(Sense(s, s) for s in used)))
        labels = [Label(x.line, word.resolve(x.senses), "", group=x.group) for x in labels]
        found.append(Examples(word, labels, vectors[places]))
    return found


def _read_label(identifier: str, label: str, word: str, doc: str) -> Label:
    senses, _, group = label.partition("|=")
    # Only our own ids begin with their wording; any other id must stay whole.
    identifier = identifier if word else identifier.replace("-", "_")
    line = Line(identifier, word, doc, 0, 0, "", "", "")
    return Label(line, frozenset(senses.split("|")), "", group=group or None)
