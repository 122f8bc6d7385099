"""The workspace: a folder with one SQLite store, the user's words and her models."""

import json
import os
import re
import secrets
import sqlite3
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import astuple, replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from sense_tagger.arguments import as_list
from sense_tagger.errors import SenseTaggerError, check_format
from sense_tagger.lines import Line
from sense_tagger.progress import log
from sense_tagger.words import Word, built_in_words, read_words
from sense_tagger.workspace.migration import from_format_1

if TYPE_CHECKING:
    from filelock import BaseFileLock

FORMAT = 2
STORE = "store.sqlite3"
# What a workspace holds, and what file managers leave in any folder.
_NOT_HERS = re.compile(
    rf"{STORE}.*|lock|words|models|tuning|doccano|\.git(?:ignore|keep)"
    r"|\.DS_Store|\._.*|\.localized|\.directory|Icon\r|(?i:thumbs\.db|desktop\.ini)"
)

WorkspacePath = str | Path | None


def workspace_folder(path: WorkspacePath) -> Path:
    named = path or os.environ.get("SENSE_TAGGER_WORKSPACE") or "workspace"
    return Path(named).expanduser().resolve()


def pack_line(line: Line) -> str:
    return json.dumps(astuple(line))


def unpack_line(packed: str, identifier: str) -> Line:
    return replace(Line(*json.loads(packed)), id=identifier)


def _connect(file: Path | str) -> sqlite3.Connection:
    db = sqlite3.connect(file, 120, isolation_level=None)
    db.row_factory = sqlite3.Row
    return db


def _schema() -> Iterator[str]:
    """Statement by statement, since `executescript` would end the transaction."""
    statement = ""
    for row in Path(__file__).with_name("schema.sql").read_text("utf-8").splitlines(keepends=True):
        if sqlite3.complete_statement(statement := statement + row):
            yield statement
            statement = ""


class Workspace:
    """With `create=False` a missing workspace reads as an empty one, and no folder is made."""

    def __init__(self, path: WorkspacePath = None, create: bool = True) -> None:
        self.folder = workspace_folder(path)
        file = self.folder / STORE
        self.exists = create or file.exists()
        if create:
            self._make_folder()
        self._db = _connect(file if self.exists else ":memory:")
        try:
            found = self.value("PRAGMA user_version")
        except sqlite3.OperationalError:
            raise
        except sqlite3.DatabaseError as error:
            raise SenseTaggerError(
                f"{file} is damaged or is not a store ({error}); restore it from a backup."
            ) from error
        check_format(found, FORMAT, f"The workspace {self.folder}")
        if found < FORMAT:
            try:
                self._bring_up_to_date()
            except sqlite3.OperationalError as error:
                if create or not error.sqlite_errorname.startswith("SQLITE_READONLY"):
                    raise
                # An older store that cannot be written to can still be read, through a copy.
                with closing(self._db) as stored:
                    self._db = _connect(":memory:")
                    stored.backup(self._db)
                self._bring_up_to_date()

    def _make_folder(self) -> None:
        """Hidden from git, as it holds licensed text and passwords."""
        self.folder.mkdir(parents=True, exist_ok=True)
        ignore = self.folder / ".gitignore"
        # A kill or a full disk may have left that file empty.
        has_rules = ignore.exists() and ignore.stat().st_size > 0
        if has_rules and (self.folder / STORE).exists():
            return
        if not has_rules and all(_NOT_HERS.fullmatch(path.name) for path in self.folder.iterdir()):
            ignore.write_text("*\n", encoding="utf-8")
        elif not has_rules or not {b"*", b"/doccano/"} & set(ignore.read_bytes().split()):
            # The user's own files in the folder are not ours to hide.
            with ignore.open("a", encoding="utf-8") as rules:
                rules.write(f"\n# sense-tagger's labels and passwords\n/{STORE}*\n/doccano/\n")

    def _bring_up_to_date(self) -> None:
        with self.transaction():
            # Read again, as another command may have done it while this one waited.
            found = self.value("PRAGMA user_version")
            if not found:
                for statement in _schema():
                    self.execute(statement)
                self.insert("workspace", id=secrets.token_hex(6))
            elif found == 1:
                from_format_1(self._db, list(_schema()), {word.name: word for word in self.words()})
            self.execute(f"PRAGMA user_version = {FORMAT}")

    def close(self) -> None:
        self._db.close()

    def execute(self, sql: str, *values: Any) -> sqlite3.Cursor:
        return self._db.execute(sql, values)

    def execute_many(self, sql: str, rows: Iterable[Sequence[Any]]) -> int:
        with self.transaction():
            return self._db.executemany(sql, rows).rowcount

    def value(self, sql: str, *values: Any) -> Any:
        row = self.execute(sql, *values).fetchone()
        return row[0] if row else None

    def insert(self, table: str, **columns: Any) -> int:
        sql = f"INSERT INTO {table} ({', '.join(columns)}) VALUES ({', '.join('?' * len(columns))})"
        return self.execute(sql, *columns.values()).lastrowid or 0

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """All of the block is stored, or none. An inner block joins the outer one."""
        if self._db.in_transaction:
            yield
            return
        self._db.execute("BEGIN IMMEDIATE")
        with self._db:
            yield

    @cached_property
    def _lock(self) -> "BaseFileLock":
        from filelock import FileLock

        return FileLock(self.folder / "lock")

    @contextmanager
    def turn(self, wait: bool = True) -> Iterator[None]:
        """Wait until no other command is at work here. The system frees a killed command's turn."""
        try:
            self._lock.acquire(timeout=0.2)
        except TimeoutError:
            if not wait:
                raise
            log.info("Another command is using %s; waiting for it to finish.", self.folder)
            self._lock.acquire()
        try:
            yield
        finally:
            self._lock.release()

    @cached_property
    def id(self) -> str:
        return self.value("SELECT id FROM workspace")

    @property
    def words_folder(self) -> Path:
        return self.folder / "words"

    def words(self, names: Sequence[str] | str | None = None) -> list[Word]:
        """The words named, or all. A workspace's file replaces a built-in word of its name."""
        known = built_in_words() | read_words(self.words_folder)
        by_lower_case = {name.lower(): word for name, word in known.items()}
        names = as_list(names)
        for name in names:
            if name.lower() not in by_lower_case:
                raise SenseTaggerError(
                    f"There is no word '{name}'; choose from {', '.join(known)}, "
                    f"or make it with: sense-tagger word add {name}"
                )
        return [by_lower_case[name] for name in dict.fromkeys(map(str.lower, names or known))]


@contextmanager
def open_workspace(path: WorkspacePath) -> Iterator[Workspace]:
    """The workspace, made if need be, for this command alone."""
    with closing(Workspace(path)) as workspace, workspace.turn():
        yield workspace
