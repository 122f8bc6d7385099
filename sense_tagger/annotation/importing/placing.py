"""Find the line that a row is about, or make it."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice

from sense_tagger.annotation.importing.decisions import is_yes
from sense_tagger.corpus.concordance import count_words, find_lines
from sense_tagger.corpus.quotations import Quotations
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
    known_corpus,
    register,
)
from sense_tagger.workspace.dataset import Dataset
from sense_tagger.workspace.index import (
    find_line,
    ids_worded_like,
    store_imported,
    update_index,
)
from sense_tagger.workspace.labels import labelled_line
from sense_tagger.workspace.store import Workspace

NO_SUCH_LINE = "no line here has its id, and it has no text; add or fetch its corpus first"

Place = tuple[Corpus, Line]


class Placer:
    """Places rows for the corpus `name`, which is made only if some line has no other home."""

    def __init__(self, workspace: Workspace, name: str, rows: Sequence[TableRow]) -> None:
        self.workspace, self._name = workspace, name
        self.corpus = self._default = self._up_to_date(find_corpus(workspace, name))
        self._known = known_corpora(workspace)
        self._named: dict[str, Corpus | None] = {}
        self._sources = {(r["corpus"], r["word"]) for r in rows if r.line_id and r["corpus"]}
        self._source_names = {corpus.lower() for corpus, _ in self._sources}
        self._quotations: dict[tuple[str, str], Quotations] = {}
        self._scans: dict[Corpus, Scan] = defaultdict(Scan)
        self._made: dict[tuple[str, str, str], Line] = {}
        self._cut: dict[tuple[object, ...], Line] = {}
        self._occurrences: Counter[tuple[object, ...]] = Counter()
        self._repeats: dict[str, Counter[tuple[str, str]]] = defaultdict(Counter)
        # Labelled lines that a corpus with files does not have.
        self.outside: set[str] = set()

    def _up_to_date(self, corpus: Corpus | None) -> Corpus | None:
        if corpus and corpus.path and corpus.path.exists():
            update_index(self.workspace, corpus)
        return corpus

    def _own_corpus(self, row: TableRow) -> Corpus | None:
        name = row["corpus"]
        if name not in self._named:
            # A cell may name a corpus, but never send us to read an arbitrary path.
            at_hand = name in (*self._known, SAMPLE, ACPROSE) or (
                re.fullmatch(r"\w[\w -]{0,80}", name) and (CORPORA_FOLDER / name).is_dir()
            )
            corpus = find_corpus(self.workspace, name) if at_hand else None
            self._named[name] = self._up_to_date(corpus)
        return self._named[name]

    def _keeps_apart(self, row: TableRow) -> bool:
        """Whether the row is one of several corpora's, and so must stay with its own."""
        if not (row.line_id and row["corpus"]) or len(self._source_names) < 2:
            return False
        shares_word = sum(word == row["word"] for _, word in self._sources) > 1
        return (
            shares_word
            or bool(self.corpus and self.corpus.path)
            or self._name.lower() in self._source_names
        )

    def _stored(self, corpus: Corpus, word: Word, identifier: str) -> Line | None:
        dataset = Dataset(self.workspace, corpus, word)
        return dataset.find_line(identifier) or labelled_line(dataset, identifier)

    def places_by_id(self, row: TableRow, words: Sequence[Word]) -> Iterator[Place]:
        """Every stored line with the row's id, the one to prefer first."""
        corpora = [self.corpus, self._own_corpus(row), *self._known.values()]
        if self._keeps_apart(row):
            others = (c for c in corpora if c and c.name.lower() not in self._source_names)
            corpora = [self._own_corpus(row), *others]
        for corpus in corpora:
            for word in words:
                if corpus and (line := self._stored(corpus, word, row.line_id or "")):
                    yield corpus, line

    def _home(self, row: TableRow) -> Corpus:
        if not self._keeps_apart(row):
            self._default = self._default or register(self.workspace, self._name, None)
            return self._default
        name = row["corpus"]
        found = self._own_corpus(row) or known_corpus(self.workspace, name)
        self._named[name] = home = found or register(self.workspace, name, None)
        return home

    def place(self, row: TableRow, word: Word) -> Place:
        """For a row whose id leads to no stored line."""
        line = self._as_written(row, word) or self._cut_out(row, word)
        if (corpus := self._home(row)).path is None:
            return corpus, self._kept(corpus, line, row)
        alike = ids_worded_like(self.workspace, corpus, word.name, line.id)
        if not alike and not row.line_id:
            alike = self._quotations_of(Dataset(self.workspace, corpus, word)).ids_quoted_by(line)
        if line.id in alike or len(alike) == 1:
            found = self._stored(corpus, word, line.id if line.id in alike else alike[0])
            return corpus, found or line
        if row.line_id:
            self.outside.add(line.id)
            return corpus, line
        raise RowProblem(
            f"{corpus.name} has {len(alike) or 'no'} lines with these words round the target; "
            "import it under a new name to keep it as a line of its own"
        )

    def _quotations_of(self, dataset: Dataset) -> Quotations:
        if dataset.key not in self._quotations:
            self._quotations[dataset.key] = Quotations(dataset.lines())
        return self._quotations[dataset.key]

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
        key = (corpus.name, line.word, line.id)
        if known := self._made.get(key) or find_line(self.workspace, corpus, *key[1:]):
            return known
        self._made[key], scan = line, self._scans[corpus]
        scan.lines.append(line)
        cells = row.document.cells
        if row.line_id:
            cells = users_cells(cells)
            if row["corpus"] not in ("", corpus.name):
                cells[FROM_CORPUS] = row["corpus"]
        scan.cells[line.id] = cells
        summary = scan.documents.setdefault(
            line.doc, DocumentSummary(line.doc, row.document.meta, False, True)
        )
        summary.rows += 1
        summary.words += count_words(row.document)
        return line

    def store_new_lines(self) -> Counter[str]:
        """Gives their number, by corpus."""
        for corpus, scan in self._scans.items():
            store_imported(self.workspace, corpus, scan)
        return Counter(corpus for corpus, _, _ in self._made)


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
