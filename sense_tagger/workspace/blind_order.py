"""The stored random order of a word's lines, from which the blind sample is drawn."""

import hashlib
from collections.abc import Collection, Iterable
from typing import NamedTuple

from sense_tagger.words import Word
from sense_tagger.workspace.corpora import Corpus
from sense_tagger.workspace.store import Workspace

TRAINING = "training"
BLIND = "blind"
# Imported from a sample that the user drew at random.
RANDOM = "random"

_OF_WORD = "corpus = ? AND word = ?"


class Place(NamedTuple):
    """Among lines of equal reach that do not train, those drawn are a simple random sample."""

    rank: float
    reach: float
    role: str | None


def _rank(corpus: Corpus, line_id: str) -> float:
    hashed = hashlib.blake2b(f"{corpus.seed}{line_id}".encode(), digest_size=6).digest()
    return int.from_bytes(hashed) / 2**48


def read_order(workspace: Workspace, corpus: Corpus, word: Word) -> dict[str, Place]:
    """The place of each line that the corpus has now, first place first."""
    rows = workspace.execute(
        "SELECT id, rank, reach, role FROM lines LEFT JOIN blind_order AS o ON o.corpus = "
        "lines.corpus AND o.word = lines.word AND line_id = id WHERE lines.corpus = ? AND "
        "lines.word = ?",
        corpus.name,
        word.name,
    )
    places = [
        (line, Place(_rank(corpus, line), 0.0, None) if rank is None else Place(rank, reach, role))
        for line, rank, reach, role in rows
    ]
    return dict(sorted(places, key=lambda item: item[1].rank))


def read_roles(workspace: Workspace, corpus: Corpus, word: Word) -> dict[str, str]:
    sql = f"SELECT line_id, role FROM blind_order WHERE {_OF_WORD} AND role IS NOT NULL"
    return dict(workspace.execute(sql, corpus.name, word.name))


def set_role(
    workspace: Workspace, corpus: Corpus, word: Word, line_ids: Iterable[str], role: str
) -> None:
    """A line that has once been given to training never measures again."""
    workspace.execute_many(
        "INSERT INTO blind_order (corpus, word, line_id, rank, role) VALUES (?, ?, ?, ?, ?) "
        f"ON CONFLICT DO UPDATE SET role = excluded.role WHERE role IS NOT '{TRAINING}'",
        ((corpus.name, word.name, line, _rank(corpus, line), role) for line in line_ids),
    )


def draw_blind(
    workspace: Workspace,
    corpus: Corpus,
    word: Word,
    size: int,
    among: Collection[str] | None = None,
) -> list[str]:
    """Take the next lines of the order into the blind sample, from all lines or from a part."""
    if size <= 0:
        return []
    order = read_order(workspace, corpus, word)
    if among is not None:
        order = {line: place for line, place in order.items() if line in among}
    free = [line for line, place in order.items() if place.role is None]
    drawn = free[:size]
    reach = order[drawn[-1]].rank if len(free) > size else 1.0
    with workspace.transaction():
        workspace.execute_many(
            "INSERT INTO blind_order (corpus, word, line_id, rank, reach) VALUES (?, ?, ?, ?, ?) "
            "ON CONFLICT DO UPDATE SET reach = excluded.reach",
            sorted(
                (corpus.name, word.name, line, place.rank, reach)
                for line, place in order.items()
                if place.reach < reach
            ),
        )
        set_role(workspace, corpus, word, drawn, BLIND)
    return drawn
