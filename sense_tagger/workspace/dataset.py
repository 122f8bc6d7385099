"""One word in one corpus, which is what has lines, labels, draws and rounds."""

import sqlite3
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from sense_tagger.lines import Line
from sense_tagger.words import Word
from sense_tagger.workspace.corpora import Corpus, known_corpora
from sense_tagger.workspace.index import corpus_size, find_line, read_lines
from sense_tagger.workspace.store import Workspace

# More lines than this are read in one pass over the corpus.
_MOST_LOOKED_UP = 2000


@dataclass(eq=False)
class Dataset:
    workspace: Workspace
    corpus: Corpus
    # A pull replaces this when an answer gives the word a sense: see `Word.as_offered`.
    word: Word

    def __str__(self) -> str:
        return f"'{self.word.name}' in {self.corpus.name}"

    @property
    def key(self) -> tuple[str, str]:
        return self.corpus.name, self.word.name

    def select(self, sql: str, *values: Any) -> sqlite3.Cursor:
        """For this package's modules. The first two parameters of `sql` are corpus and word."""
        return self.workspace.execute(sql, *self.key, *values)

    def lines(self) -> Iterator[Line]:
        """A stream, in the order of the corpus."""
        return read_lines(self.workspace, self.corpus, [self.word])

    def line_ids(self) -> list[str]:
        """In the order of the ids, which are hashes, and so as good as random."""
        sql = "SELECT id FROM lines WHERE corpus = ? AND word = ? ORDER BY id"
        return [line for (line,) in self.select(sql)]

    def find_line(self, identifier: str) -> Line | None:
        return find_line(self.workspace, self.corpus, self.word.name, identifier)

    def find_lines(self, ids: Sequence[str]) -> list[Line]:
        """In the order given. The corpus must have them all."""
        found = self.lines() if len(ids) > _MOST_LOOKED_UP else map(self.find_line, ids)
        by_id = {line.id: line for line in found if line}
        return [by_id[each] for each in ids]

    @property
    def size(self) -> int:
        return self.select("SELECT count(*) FROM lines WHERE corpus = ? AND word = ?").fetchone()[0]

    @property
    def licensed(self) -> bool:
        return corpus_size(self.workspace, self.corpus).licensed


def datasets_of(workspace: Workspace, word: Word, for_sample: bool | None = None) -> list[Dataset]:
    """The word in every corpus, or in those that share a model: the real ones, or the sample."""
    corpora = known_corpora(workspace).values()
    return [Dataset(workspace, c, word) for c in corpora if for_sample in (None, c.is_sample)]
