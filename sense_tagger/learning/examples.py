"""Labelled vectors: what heads are trained and scored on."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from sense_tagger.corpus.concordance import find_lines
from sense_tagger.lines import Document, Label, Line
from sense_tagger.model.features import Features, encode
from sense_tagger.words import Word


@dataclass(frozen=True, eq=False)
class Examples:
    word: Word
    labels: Sequence[Label]
    vectors: Any

    def __len__(self) -> int:
        return len(self.labels)

    def __getitem__(self, rows: Sequence[int] | np.ndarray) -> "Examples":
        rows = np.asarray(rows, int)
        return Examples(self.word, [self.labels[row] for row in rows], self.vectors[rows])

    @property
    def lines(self) -> list[Line]:
        return [label.line for label in self.labels]


def encode_labels(word: Word, labels: Sequence[Label], settings: Features) -> Examples:
    """The decided labels with their vectors; an *unsure* one teaches and measures nothing."""
    decided = [label for label in labels if label.senses]
    return Examples(word, decided, encode(settings, [label.line for label in decided]))


def word_file_labels(word: Word) -> list[Label]:
    """The examples in a word's file, which are enough to start from."""
    labels = []
    for sense in word.senses:
        for example in sense.examples:
            if line := next(find_lines(Document(f"example of {sense.name}", example), word), None):
                labels.append(Label(line, frozenset([sense.name]), "word file"))
    return labels
