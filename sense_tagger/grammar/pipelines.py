"""Find the spaCy pipeline that parses a word's lines. Finding it does not import spaCy."""

import json
import sys
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path

from sense_tagger.errors import SenseTaggerError
from sense_tagger.hints import quoted
from sense_tagger.lines import digest
from sense_tagger.words import Word

DEFAULT = "en_core_web_sm"


@dataclass(frozen=True)
class Pipeline:
    # What `spacy.load` takes: a package's name, or a folder.
    name: str
    language: str
    # With its version, for a paper's methods.
    label: str
    # What its results are cached under.
    key: str


def _state(folder: Path) -> list[tuple[int, int]]:
    """A folder can be trained anew, and keep its name and version."""
    files = sorted(x for x in folder.rglob("*") if x.is_file() and x.suffix != ".pyc")
    return [(file.stat().st_size, file.stat().st_mtime_ns) for file in files]


def _package(name: str) -> Path | None:
    found = find_spec(name) if name.isidentifier() else None
    return Path(found.origin).parent if found and found.origin else None


def find_pipeline(word: Word) -> Pipeline:
    name = word.pipeline or DEFAULT
    if not (folder := _package(name)):
        if name.isidentifier() and not Path(name).is_dir():
            raise SenseTaggerError(
                f"The grammar of '{word.name}' needs the spaCy pipeline {name}; install it with: "
                f"{quoted(sys.executable)} -m spacy download {name}"
            )
        # By its whole path, as the next command may run somewhere else.
        name = str(folder := Path(name).expanduser().resolve())
    try:
        meta = json.loads((folder / "meta.json").read_text(encoding="utf-8"))
        label = f"{meta['lang']}_{meta['name']} {meta['version']}"
    except (OSError, ValueError, KeyError, TypeError):
        raise SenseTaggerError(
            f"{name} is no spaCy pipeline; give one's name or folder with: sense-tagger word add "
            f"{quoted(word.name)} --pipeline {DEFAULT}"
        ) from None
    return Pipeline(name, meta["lang"], label, digest(f"{folder}{_state(folder)}", 16))
