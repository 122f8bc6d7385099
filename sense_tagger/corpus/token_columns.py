"""Tell a file that has a token on each line, and which of its columns holds the words."""

import csv
import re
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import mode

from sense_tagger.corpus.function_words import place_of_words, runs_on
from sense_tagger.corpus.layouts import most
from sense_tagger.corpus.tagged_words import TAG
from sense_tagger.tables.header import SAMPLE_ROWS, column_key

_WORD_NAMES = ("word", "token", "form", "wordform", "orth", "text")
_DOC_NAMES = ("docid", "doc", "textid", "document", "file")
_TAG_NAMES = ("lemma", "pos", "upos", "xpos", "tag", "postag")
_NO_TOKEN = re.compile(r"<[^\t]*>\s*$|#[ #\w]|@@\d|-DOCSTART-|\s*$")
_WORD = re.compile(r"\D+")
_ENDS_A_CLAUSE = re.compile(r"[a-z][.,;?!]$")
_SENTENCE_ENDS = frozenset(".?!")
# No text has so many words without repeating one.
_WORD_LIST = 50


@dataclass(frozen=True)
class TokenColumns:
    # None stands for any run of spaces.
    separator: str | None = "\t"
    quoted: bool = False
    width: int = 1
    word: int = 0
    doc: int | None = None
    header: str | None = None

    def cells(self, row: str) -> list[str]:
        if self.quoted and '"' in row:
            return next(csv.reader([row.replace('\\"', '""')], delimiter=self.separator or " "))
        return row.split(self.separator)


def find_token_columns(head: str) -> TokenColumns | None:
    rows = head.split("\n", 2 * SAMPLE_ROWS)[: 2 * SAMPLE_ROWS]
    rows = [row.strip(" \r") for row in rows if not _NO_TOKEN.match(row)]
    if len(rows) < 3:
        return None
    for separator in ("\t", None, ",", ";"):
        # Nearly every row has as many, which rules out prose at little cost.
        counts = [row.count(separator) if separator else len(row.split()) - 1 for row in rows]
        even = (usual := mode(counts)) and 2 * counts.count(usual) > len(rows)
        # Unless a quoted cell holds the token's sentence, commas and all.
        if not even and not (separator and _names_a_tag(rows[0][:1_000].split(separator))):
            continue
        quoted = separator in (",", ";") or most(rows, lambda row: row.startswith('"'))
        table = list(map(TokenColumns(separator, quoted).cells, rows))
        width = mode(map(len, table))
        tokens = [cells for cells in table if len(cells) == width]
        if 10 * len(tokens) < 8 * len(table):
            continue
        if places := _by_names(table[0], tokens) or _by_contents(tokens):
            word, doc, named = places
            header = rows[0].strip() if named else None
            return TokenColumns(separator, quoted, width, word, doc, header)
    return None


def _names_a_tag(top: Sequence[str]) -> bool:
    return len(top) > 1 and any(column_key(cell) in _TAG_NAMES for cell in top)


def _by_names(top: Sequence[str], rows: Sequence[list[str]]) -> tuple[int, int | None, bool] | None:
    # R's header has no cell for the rows' names.
    keys = [""] * (len(rows[-1]) - len(top)) + list(map(column_key, top))
    word, doc, tag = (
        next((keys.index(name) for name in names if name in keys), None)
        for names in (_WORD_NAMES, _DOC_NAMES, _TAG_NAMES)
    )
    if word is None or tag is None or len(keys) != len(rows[-1]):
        return None
    columns = list(zip(*rows, strict=True))
    # udpipe gives each token its whole sentence too.
    own = [cells for cells in columns if 3 * _changes(cells) >= len(cells)]
    return (word, doc, True) if _are_tokens(own) and _is_text(columns[word]) else None


def _by_contents(rows: Sequence[list[str]]) -> tuple[int, None, bool] | None:
    """The words are in a column that has neither numbers, nor tags, nor one name all over."""
    columns = list(zip(*rows, strict=True))
    tags = [most(cells, TAG.fullmatch) for cells in columns]
    places = [
        place
        for place, cells in enumerate(columns)
        if not tags[place] and most(cells, _WORD.fullmatch) and 2 * _changes(cells) >= len(cells)
    ]
    if not places or not _are_tokens(columns):
        return None
    word = places[place_of_words([columns[place] for place in places]) or 0]
    # Sentences that all begin with "I" have no column of tags.
    tagged = any(tag and len(set(cells)) > 1 for tag, cells in zip(tags, columns, strict=True))
    tagged = tagged or not _SENTENCE_ENDS.isdisjoint(columns[word])
    return (word, None, False) if tagged and _is_text(columns[word]) else None


def _changes(cells: Sequence[str]) -> int:
    return sum(map(str.__ne__, cells, cells[1:]))


def _are_tokens(columns: Sequence[Sequence[str]]) -> bool:
    """Not phrases, nor the words of sentences that happen to be equally long."""
    return not any(
        most(cells, lambda cell: " " in cell.strip() or _ENDS_A_CLAUSE.search(cell))
        for cells in columns
    )


def _is_text(words: Sequence[str]) -> bool:
    """A list of words has no sentences and few function words, or has each word only once."""
    sentences = runs_on(words) or not _SENTENCE_ENDS.isdisjoint(words)
    return sentences and (len(words) < _WORD_LIST or len(set(words)) < len(words))
