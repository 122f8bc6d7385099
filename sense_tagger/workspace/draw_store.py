"""Store draws, and read them back. A draw is never changed."""

import json
from collections.abc import Collection, Mapping, Sequence
from typing import TYPE_CHECKING

from sense_tagger.workspace.dataset import Dataset
from sense_tagger.workspace.draws import Draw, empty_frame, pack_frame, unpack_frame

if TYPE_CHECKING:
    import numpy as np

_OWN = "corpus = ? AND word = ?"


def _numbers(dataset: Dataset) -> dict[str, int]:
    return dict(dataset.select(f"SELECT line_id, number FROM draw_lines WHERE {_OWN}"))


def add_draw(dataset: Dataset, draw: Draw, lines: Sequence[str], frame: "np.ndarray") -> None:
    """`frame` has a row for each of `lines`."""
    workspace = dataset.workspace
    with workspace.transaction():
        numbers = _numbers(dataset)
        known = len(numbers)

        def number(line: str) -> int:
            return numbers.setdefault(line, len(numbers))

        rows, record = list(map(number, lines)), draw.renaming(number).to_dict()
        stored = empty_frame(max(rows, default=-1) + 1)
        stored[rows] = frame
        workspace.execute_many(
            "INSERT INTO draw_lines (corpus, word, line_id, number) VALUES (?, ?, ?, ?)",
            ((*dataset.key, *pair) for pair in numbers.items() if pair[1] >= known),
        )
        sql = "INSERT INTO draws (corpus, word, record, frame) VALUES (?, ?, ?, ?)"
        dataset.select(sql, json.dumps(record), pack_frame(stored))


def drop_last_draws(dataset: Dataset, count: int) -> None:
    """Only for draws that nobody has begun, on which no figure and no later draw rests."""
    last = f"SELECT id FROM draws WHERE {_OWN} ORDER BY id DESC LIMIT ?"
    dataset.select(f"DELETE FROM draws WHERE id IN ({last})", count)


def read_draws(dataset: Dataset) -> list[Draw]:
    """Oldest first."""
    rows = dataset.select(f"SELECT record FROM draws WHERE {_OWN} ORDER BY id")
    draws, named = [Draw.from_dict(json.loads(record)) for (record,) in rows], set[int]()
    for draw in draws:
        draw.renaming(named.add)
    sql = f"SELECT number, line_id FROM draw_lines WHERE {_OWN} AND number IN "
    ids = dict(dataset.select(f"{sql}(SELECT value FROM json_each(?))", json.dumps(list(named))))
    return [draw.renaming(ids.__getitem__) for draw in draws]


class Frames:
    """The frames of a dataset's draws, oldest first."""

    def __init__(self, dataset: Dataset) -> None:
        self._numbers = _numbers(dataset)
        rows = dataset.select(f"SELECT frame FROM draws WHERE {_OWN} ORDER BY id")
        self._frames = [unpack_frame(packed, len(self._numbers) + 1) for (packed,) in rows]

    @property
    def lines(self) -> Collection[str]:
        """Every line that a draw has known, whether or not the corpus still has it."""
        return self._numbers.keys()

    def of(self, lines: Sequence[str]) -> "list[np.ndarray]":
        """Each frame, with a row for each of `lines`."""
        rows = [self._numbers.get(line, len(self._numbers)) for line in lines]
        return [frame[rows] for frame in self._frames]


def set_source_documents(dataset: Dataset, documents: Mapping[str, str]) -> None:
    """By line, its document in the corpus that an export came from; empty if that had lost it."""
    numbers = _numbers(dataset)
    dataset.workspace.execute_many(
        "INSERT INTO draw_lines VALUES (?, ?, ?, ?, ?) "
        "ON CONFLICT DO UPDATE SET doc = excluded.doc",
        (
            (*dataset.key, numbers.setdefault(line, len(numbers)), line, doc)
            for line, doc in documents.items()
        ),
    )


def source_documents(dataset: Dataset) -> dict[str, str]:
    """For a corpus that came with an export and has no files. See `set_source_documents`."""
    if dataset.corpus.path:
        return {}
    return dict(
        dataset.select(f"SELECT line_id, doc FROM draw_lines WHERE {_OWN} AND doc NOT NULL")
    )
