"""What has been computed from a text before, kept in the user's cache folder."""

import hashlib
import sqlite3
from collections.abc import Mapping, Sequence
from contextlib import closing
from typing import TypeVar

from sense_tagger.files import cache_folder

Key = TypeVar("Key", bound=tuple[str, ...])


def _hashed(key: tuple[str, ...]) -> bytes:
    text = "\0".join(key).encode("utf-8", "surrogatepass")
    return hashlib.blake2b(text, digest_size=16).digest()


class Cache:
    """One file for each way of computing, so that results of different kinds can never mix."""

    def __init__(self, kind: str, name: str) -> None:
        self._table, self._file = kind, cache_folder(kind) / f"{name}.sqlite3"

    def _connect(self) -> closing[sqlite3.Connection]:
        # A connection for each call costs little, and is safe across threads and forks.
        db = sqlite3.connect(self._file, timeout=120)
        db.execute("PRAGMA page_size = 16384")
        # Room for the pages of one call, which are met in no order: 32 MB.
        db.execute("PRAGMA cache_size = -32000")
        db.execute(f"CREATE TABLE IF NOT EXISTS {self._table} (key BLOB PRIMARY KEY, value BLOB)")
        return closing(db)

    def read(self, keys: Sequence[Key]) -> dict[Key, bytes]:
        by_hash = {_hashed(key): key for key in keys}
        sql = f"SELECT * FROM {self._table} WHERE key IN ({','.join('?' * len(by_hash))})"
        with self._connect() as db:
            return {by_hash[key]: value for key, value in db.execute(sql, list(by_hash))}

    def write(self, values: Mapping[Key, bytes]) -> None:
        rows = ((_hashed(key), value) for key, value in values.items())
        with self._connect() as db, db:
            db.executemany(f"INSERT OR IGNORE INTO {self._table} VALUES (?, ?)", rows)
