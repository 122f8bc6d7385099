"""Vectors that have been computed before, kept in the user's cache folder."""

import hashlib
import sqlite3
from collections.abc import Mapping, Sequence
from contextlib import closing

import numpy as np

from sense_tagger.files import cache_folder
from sense_tagger.model.windows import Window


def _key(window: Window) -> bytes:
    return hashlib.blake2b("\0".join(window).encode(), digest_size=16).digest()


class VectorCache:
    """One file for each way of encoding, so that vectors of different kinds can never mix."""

    def __init__(self, name: str) -> None:
        self._file = cache_folder("vectors") / f"{name}.sqlite3"

    def _connect(self) -> closing[sqlite3.Connection]:
        # A connection for each call costs little, and is safe across threads and forks.
        db = sqlite3.connect(self._file, timeout=120)
        db.execute("PRAGMA page_size = 16384")
        db.execute("CREATE TABLE IF NOT EXISTS vectors (key BLOB PRIMARY KEY, vector BLOB)")
        return closing(db)

    def read(self, windows: Sequence[Window]) -> dict[Window, np.ndarray]:
        by_key = {_key(window): window for window in windows}
        sql = f"SELECT key, vector FROM vectors WHERE key IN ({','.join('?' * len(by_key))})"
        with self._connect() as db:
            rows = db.execute(sql, list(by_key))
            return {by_key[key]: np.frombuffer(vector, np.float16) for key, vector in rows}

    def write(self, vectors: Mapping[Window, np.ndarray]) -> None:
        rows = ((_key(window), vector.tobytes()) for window, vector in vectors.items())
        with self._connect() as db, db:
            db.executemany("INSERT OR IGNORE INTO vectors VALUES (?, ?)", rows)
