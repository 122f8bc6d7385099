"""The lines of each corpus, kept in step with its files."""

import json
import sqlite3
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from itertools import groupby
from pathlib import Path

from sense_tagger.corpus.licences import names_licensed_corpus, names_licensed_file
from sense_tagger.corpus.scan import DocumentSummary, Scan, scan_source
from sense_tagger.corpus.sources import Source, list_sources
from sense_tagger.errors import SenseTaggerError
from sense_tagger.lines import Line, digest, wording_of
from sense_tagger.progress import log, track
from sense_tagger.words import Word
from sense_tagger.workspace.corpora import Corpus, mark_licensed
from sense_tagger.workspace.store import Workspace

# Like `map`, but free to work elsewhere. It keeps the order.
ScanAll = Callable[[Callable[[Source], Scan], Sequence[Source]], Iterable[Scan]]

_LINE = "id, word, doc, start, end, left, target, right, in_note"
_ABOUT_LINES = ("labels", "draw_lines")
# A document that several files have is described by the first. SQLite takes the row of a min().
_DOCUMENTS = (
    "(SELECT key, meta, excerpt, words, min(file), sum(licensed) > 0 AS licensed, "
    "sum(rows) AS rows FROM documents WHERE corpus = ? GROUP BY key)"
)
# A packed line, with the document that the line of this id, corpus and word has now.
_IN_ITS_DOCUMENT = (
    "json_set(line, '$[2]', (SELECT doc FROM lines WHERE id = ?1 AND corpus = ?2 AND word = ?3))"
)
_IN_ORDER = "FROM lines INDEXED BY lines_in_order WHERE corpus = ?"


@dataclass(frozen=True)
class CorpusSize:
    documents: int
    rows: int
    # None for a concordance or table, which holds only the words round its hits.
    words: int | None
    licensed: bool
    lines: dict[str, int]


def update_index(workspace: Workspace, corpus: Corpus, scan_all: ScanAll = map) -> None:
    """Read the files that are new or changed. Each is stored whole, so an interrupt loses one."""
    if corpus.path is None:
        return
    if not corpus.path.exists():
        raise SenseTaggerError(
            f"The corpus {corpus.name} is no longer at {corpus.path}; its labels are safe, so give "
            f"its new place with: sense-tagger corpus add {corpus.name} PATH"
        )
    words = workspace.words()
    sought = digest(f"{corpus.reading}{[(word.name, word.forms) for word in words]}", 8)
    sources = {source.key: source for source in list_sources(corpus.path)}
    stored = dict(
        workspace.execute("SELECT key, signature FROM files WHERE corpus = ?", corpus.name)
    )
    stale = [s for s in sources.values() if stored.get(s.key) != f"{s.signature}/{sought}"]
    gone = stored.keys() - sources.keys()
    was_licensed = bool(stale or gone) and _has_licensed_files(workspace, corpus)
    with workspace.transaction():
        for key in gone:
            _forget_file(workspace, corpus, key)
    scans = scan_all(partial(scan_source, reading=corpus.reading, words=words), stale)
    for scan, source in zip(track(scans, f"Reading {corpus.name}", len(stale)), stale, strict=True):
        if names_licensed_file(Path(str(source))):
            for document in scan.documents.values():
                document.licensed |= document.excerpt
        with workspace.transaction():
            _forget_file(workspace, corpus, source.key)
            complete = store_scan(workspace, corpus, source.key, scan)
            # A file that repeats another's lines is read anew each time, in case the other goes.
            signature = f"{source.signature}/{sought}" if complete else ""
            workspace.insert("files", corpus=corpus.name, key=source.key, signature=signature)
    # The draws' lines can be as many as the corpus's, so they are searched only after a change.
    _follow_renamed_documents(workspace, corpus, with_draws=bool(stale or gone))
    if (stale or gone) and (lost := sum(map(len, orphans(workspace, corpus).values()))):
        if was_licensed:
            mark_licensed(workspace, corpus)
        log.info(
            "%d labelled lines are no longer in %s. Their labels are kept, train and export, but "
            "count in no share.",
            lost,
            corpus.name,
        )


def follow_renamed_files(workspace: Workspace, corpus: Corpus) -> None:
    """For an export, which must work even if the workspace is busy or a file cannot be read."""
    if workspace.value("SELECT 1 FROM labels WHERE corpus = ?", corpus.name):
        failures = suppress(SenseTaggerError, OSError, sqlite3.OperationalError)
        with failures, workspace.turn(wait=False), workspace.transaction():
            update_index(workspace, corpus)


def forget_signatures(workspace: Workspace, corpus: Corpus) -> None:
    """So that every file is read again, changed or not."""
    workspace.execute("UPDATE files SET signature = '' WHERE corpus = ?", corpus.name)


