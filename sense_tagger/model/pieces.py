"""Turn windows into word pieces, and group them so that no batch needs padding."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate, chain
from pathlib import Path
from typing import NamedTuple

import numpy as np
from tokenizers import Tokenizer

from sense_tagger.model.settings import EncoderSettings
from sense_tagger.model.windows import Passage, Window
from sense_tagger.words import DATA

_LONGEST_TARGET = 16
_LONGEST_PASSAGE = 500


class Batch(NamedTuple):
    # Where each row stands among the windows that were given.
    rows: list[int]
    pieces: np.ndarray
    # For each row, the places of the pieces whose vectors are wanted.
    targets: np.ndarray


class Splitter:
    def __init__(self, checkpoint: Path, settings: EncoderSettings) -> None:
        self._settings = settings
        self._tokenizer = Tokenizer.from_file(str(checkpoint / "tokenizer.json"))
        self._tokenizer.no_padding()
        self._tokenizer.no_truncation()
        self._opening, *_, self._closing = self._tokenizer.encode("a").ids
        # A "<s>" or "[SEP]" in the user's text is only text.
        self._tokenizer.encode_special_tokens = True

    def _split(self, text: str) -> list[int]:
        return self._tokenizer.encode(text, add_special_tokens=False).ids

    def split(self, window: Window) -> tuple[list[int], int]:
        """A window's pieces, and the place of its target among them."""
        left = self._split(f" {window.left}")[-self._settings.left :] if window.left else []
        target = self._split(f" {window.target}")[:_LONGEST_TARGET]
        right = self._split(window.right)[: self._settings.right]
        return [self._opening, *left, *target, *right, self._closing], len(left) + 1

    def split_passage(self, passage: Passage) -> tuple[list[int], list[int]]:
        """A passage's pieces, and the place of each target among them."""
        parts = [self._split(f" {part}") if part else [] for part in passage]
        if sum(map(len, parts)) > _LONGEST_PASSAGE:
            parts = [part[: _LONGEST_PASSAGE // len(parts)] for part in parts]
        targets = list(accumulate(map(len, parts), initial=1))[1:-1]
        return [self._opening, *chain(*parts), self._closing], targets

    def calibration(self) -> np.ndarray:
        """A batch of ordinary prose, on which the quantiser sees what activations are like."""
        pieces = self._split(" ".join((DATA / "calibration.txt").read_text("utf-8").split()))
        rows = (pieces[start : start + 24] for start in range(0, len(pieces) - 24, 24))
        return np.array([[self._opening, *row, self._closing] for row in rows], np.int64)


def batches(
    rows: Iterable[tuple[Sequence[int], Sequence[int]]], pieces_per_batch: int
) -> Iterator[Batch]:
    """Of pieces and their wanted places. A row that wants fewer than others repeats its last.

    Padding would change the order of sums, and with it a line's result, batch by batch.
    """
    by_length = defaultdict(list)
    for row, (pieces, targets) in enumerate(rows):
        by_length[len(pieces)].append((row, pieces, targets))
    for length, members in sorted(by_length.items(), reverse=True):
        size = max(1, pieces_per_batch // length)
        for first in range(0, len(members), size):
            numbers, batch, wanted = zip(*members[first : first + size], strict=True)
            most = max(map(len, wanted))
            places = [[*each, *[each[-1]] * (most - len(each))] for each in wanted]
            yield Batch(list(numbers), np.array(batch, np.int64), np.array(places, np.int64))
