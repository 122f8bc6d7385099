"""The files that make up a corpus."""

from dataclasses import dataclass
from pathlib import Path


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


def list_sources(path: Path) -> list[Source]:
    files = sorted(path.rglob("*.txt")) if path.is_dir() else [path]
    root = path if path.is_dir() else path.parent
    return [
        Source(
            file,
            file.relative_to(root).as_posix(),
            f"{file.stat().st_size}:{file.stat().st_mtime_ns}",
        )
        for file in files
    ]
