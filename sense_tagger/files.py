"""Where rebuildable things are kept, and how to write a file that is whole or absent."""

import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import platformdirs


def cache_folder(name: str) -> Path:
    root = os.environ.get("SENSE_TAGGER_CACHE") or platformdirs.user_cache_dir("sense-tagger")
    folder = Path(root).absolute() / name
    folder.mkdir(parents=True, exist_ok=True)
    return folder


@contextmanager
def written_whole(path: Path) -> Iterator[Path]:
    """Yield a draft path, for a file or a new folder, which becomes `path` only on success."""
    path.parent.mkdir(parents=True, exist_ok=True)
    drafts = Path(tempfile.mkdtemp(prefix=".draft-", dir=path.parent))
    try:
        draft = drafts / path.name
        yield draft
        # Without this, a power cut could leave the new name on a file with no contents.
        for file in filter(Path.is_file, drafts.rglob("*")):
            with file.open("rb+") as written:
                os.fsync(written.fileno())
        draft.replace(path)
    finally:
        shutil.rmtree(drafts, ignore_errors=True)