def free_documents(workspace: Workspace, corpus: Corpus) -> None:
    """For imported lines, once the user has said that all of them may be passed on."""
    workspace.execute("UPDATE documents SET licensed = 0 WHERE corpus = ?", corpus.name)
    mark_licensed(workspace, corpus, False)


def _has_licensed_files(workspace: Workspace, corpus: Corpus) -> bool:
    return bool(
        workspace.value("SELECT 1 FROM documents WHERE corpus = ? AND licensed", corpus.name)
    )


def _forget_file(workspace: Workspace, corpus: Corpus, key: str) -> None:
    workspace.execute("DELETE FROM files WHERE corpus = ? AND key = ?", corpus.name, key)
    for table in ("documents", "lines", "row_cells"):
        workspace.execute(f"DELETE FROM {table} WHERE corpus = ? AND file = ?", corpus.name, key)


def store_scan(workspace: Workspace, corpus: Corpus, file: str, scan: Scan) -> bool:
    """Add a file's documents and lines. False if the corpus had some of the lines already."""
    workspace.execute_many(
        "INSERT INTO documents VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
        (
            (corpus.name, d.key, file, json.dumps(d.meta), d.licensed, d.excerpt, d.words, d.rows)
            for d in scan.documents.values()
        ),
    )
    added = workspace.execute_many(
        f"INSERT OR IGNORE INTO lines VALUES ({', '.join('?' * 12)})",
        (
            (corpus.name, file, position, line.id, line.word, line.doc, line.start, line.end)
            + (line.left, line.target, line.right, line.in_note)
            for position, line in enumerate(scan.lines)
        ),
    )
    # A row may have hundreds of lines, and a long cell.
    cells = [scan.cells.get(line.id, {}) for line in scan.lines] if scan.cells else []
    workspace.execute_many(
        "INSERT INTO row_cells VALUES (?, ?, ?, ?)",
        (
            (corpus.name, file, position, json.dumps(own))
            for position, own in enumerate(cells)
            if not position or own != cells[position - 1]
        ),
    )
    return added == len(scan.lines)


def store_imported(workspace: Workspace, corpus: Corpus, scan: Scan) -> None:
    """Listed as a file, imported lines give way if the corpus is later given real files."""
    earlier = workspace.value("SELECT count(*) FROM files WHERE corpus = ?", corpus.name)
    file = f"(imported) {earlier + 1:06}"
    workspace.insert("files", corpus=corpus.name, key=file, signature="")
    store_scan(workspace, corpus, file, scan)


def orphans(workspace: Workspace, corpus: Corpus, table: str = "labels") -> dict[str, list[str]]:
    """By word, the ids of lines that `table` knows and the corpus no longer has."""
    rows = workspace.execute(
        f"SELECT DISTINCT word, line_id FROM {table} AS own WHERE corpus = ? AND NOT EXISTS "
        "(SELECT 1 FROM lines WHERE corpus = own.corpus AND word = own.word AND id = own.line_id)",
        corpus.name,
    )
    found = defaultdict(list)
    for word, identifier in rows:
        found[word].append(identifier)
    return dict(found)


def ids_worded_like(
    workspace: Workspace, corpus: Corpus, word: str, identifier: str, most: int = -1
) -> list[str]:
    """The lines that have the same words round their target, in whatever document."""
    wording = wording_of(identifier)
    rows = workspace.execute(
        "SELECT id FROM lines WHERE corpus = ? AND word = ? AND id > ? AND id < ? LIMIT ?",
        corpus.name,
        word,
        f"{wording}-",
        f"{wording}.",
        most,
    )
    return [row["id"] for row in rows]


def _follow_renamed_documents(workspace: Workspace, corpus: Corpus, with_draws: bool) -> None:
    """Renaming a file changes its lines' ids. Where the wording leaves no doubt, all follows."""
    for table in _ABOUT_LINES if with_draws else ("labels",):
        for word, identifiers in orphans(workspace, corpus, table).items():
            new_ids = {}
            with workspace.transaction():
                for old in identifiers:
                    namesakes = ids_worded_like(workspace, corpus, word, old, most=2)
                    if len(namesakes) == 1 and _move(workspace, corpus, word, old, namesakes[0]):
                        new_ids[old] = namesakes[0]
                _rename_sent_lines(workspace, corpus, word, new_ids)


def _rename_sent_lines(
    workspace: Workspace, corpus: Corpus, word: str, new_ids: Mapping[str, str]
) -> None:
    sent = workspace.execute(
        "SELECT key, line_id FROM sendings JOIN rounds ON round = rounds.id "
        "WHERE corpus = ? AND word = ?",
        corpus.name,
        word,
    )
    workspace.execute_many(
        f"UPDATE sendings SET line_id = ?1, line = {_IN_ITS_DOCUMENT} WHERE key = ?4",
        [(new_ids[line], corpus.name, word, key) for key, line in sent if line in new_ids],
    )


