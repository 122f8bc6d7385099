"""List, add and fetch corpora."""

import shutil
from collections import Counter
from contextlib import closing
from dataclasses import dataclass, field, replace
from pathlib import Path

from sense_tagger.corpus.formats import examine
from sense_tagger.corpus.gutenberg import philo_books
from sense_tagger.corpus.mirror import DEFAULT_MIRROR, Mirror
from sense_tagger.corpus.misreading import check_has_no_word, check_odd_file, commonest_targets
from sense_tagger.corpus.sources import Reading, survey
from sense_tagger.errors import SenseTaggerError
from sense_tagger.files import written_whole
from sense_tagger.lines import Line
from sense_tagger.progress import log, track
from sense_tagger.workspace.corpora import (
    ACPROSE,
    BNC,
    CORPORA_FOLDER,
    PHILO,
    SAMPLE,
    known_corpora,
    known_corpus,
    mark_complete,
    mark_licensed,
    mark_random,
    register,
)
from sense_tagger.workspace.index import (
    corpus_size,
    files_with_lines,
    forget_signatures,
    orphans,
    spread_lines,
    update_index,
)
from sense_tagger.workspace.store import Workspace, WorkspacePath, open_workspace

_LINES_SHOWN = 3
_FREE_EVERYWHERE = "life+70"
# These folders under ./corpora hold the project's own labels, not texts.
_NOT_CORPORA = ("labels", "synthetic")


@dataclass(frozen=True)
class CorpusEntry:
    name: str
    # None for imported lines, and for the corpora that need no path.
    path: Path | None
    # One of "ready", "not read yet" and "missing".
    state: str
    documents: int | None = None
    words: int | None = None
    lines: dict[str, int] = field(default_factory=dict)


@dataclass(frozen=True)
class AddedCorpus:
    name: str
    path: Path
    # By format, the number of files.
    formats: dict[str, int]
    documents: int
    rows: int
    # None for a concordance or table.
    words: int | None
    lines: dict[str, int]
    licensed: bool
    left_out: list[str]
    # The commonest targets of a concordance that is about no word that the workspace knows.
    unknown_targets: list[str]
    # A few of its lines, in which a misreading shows.
    examples: list[Line]
    # By file, the encoding of each that was found not to be UTF-8.
    encodings: dict[str, str]


@dataclass(frozen=True)
class Fetched:
    name: str
    path: Path
    books: int
    downloaded: int
    # Books that are free only in the US, and were not asked for.
    us_only_left_out: int


def list_corpora(*, workspace: WorkspacePath = None) -> list[CorpusEntry]:
    """The corpora that the workspace knows, then others that a command would find by name."""
    entries = {}
    with closing(Workspace(workspace, create=False)) as store:
        known = known_corpora(store)
        for name, corpus in known.items():
            size = corpus_size(store, corpus)
            state = "ready" if size.documents else "not read yet"
            state = "missing" if corpus.path and not corpus.path.exists() else state
            documents, words = (size.documents, size.words) if size.documents else (None, None)
            entries[name] = CorpusEntry(name, corpus.path, state, documents, words, size.lines)
    taken = {corpus.path for corpus in known.values()}
    at_hand: dict[str, Path | None] = {
        path.name: path
        for path in sorted(CORPORA_FOLDER.resolve().glob("[!.]*"))
        if path.is_dir() and path.name not in _NOT_CORPORA and path not in taken
    }
    if bnc := known[BNC].path if BNC in known else at_hand.get(BNC):
        at_hand.setdefault(ACPROSE, bnc)
    for name, path in (at_hand | {SAMPLE: None}).items():
        entries.setdefault(name, CorpusEntry(name, path, "not read yet"))
    return list(entries.values())


