"""Where rebuildable things are kept, and how to write a file that is whole or absent."""

import errno
import os
import platform
import re
import secrets
import shutil
import time
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import platformdirs

from sense_tagger.errors import SenseTaggerError

_DRAFT = re.compile(r"\.draft-(?P<machine>[0-9a-f]{8})-(?P<pid>\d{1,9})-\w+")
_MACHINE = f"{zlib.crc32(platform.node().encode()):08x}"
_PAUSES_SECONDS = (0.05, 0.2, 0.5, 1, 0)
_KEEP_DRAFTS_SECONDS = 7 * 24 * 3600


def cache_folder(name: str) -> Path:
    root = os.environ.get("SENSE_TAGGER_CACHE") or platformdirs.user_cache_dir("sense-tagger")
    folder = Path(root).absolute() / name
    folder.mkdir(parents=True, exist_ok=True)
    return folder


def _clear_abandoned_drafts(folder: Path) -> None:
    """Those of killed commands. Of another machine's, only their age can tell."""
    for drafts in folder.glob(".draft-*"):
        if writer := _DRAFT.fullmatch(drafts.name):
            import psutil

            ended = writer["machine"] == _MACHINE and not psutil.pid_exists(int(writer["pid"]))
            with suppress(OSError):
                if ended or drafts.stat().st_mtime < time.time() - _KEEP_DRAFTS_SECONDS:
                    shutil.rmtree(drafts)


def _flush(path: Path, flags: int) -> None:
    descriptor = os.open(path, flags)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)


def file_in_use(error: Exception) -> Path | None:
    """Windows reports a file that another program holds as one that we have no right to."""
    if os.name == "nt" and isinstance(error, PermissionError) and error.filename:
        return path if (path := Path(error.filename)).is_file() else None
    return None


def held_elsewhere(path: Path) -> SenseTaggerError:
    return SenseTaggerError(
        f"{path} is open in another program, such as Excel, or is protected; close it there, then "
        "run this again."
    )


def _put_in_place(draft: Path, path: Path) -> None:
    """Windows replaces no file that is open. A virus scanner soon lets go, but Excel does not."""
    for pause in _PAUSES_SECONDS:
        try:
            draft.replace(path)
            return
        except PermissionError:
            if path.is_dir():
                raise
        time.sleep(pause)
    raise held_elsewhere(path)


@contextmanager
def written_whole(path: Path) -> Iterator[Path]:
    """Yield a draft path, for a file or a new folder, which becomes `path` only on success."""
    path = path.expanduser()
    path.parent.mkdir(parents=True, exist_ok=True)
    _clear_abandoned_drafts(path.parent)
    # Not by mkdtemp: on Windows the finished file would keep that folder's owner-only access list.
    drafts = path.parent / f".draft-{_MACHINE}-{os.getpid()}-{secrets.token_hex(4)}"
    drafts.mkdir()
    try:
        draft = drafts / path.name
        yield draft
        # Without this, a power cut could leave the new name on a file with no contents.
        for file in filter(Path.is_file, drafts.rglob("*")):
            _flush(file, os.O_RDWR)
        _put_in_place(draft, path)
        # The store may be about to name this path. Not every system can flush a folder.
        with suppress(OSError):
            _flush(path.parent, os.O_RDONLY)
    except Exception as error:
        # Some libraries, such as safetensors, report a full disk with an error of their own.
        if not isinstance(error, OSError) and (full := os.strerror(errno.ENOSPC)) in str(error):
            raise OSError(errno.ENOSPC, full, str(path)) from error
        raise
    finally:
        shutil.rmtree(drafts, ignore_errors=True)
