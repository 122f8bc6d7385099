"""Which corpora a workspace knows, and what a name on the command line stands for."""

import json
import secrets
import sqlite3
from dataclasses import asdict, dataclass, replace
from pathlib import Path

from sense_tagger.corpus.licences import ACPROSE as ACPROSE
from sense_tagger.corpus.licences import BNC as BNC
from sense_tagger.corpus.sources import Reading
from sense_tagger.errors import SenseTaggerError
from sense_tagger.progress import log
from sense_tagger.words import DATA
from sense_tagger.workspace.store import Workspace

PHILO = "PHILO"
SAMPLE = "PHILO-sample"
CORPORA_FOLDER = Path("corpora")
FETCH_PHILO = "sense-tagger corpus fetch PHILO"


@dataclass(frozen=True)
class Corpus:
    name: str
    # None where the lines came with imported labels, and the store is their only home.
    path: Path | None
    reading: Reading
    seed: str
    # The user says that the corpus is itself a random sample of a larger one.
    random: bool = False
    # The user says that a concordance has every hit, and so is no sample.
    complete: bool = False

    @property
    def is_sample(self) -> bool:
        """Whether this is the synthetic stand-in for PHILO."""
        return self.name == SAMPLE


def _from_row(workspace: Workspace, row: sqlite3.Row) -> Corpus:
    path = None if row["path"] is None else workspace.folder.parent / row["path"]
    if row["name"] == SAMPLE:
        path = DATA / SAMPLE
    reading = Reading(**json.loads(row["reading"]))
    return Corpus(
        row["name"], path, reading, row["seed"], bool(row["random"]), bool(row["complete"])
    )


def known_corpora(workspace: Workspace) -> dict[str, Corpus]:
    rows = workspace.execute("SELECT * FROM corpora ORDER BY rowid")
    return {row["name"]: _from_row(workspace, row) for row in rows}


def known_corpus(workspace: Workspace, name: str) -> Corpus | None:
    """The one of this name, in any case if need be."""
    known = known_corpora(workspace)
    alike = (corpus for corpus in known.values() if corpus.name.lower() == name.lower())
    return known.get(name) or next(alike, None)


def register(
    workspace: Workspace, name: str, path: Path | None, reading: Reading | None = None
) -> Corpus:
    """Add a corpus, or point a known one at another place. Its labels and draws stay."""
    stored = None
    if path is not None:
        # Relative where it can be, so that a project's folder can move as a whole.
        path, project = path.resolve(), workspace.folder.parent
        stored = (path.relative_to(project) if path.is_relative_to(project) else path).as_posix()
    workspace.execute(
        "INSERT INTO corpora (name, path, reading, seed) VALUES (?, ?, ?, ?) "
        "ON CONFLICT (name) DO UPDATE SET path = excluded.path, reading = excluded.reading",
        name,
        stored,
        json.dumps(asdict(reading or Reading())),
        secrets.token_hex(8),
    )
    return known_corpora(workspace)[name]


def mark_licensed(workspace: Workspace, corpus: Corpus, licensed: bool = True) -> None:
    """For lines that came with labels, or that only labels still hold."""
    workspace.execute("UPDATE corpora SET licensed = ? WHERE name = ?", licensed, corpus.name)


def mark_random(workspace: Workspace, corpus: Corpus, random: bool = True) -> None:
    workspace.execute("UPDATE corpora SET random = ? WHERE name = ?", random, corpus.name)


def mark_complete(workspace: Workspace, corpus: Corpus, complete: bool) -> None:
    workspace.execute("UPDATE corpora SET complete = ? WHERE name = ?", complete, corpus.name)


def _by_path(workspace: Workspace, path: Path) -> Corpus:
    path, known = path.resolve(), known_corpora(workspace)
    for corpus in known.values():
        if corpus.path == path and not corpus.reading.genre:
            return corpus
    base = path.name if path.is_dir() else path.stem
    name, number = base, 1
    while True:
        namesake = known.get(name)
        if namesake is None and name != SAMPLE:
            return register(workspace, name, path)
        if namesake and namesake.path and not namesake.path.exists():
            return register(workspace, name, path, namesake.reading)
        name = f"{base}-{(number := number + 1)}"


def find_corpus(workspace: Workspace, name: str | Path) -> Corpus | None:
    """A known name, a path, or a folder under ./corpora; the last two are remembered."""
    corpus = known_corpus(workspace, name := str(name))
    if corpus and (corpus.path is None or corpus.path.exists()):
        return corpus
    if name.lower() == SAMPLE.lower():
        return register(workspace, SAMPLE, None)
    for path in (Path(name).expanduser(), CORPORA_FOLDER / name):
        if name and path.exists():
            if corpus:
                return register(workspace, corpus.name, path, corpus.reading)
            return _by_path(workspace, path)
    if name == ACPROSE and (bnc := find_corpus(workspace, BNC)) and bnc.path:
        return register(workspace, ACPROSE, bnc.path, replace(bnc.reading, genre=ACPROSE))
    return corpus


def resolve_corpus(workspace: Workspace, name: str | Path, or_sample: bool = False) -> Corpus:
    if corpus := find_corpus(workspace, name):
        return corpus
    if str(name).upper() != PHILO:
        names = ", ".join(known_corpora(workspace) | {SAMPLE: None})
        raise SenseTaggerError(
            f"There is no corpus '{name}'; give a path, a folder name under ./corpora, or one of "
            f"{names}."
        )
    if not or_sample:
        raise SenseTaggerError(
            f"PHILO is not here yet; get the books with '{FETCH_PHILO}', or name {SAMPLE} to use "
            "the synthetic sample."
        )
    log.info(
        "PHILO is not here yet, so this runs on %s, synthetic prose written for this project.\n"
        "Get the real books with: %s\n",
        SAMPLE,
        FETCH_PHILO,
    )
    return resolve_corpus(workspace, SAMPLE)
