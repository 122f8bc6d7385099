"""Find the line that a row is about, or make it."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice

from sense_tagger.annotation.importing.decisions import is_yes
from sense_tagger.annotation.importing.quotations import Quotations
from sense_tagger.corpus.concordance import count_words, find_lines
from sense_tagger.corpus.results import FROM_CORPUS, users_cells
from sense_tagger.corpus.rows import RowProblem, TableRow, read_offset
from sense_tagger.corpus.scan import DocumentSummary, Scan
from sense_tagger.lines import Line
from sense_tagger.words import Word
from sense_tagger.workspace.corpora import (
    ACPROSE,
    CORPORA_FOLDER,
    SAMPLE,
    Corpus,
    find_corpus,
    known_corpora,
    names_licensed_corpus,
    register,
)
from sense_tagger.workspace.index import (
    find_line,
    ids_worded_like,
    read_lines,
    store_scan,
    update_index,
)
from sense_tagger.workspace.store import Workspace, unpack_line

# Stands where a file's name would, for lines whose only home is the store.
_IMPORTED = "(imported)"

NO_SUCH_LINE = "no line here has its id, and it has no text; add or fetch its corpus first"

Place = tuple[Corpus, Line]


class Placer:
    """Places rows for the corpus `name`, which is made only if some line has no other home."""

    def __init__(self, workspace: Workspace, name: str) -> None:
        self._workspace, self._name = workspace, name
        self.corpus = self._up_to_date(find_corpus(workspace, name))
        self._known = known_corpora(workspace)
        self._named: dict[str, Corpus | None] = {}
        self._quotations: dict[str, Quotations] = {}
        self._scan = Scan()
        self._made: dict[tuple[str, str], Line] = {}
        self._cut: dict[tuple[object, ...], Line] = {}
        self._occurrences: Counter[tuple[object, ...]] = Counter()
        self._repeats: dict[str, Counter[tuple[str, str]]] = defaultdict(Counter)
        # Labelled lines that a corpus with files does not have.
        self.outside: set[str] = set()

    def _up_to_date(self, corpus: Corpus | None) -> Corpus | None:
        if corpus and corpus.path and corpus.path.exists():
            update_index(self._workspace, corpus)
        return corpus

    def _own_corpus(self, row: TableRow) -> Corpus | None:
        name = row["corpus"]
        if name not in self._named:
            # A cell may name a corpus, but never send us to read an arbitrary path.
            at_hand = name in (*self._known, SAMPLE, ACPROSE) or (
                re.fullmatch(r"\w[\w -]{0,80}", name) and (CORPORA_FOLDER / name).is_dir()
            )
            corpus = find_corpus(self._workspace, name) if at_hand else None
            self._named[name] = self._up_to_date(corpus)
        return self._named[name]

    def _stored(self, corpus: Corpus, word: Word, identifier: str) -> Line | None:
        if line := find_line(self._workspace, corpus, word.name, identifier):
            return line
        sql = "SELECT line FROM labels WHERE corpus = ? AND word = ? AND line_id = ?"
        packed = self._workspace.value(sql, corpus.name, word.name, identifier)
        return unpack_line(packed, identifier) if packed else None

    def places_by_id(self, row: TableRow, words: Sequence[Word]) -> Iterator[Place]:
        """Every stored line with the row's id, the one to prefer first."""
        for corpus in (self.corpus, self._own_corpus(row), *self._known.values()):
            for word in words:
                if corpus and (line := self._stored(corpus, word, row.line_id or "")):
                    yield corpus, line

    def place(self, row: TableRow, word: Word) -> Place:
        """For a row whose id leads to no stored line."""
        line = self._as_written(row, word) or self._cut_out(row, word)
        if self.corpus is None:
            self.corpus = register(self._workspace, self._name, None)
        if self.corpus.path is None:
            return self.corpus, self._kept(self.corpus, line, row)
        alike = ids_worded_like(self._workspace, self.corpus, word.name, line.id)
        if not alike and not row.line_id:
            alike = self._quotations_of(self.corpus, word).ids_quoted_by(line)
        if line.id in alike or len(alike) == 1:
            found = self._stored(self.corpus, word, line.id if line.id in alike else alike[0])
            return self.corpus, found or line
        if row.line_id:
            self.outside.add(line.id)
            return self.corpus, line
        raise RowProblem(
            f"{self.corpus.name} has {len(alike) or 'no'} lines with these words round the target; "
            "import it under a new name to keep it as a line of its own"
        )

    def _quotations_of(self, corpus: Corpus, word: Word) -> Quotations:
        if word.name not in self._quotations:
            self._quotations[word.name] = Quotations(read_lines(self._workspace, corpus, [word]))
        return self._quotations[word.name]

    def _as_written(self, row: TableRow, word: Word) -> Line | None:
        """The line just as `tag` or `labels export` wrote it."""
        if not (row.line_id and row["hit"] and "left" in row.fields):
            return None
        start = read_offset(row["start"]) if row["start"] else len(row["left"])
        end = read_offset(row["end"]) if row["end"] else start + len(row["hit"])
        context = (row["left"], row["hit"], row["right"])
        key = row.document.key
        return Line(row.line_id, word.name, key, start, end, *context, is_yes(row["in_note"]))

    def _cut_out(self, row: TableRow, word: Word) -> Line:
        document = row.document
        if row.problem:
            raise RowProblem(row.problem)
        if not document.text.strip():
            raise RowProblem(NO_SUCH_LINE if row.line_id else "it has no text")
        same = (word.name, document.key, document.text, document.targets, row["id"])
        # Without an id, equal rows are repeats of a sentence, and each one counts.
        self._occurrences[*same, row["annotator"]] += not row["id"]
        key = (*same, self._occurrences[*same, row["annotator"]])
        if key not in self._cut:
            about = replace(document, cells={"word": word.name})
            lines = list(islice(find_lines(about, word, self._repeats[word.name]), 2))
            if len(lines) != 1:
                raise RowProblem(_why_no_line(row, word, len(lines)))
            self._cut[key] = replace(lines[0], id=row.line_id or lines[0].id)
        return self._cut[key]

    def _kept(self, corpus: Corpus, line: Line, row: TableRow) -> Line:
        key = (line.word, line.id)
        if known := self._made.get(key) or find_line(self._workspace, corpus, *key):
            return known
        self._made[key] = line
        self._scan.lines.append(line)
        cells = row.document.cells
        if row.line_id:
            cells = users_cells(cells)
            if row["corpus"] not in ("", corpus.name):
                cells[FROM_CORPUS] = row["corpus"]
        self._scan.cells[line.id] = cells
        licensed = is_yes(row["licensed"]) or names_licensed_corpus(row["corpus"])
        summary = self._scan.documents.setdefault(
            line.doc, DocumentSummary(line.doc, row.document.meta, licensed, True)
        )
        summary.rows += 1
        summary.words += count_words(row.document)
        return line

    def store_new_lines(self) -> int:
        if self.corpus and self._scan.lines:
            name, value = self.corpus.name, self._workspace.value
            # Listed as a file, the lines give way if the corpus is later given real files.
            earlier = value("SELECT count(*) FROM files WHERE corpus = ?", name)
            file = f"{_IMPORTED} {earlier + 1:06}"
            self._workspace.insert("files", corpus=name, key=file, signature="")
            store_scan(self._workspace, self.corpus, file, self._scan)
        return len(self._scan.lines)


def _why_no_line(row: TableRow, word: Word, lines: int) -> str:
    if lines:
        return f"it has several uses of '{word.name}'; give start and end, or mark one <<<so>>>"
    if not row.document.targets:
        return "it marks no target" if word.marked else f"its text has no form of '{word.name}'"
    start, end = row.document.targets[0]
    return (
        f"its target '{row.document.text[start:end][:40]}' is not a form of '{word.name}'; mend "
        "the row, or add the form to the word's file"
    )