def _move(workspace: Workspace, corpus: Corpus, word: str, old: str, new: str) -> bool:
    """False if the new line has labels or a place in the draws of its own."""
    at_line, about = "corpus = ? AND word = ? AND line_id = ?", (corpus.name, word)
    if any(
        workspace.value(f"SELECT 1 FROM {t} WHERE {at_line}", *about, new) for t in _ABOUT_LINES
    ):
        return False
    for table in _ABOUT_LINES:
        workspace.execute(f"UPDATE {table} SET line_id = ? WHERE {at_line}", new, *about, old)
    workspace.execute(
        f"UPDATE labels SET line = {_IN_ITS_DOCUMENT} WHERE corpus = ?2 AND word = ?3 AND "
        "line_id = ?1",
        new,
        *about,
    )
    return True


def read_lines(workspace: Workspace, corpus: Corpus, words: Iterable[Word]) -> Iterator[Line]:
    """Stream the lines of these words, in the order of the corpus."""
    names = [word.name for word in words]
    rows = workspace.execute(
        f"SELECT {_LINE} {_IN_ORDER} AND word IN ({', '.join('?' * len(names))}) "
        "ORDER BY file, position",
        corpus.name,
        *names,
    )
    return (Line(*row) for row in rows)


def read_places(workspace: Workspace, corpus: Corpus, word: str) -> list[tuple[str, str, int]]:
    """Each line's id, document and whether it is in a note, which is quicker than with its text."""
    sql = f"SELECT id, doc, in_note {_IN_ORDER} AND word = ? ORDER BY file, position"
    return list(map(tuple, workspace.execute(sql, corpus.name, word)))


def find_line(workspace: Workspace, corpus: Corpus, word: str, identifier: str) -> Line | None:
    sql = f"SELECT {_LINE} FROM lines WHERE corpus = ? AND word = ? AND id = ?"
    row = workspace.execute(sql, corpus.name, word, identifier).fetchone()
    return Line(*row) if row else None


def files_with_lines(workspace: Workspace, corpus: Corpus) -> set[str]:
    return {
        row["file"] for row in workspace.execute(f"SELECT DISTINCT file {_IN_ORDER}", corpus.name)
    }


def spread_lines(workspace: Workspace, corpus: Corpus, most: int) -> list[Line]:
    """Lines at even steps from the first to the last."""
    last = workspace.value(f"SELECT count(*) {_IN_ORDER}", corpus.name) - 1
    places = sorted({last * step // (most - 1) for step in range(most)}) if last >= 0 else []
    sql = f"SELECT {_LINE} {_IN_ORDER} ORDER BY file, position LIMIT 1 OFFSET ?"
    return [Line(*workspace.execute(sql, corpus.name, place).fetchone()) for place in places]


def read_cells(workspace: Workspace, corpus: Corpus) -> dict[str, Mapping[str, str]]:
    """By line id, the user's own cells, for lines that came from a table."""
    found: dict[str, Mapping[str, str]] = {}
    sql = "SELECT file, position, cells FROM row_cells WHERE corpus = ? ORDER BY file, position"
    for file, rows in groupby(workspace.execute(sql, corpus.name), key=lambda row: row["file"]):
        starts, cells = zip(
            *((row["position"], json.loads(row["cells"])) for row in rows), strict=True
        )
        lines = workspace.execute(
            f"SELECT id, position {_IN_ORDER} AND file = ? ORDER BY position", corpus.name, file
        )
        for identifier, position in lines:
            if (place := bisect_right(starts, position)) and cells[place - 1]:
                found[identifier] = cells[place - 1]
    return found


def read_summaries(workspace: Workspace, corpus: Corpus) -> dict[str, DocumentSummary]:
    rows = workspace.execute(
        f"SELECT key, meta, licensed, excerpt, words, rows FROM {_DOCUMENTS}", corpus.name
    )
    return {key: DocumentSummary(key, json.loads(meta), *rest) for key, meta, *rest in rows}


def corpus_size(workspace: Workspace, corpus: Corpus) -> CorpusSize:
    documents, rows, words, excerpt, licensed = workspace.execute(
        "SELECT count(*), total(rows), total(words), max(excerpt), max(licensed) "
        f"FROM {_DOCUMENTS}",
        corpus.name,
    ).fetchone()
    sql = "SELECT word, count(*) FROM lines WHERE corpus = ? GROUP BY word ORDER BY 2 DESC"
    lines = dict(workspace.execute(sql, corpus.name))
    licensed = licensed or workspace.value(
        "SELECT licensed FROM corpora WHERE name = ?", corpus.name
    )
    licensed = bool(licensed) or names_licensed_corpus(corpus.name)
    return CorpusSize(documents, int(rows), None if excerpt else int(words), licensed, lines)
