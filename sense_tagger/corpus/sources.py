"""The files that make up a corpus, loose or inside zip and gzip."""

import gzip
import os
import re
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path, PurePosixPath
from typing import IO, cast
from zipfile import ZipFile

from sense_tagger.corpus import limits
from sense_tagger.corpus.decoding import decode, unreadable_as
from sense_tagger.errors import SenseTaggerError
from sense_tagger.progress import log

_HIDDEN = re.compile(r"(?:^|/)(?:\.[^/.]|~\$|__MACOSX/|__pycache__/)|~$")
_NOT_CORPUS = re.compile(
    r"(?:^|/)(?:readme|licen[cs]e|copying)(?:\.\w+)?$|(?:^|/)store\.sqlite3$", re.IGNORECASE
)
_METADATA = re.compile(r"metadata\.(?:csv|tsv|xlsx)", re.IGNORECASE)
_BNC_TEXT = re.compile(r"(?:^|/)Texts/(?:\w+/){0,2}[A-K][0-9A-Z]{2}\.xml(?:\.gz)?$")


@dataclass(frozen=True)
class Reading:
    """What the user told us about a corpus's files."""

    encoding: str | None = None
    columns: str | None = None
    # Keeps only documents of this genre, which is how ACPROSE shares the BNC's files.
    genre: str | None = None


@dataclass(frozen=True)
class Source:
    """One file, or one member of an archive. `signature` changes whenever its contents do."""

    path: Path
    key: str
    signature: str
    member: str | None = None
    # Named by the user herself, and so never passed over as a folder's odd file may be.
    alone: bool = False
    # The table that describes the documents of its folder.
    metadata: "Source | None" = None

    def __str__(self) -> str:
        return f"{self.path}/{self.member}" if self.member else str(self.path)

    @property
    def name(self) -> str:
        """The path within the corpus, the same whether or not the file is packed."""
        return self.key[:-3] if self.key.lower().endswith(".gz") else self.key

    @property
    def suffix(self) -> str:
        return PurePosixPath(self.name).suffix.lower()

    @property
    def table_name(self) -> str:
        """For messages, and ending in the extension of the unpacked file."""
        return str(self) if self.name == self.key else str(self)[:-3]

    @contextmanager
    def open(self) -> Iterator[IO[bytes]]:
        packed = self.name != self.key
        kind = "an archive" if packed or self.member else "a file"
        with unreadable_as(kind, self), ExitStack() as stack:
            file = _archive(self.path).open(self.member) if self.member else self.path.open("rb")
            stack.enter_context(file)
            yield cast(IO[bytes], gzip.GzipFile(fileobj=file)) if packed else file

    def read_bytes(self) -> bytes:
        limits.check_size(self, self._size())
        with self.open() as file:
            return file.read()

    def read_text(self, encoding: str | None) -> str:
        return decode(self.read_bytes(), self, encoding)

    def _size(self) -> int:
        if self.name != self.key:
            # Gzip declares no size that can be trusted. Seeking unpacks without keeping anything.
            with self.open() as file:
                return file.seek(limits.FILE_BYTES + 1)
        if self.member:
            return _archive(self.path).getinfo(self.member).file_size
        return self.path.stat().st_size


def _signature(path: Path) -> str:
    status = path.stat()
    return f"{status.st_size}:{status.st_mtime_ns}"


def _archive(path: Path) -> ZipFile:
    # Forked processes must not share one position in the file.
    return _opened_archive(path, _signature(path), os.getpid())


@lru_cache(maxsize=1)
def _opened_archive(path: Path, signature: str, process: int) -> ZipFile:
    """Kept open, since listing a large archive takes longer than reading one of its members."""
    with unreadable_as("a zip archive", path):
        archive = ZipFile(path)
    if len(archive.infolist()) > limits.ARCHIVE_MEMBERS:
        raise SenseTaggerError(
            f"{path} holds more than the limit of {limits.ARCHIVE_MEMBERS:,} files; unpack it."
        )
    limits.check_unpacked_size(path, archive, limits.ARCHIVE_BYTES)
    return archive


def _members(path: Path, prefix: str = "") -> Iterator[Source]:
    """Members are read in place, so that their names never become paths on the disk."""
    named = {
        info.filename.replace("\\", "/").removeprefix("./"): info
        for info in _archive(path).infolist()
        if info.filename and not info.is_dir()
    }
    # A zip of a folder begins every name with that folder's.
    tops = {name[: name.find("/") + 1] for name in named if not _HIDDEN.search(name)}
    top = tops.pop() if len(tops) == 1 else ""
    for name, info in named.items():
        key = prefix + name.removeprefix(top)
        yield Source(path, key, f"{info.file_size}:{info.CRC}", info.filename)


def _files(folder: Path, prefix: str = "", above: tuple[Path, ...] = ()) -> Iterator[Source]:
    entries = sorted(folder.iterdir())
    # A link may lead back up, and a workspace may lie inside the corpus.
    if folder.resolve() in above or (prefix and folder / "store.sqlite3" in entries):
        return
    for entry in entries:
        key = prefix + os.fsencode(entry.name).decode("utf-8", "backslashreplace")
        if _HIDDEN.search(entry.name):
            continue
        if entry.is_dir():
            yield from _files(entry, f"{key}/", (*above, folder.resolve()))
        elif entry.is_file() and entry.suffix.lower() == ".zip":
            yield from _members(entry, f"{key}/")
        elif entry.is_file():
            yield Source(entry, key, _signature(entry))


def survey(path: Path) -> tuple[list[Source], list[str]]:
    """The files to read, and the names of the visible files that are left out."""
    # The readers import this module for Source.
    from sense_tagger.corpus.formats import SUFFIXES

    if not path.is_dir() and path.suffix.lower() != ".zip":
        if not path.is_file():
            raise SenseTaggerError(f"{path} is neither a file nor a folder; check the path.")
        return [Source(path, path.name, _signature(path), alone=True)], []
    found = _files(path) if path.is_dir() else _members(path)
    visible = sorted((s for s in found if not _HIDDEN.search(s.key)), key=lambda s: s.key)
    metadata = next((source for source in visible if _METADATA.fullmatch(source.name)), None)
    visible = [source for source in visible if source is not metadata]
    # A browser saves a page's frames and pictures in a folder beside it.
    attachments = {f"{s.name.rpartition('.')[0]}_files" for s in visible if ".htm" in s.suffix}
    # The BNC comes with its manual and schemas.
    wanted = [source for source in visible if _BNC_TEXT.search(source.key)] or [
        source
        for source in visible
        if source.suffix in SUFFIXES
        and not _NOT_CORPUS.search(source.name)
        and source.key.rpartition("/")[0] not in attachments
    ]
    left_out = sorted({source.key for source in visible} - {source.key for source in wanted})
    if metadata:
        wanted = [
            replace(s, metadata=metadata, signature=f"{s.signature}+{metadata.signature}")
            for s in wanted
        ]
    return wanted, left_out


def list_sources(path: Path) -> list[Source]:
    sources, left_out = survey(path)
    if left_out:
        more = f" and {len(left_out) - 3:,} more" if len(left_out) > 3 else ""
        log.info(
            "Left out of %s, as not corpus files: %s%s.", path.name, ", ".join(left_out[:3]), more
        )
    return sources
