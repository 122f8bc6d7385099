"""The files that make up a corpus."""

import os
import re
import unicodedata
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from zipfile import ZipInfo

from sense_tagger.corpus.formats import SUFFIXES, is_tagged
from sense_tagger.corpus.other_forms import with_other_forms
from sense_tagger.corpus.source_file import Reading, Source, file_signature, open_archive
from sense_tagger.errors import SenseTaggerError
from sense_tagger.progress import log
from sense_tagger.tables.decoding import decoded

__all__ = ["Reading", "Source", "list_sources", "survey"]

_HIDDEN = re.compile(r"(?:^|/)(?:\.[^/.]|~\$|__MACOSX/|__pycache__/)|~$")
_NOT_CORPUS = re.compile(r"(?:^|/)(?:readme|licen[cs]e|copying)\.\w+$", re.IGNORECASE)
_UTF8_NAME = 0x800
_METADATA = re.compile(r"metadata\.(?:csv|tsv|xlsx)", re.IGNORECASE)
_BNC_TEXT = re.compile(r"(?:^|/)Texts/(?:\w+/){0,2}[A-K][0-9A-Z]{2}\.xml(?:\.gz)?$")


def _name(written: bytes, declared: str | None = None) -> str:
    """The same on every system. A Mac writes an accent apart from its letter."""
    if written.isascii():
        return written.decode()
    return unicodedata.normalize("NFC", decoded(written, written, declared=declared).text)


def _member_name(info: ZipInfo) -> str:
    if info.flag_bits & _UTF8_NAME or info.filename != info.orig_filename.replace(os.sep, "/"):
        return unicodedata.normalize("NFC", info.filename)
    # Python has read the name as cp437. A Mac means UTF-8 by it, and Windows its DOS code page.
    return _name(info.filename.encode("cp437"), "cp850")


def _members(path: Path, prefix: str = "") -> Iterator[Source]:
    """Members are read in place, so that their names never become paths on the disk."""
    named = {
        _member_name(info).replace("\\", "/").removeprefix("./"): info
        for info in open_archive(path).infolist()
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
    names = {entry.name for entry in entries}
    for entry in entries:
        name = _name(os.fsencode(entry.name))
        # Linux lets two files differ only in how their accents are written.
        key = prefix + (ascii(entry.name)[1:-1] if name != entry.name and name in names else name)
        if _HIDDEN.search(entry.name):
            continue
        if entry.is_dir():
            yield from _files(entry, f"{key}/", (*above, folder.resolve()))
        elif entry.is_file() and entry.suffix.lower() == ".zip":
            yield from _members(entry, f"{key}/")
        elif entry.is_file():
            yield Source(entry, key, file_signature(entry))


def survey(path: Path) -> tuple[list[Source], list[str]]:
    """The files to read, and the names of the visible files that are left out."""
    if not path.is_dir() and path.suffix.lower() != ".zip":
        if not path.is_file():
            raise SenseTaggerError(f"{path} is neither a file nor a folder; check the path.")
        return [Source(path, _name(os.fsencode(path.name)), file_signature(path), alone=True)], []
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
    # Tagged corpora have extensions of their own, or none.
    wanted = with_other_forms(wanted or list(filter(is_tagged, visible)))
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
