"""One file of a corpus, loose or inside zip and gzip, and how to read it."""

import gzip
import os
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path, PurePosixPath
from typing import IO, cast
from zipfile import ZipFile

from sense_tagger.errors import SenseTaggerError
from sense_tagger.tables import limits
from sense_tagger.tables.decoding import decode, unreadable_as


@dataclass(frozen=True)
class Reading:
    """What the user told us about a corpus's files."""

    encoding: str | None = None
    columns: str | None = None
    # Keeps only documents of this genre, which is how ACPROSE shares the BNC's files.
    genre: str | None = None
    # Stored signatures rest on this record's repr, so later fields stay out of it.
    # Text files are prose, whatever they look like.
    plain: bool = field(default=False, repr=False)
    # A concordancer's lines may be passed on.
    free: bool = field(default=False, repr=False)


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
    # A plainer file whose name suggests that it has the same text.
    other_form: "Source | None" = None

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
            file = (
                open_archive(self.path).open(self.member) if self.member else self.path.open("rb")
            )
            stack.enter_context(file)
            yield cast(IO[bytes], gzip.GzipFile(fileobj=file)) if packed else file

    def read_bytes(self) -> bytes:
        limits.check_size(self, self.size())
        with self.open() as file:
            return file.read()

    def read_text(self, encoding: str | None) -> str:
        return decode(self.read_bytes(), self, encoding)

    def size(self) -> int:
        if self.name != self.key:
            # Gzip declares no size that can be trusted. Seeking unpacks without keeping anything.
            with self.open() as file:
                return file.seek(limits.FILE_BYTES + 1)
        if self.member:
            return open_archive(self.path).getinfo(self.member).file_size
        return self.path.stat().st_size


def file_signature(path: Path) -> str:
    status = path.stat()
    return f"{status.st_size}:{status.st_mtime_ns}"


def open_archive(path: Path) -> ZipFile:
    # Forked processes must not share one position in the file.
    return _opened_archive(path, file_signature(path), os.getpid())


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