def add_corpus(
    name: str,
    path: str | Path,
    *,
    columns: str | None = None,
    encoding: str | None = None,
    complete: bool | None = None,
    free: bool | None = None,
    plain: bool = False,
    workspace: WorkspacePath = None,
) -> AddedCorpus:
    """Read a file, folder or archive as the corpus `name`. Labels under that name are kept.

    `complete` says that a concordance has every hit, and so is no sample of a larger corpus. `free`
    says that its lines may be passed on. `plain` reads every text file as prose.
    """
    path, name = Path(path).expanduser(), name.strip()
    if not name or name.lower() == SAMPLE.lower():
        raise SenseTaggerError(f"'{name}' cannot name a corpus of yours; choose another name.")
    sources, left_out = survey(path)
    if not sources:
        raise SenseTaggerError(
            f"{path} holds no file with an extension that is read, such as .txt, .xml or .csv; "
            "check the path, or see docs/formats.md."
        )
    with open_workspace(workspace) as store, store.transaction():
        earlier = known_corpus(store, name)
        name = earlier.name if earlier else name
        # What was said of one file does not hold for another.
        same = earlier if earlier and earlier.path == path.resolve() else None
        is_free = bool(same and same.reading.free) if free is None else free
        reading = Reading(encoding, columns, plain=plain, free=is_free)
        examined = {source.key: examine(source, reading) for source in sources}
        formats = Counter(format.name for format, _ in examined.values())
        if name.upper() == ACPROSE and "BNC XML" in formats:
            reading = replace(reading, genre=ACPROSE)
        corpus = register(store, name, path, reading)
        mark_random(store, corpus, False)
        mark_complete(store, corpus, bool(same and same.complete) if complete is None else complete)
        forget_signatures(store, corpus)
        update_index(store, corpus)
        if free and not orphans(store, corpus):
            mark_licensed(store, corpus, False)
        size = corpus_size(store, corpus)
        if not size.documents or size.words == 0:
            wanted = f"text of the type {reading.genre}" if reading.genre else "text"
            raise SenseTaggerError(f"{path} holds no {wanted}; check the path.")
        words, with_lines = store.words(), files_with_lines(store, corpus)
        if not with_lines:
            check_has_no_word(sources, reading, words)
        for source in sources:
            if with_lines and source.key not in with_lines:
                check_odd_file(source, examined[source.key], reading, words)
        examples = spread_lines(store, corpus, _LINES_SHOWN)
    few_lines = size.words is None and 2 * sum(size.lines.values()) < size.rows
    return AddedCorpus(
        name,
        path.resolve(),
        dict(formats.most_common()),
        size.documents,
        size.rows,
        size.words,
        size.lines,
        size.licensed,
        left_out,
        commonest_targets(sources[0], reading) if few_lines else [],
        examples,
        {key: own for key, (_, own) in examined.items() if own and own not in ("utf-8", encoding)},
    )


def fetch_corpus(
    name: str = PHILO,
    *,
    mirror: str | Path | None = None,
    us_only: bool = False,
    workspace: WorkspacePath = None,
) -> Fetched:
    """Get PHILO's books into ./corpora/PHILO. `us_only` adds those that are free only in the US."""
    if name.upper() != PHILO:
        raise SenseTaggerError(
            f"Only {PHILO} can be fetched; get {name} as corpora/README.md describes, then run: "
            f"sense-tagger corpus add {name} PATH"
        )
    source, folder = Mirror(mirror or DEFAULT_MIRROR), CORPORA_FOLDER / PHILO
    listed = philo_books()
    numbers = [n for n, book in listed.items() if us_only or book["rights"] == _FREE_EVERYWHERE]
    with open_workspace(workspace) as store:
        downloaded = _fetch_books(source, numbers, folder)
        known = known_corpora(store).get(PHILO)
        if known and known.path and known.path.exists() and known.path != folder.resolve():
            log.info("%s still means %s here; 'corpus add' would change that.", PHILO, known.path)
        else:
            update_index(store, register(store, PHILO, folder))
    books = sum((folder / f"pg{number}.txt").exists() for number in listed)
    return Fetched(PHILO, folder.resolve(), books, downloaded, len(listed) - books)


def _fetch_books(mirror: Mirror, numbers: list[str], folder: Path) -> int:
    """Books gather in a hidden folder until all are there, so an unfinished fetch is no corpus."""
    gathered = folder.with_name(f".{folder.name}-unfinished")
    names = {number: f"pg{number}.txt" for number in numbers}
    wanted = {number: name for number, name in names.items() if not (folder / name).exists()}
    missing = [number for number, name in wanted.items() if not (gathered / name).exists()]
    if missing:
        log.info("Fetching %d books, of about 1 MB each.", len(missing))
    for number in track(missing, f"Fetching {folder.name}"):
        book = mirror.book(number)
        with written_whole(gathered / names[number]) as draft:
            draft.write_bytes(book)
    if folder.exists():
        for name in wanted.values():
            shutil.move(gathered / name, folder / name)
    else:
        # An earlier attempt may have asked for other books.
        for other in set(gathered.glob("*.txt")) - {gathered / name for name in names.values()}:
            other.unlink()
        gathered.rename(folder)
    shutil.rmtree(gathered, ignore_errors=True)
    return len(missing)
