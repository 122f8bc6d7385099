"""Vertical text, as CWB and taggers write it: one token or one tag on each line."""

import html
import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from sense_tagger.corpus.annotated_text import (
    BLOCK_TAGS,
    DOCUMENT_TAGS,
    TEXT_NUMBER,
    attributes_of,
    unescaped,
)
from sense_tagger.corpus.metadata import standard_meta
from sense_tagger.corpus.paragraphs import Paragraph, join_paragraphs, space_between
from sense_tagger.corpus.source_file import Reading, Source
from sense_tagger.corpus.tagged_words import tag_remover
from sense_tagger.corpus.token_columns import TokenColumns, find_token_columns
from sense_tagger.lines import Document
from sense_tagger.tables.decoding import rows_of, unreadable_as, with_one_newline

_TAG = re.compile(r"<(/?)([A-Za-z_!?][\w:.-]*+)([^\t]*)>")
_STRUCTURE = re.compile(r"^<(?:s|p|text|doc)(?: [^<>]*)?>[ \t]*$", re.MULTILINE)
_COMMENT = re.compile(r"#(?:(?:[^\W\d]| )[^\t]* |\w+=)[^\t]*$")
_SAMPLE_CHARACTERS = 65_536


def has_token_columns(head: str) -> bool:
    return find_token_columns(head) is not None


def is_vertical(head: str) -> bool:
    """Whether it has tags for its sentences or texts, and single tokens between them."""
    if not _STRUCTURE.search(head):
        return False
    rows = [row.strip() for row in head.split("\n")[:-1] if row.strip()]
    tokens = [row for row in rows if not row.startswith("<")]
    single = sum(" " not in row.partition("\t")[0] for row in tokens)
    return single > max(0.95 * len(tokens), len(rows) / 3)


@dataclass
class _Text:
    attributes: dict[str, str] = field(default_factory=dict)
    paragraphs: list[Paragraph] = field(default_factory=list)
    pieces: list[str] = field(default_factory=list)
    in_note: bool = False

    def end_paragraph(self) -> None:
        if self.pieces:
            self.paragraphs.append(("".join(self.pieces), self.in_note))
            self.pieces = []


def read_vertical(source: Source, reading: Reading) -> Iterator[Document]:
    contents = source.read_text(reading.encoding)
    head = with_one_newline(contents[:_SAMPLE_CHARACTERS])
    if not (columns := find_token_columns(head)) and (untag := tag_remover(head)):
        contents = untag(contents)
    with unreadable_as("vertical text", source):
        tokens = _tokens(rows_of(contents, source), columns or TokenColumns())
        for number, found in enumerate(_texts(tokens), 1):
            unnamed = source.name + (f"#{number}" if number > 1 else "")
            key = found.attributes.pop("id", "") or unnamed
            text, notes = join_paragraphs(found.paragraphs)
            yield Document(key, text, standard_meta(found.attributes), notes=notes)


def _tokens(rows: Iterator[str], columns: TokenColumns) -> Iterator[str]:
    """Each row's word or tag. Other ways of beginning a document are given as tags too."""
    doc, previous = None, ""
    for row in rows:
        row = row.strip(" \r\n") if columns.word else row.strip()
        if row.startswith("<") and _TAG.fullmatch(row.strip()):
            yield row.strip()
            continue
        if not row or row.strip() == columns.header:
            continue
        cells = columns.cells(row)
        if row.startswith("#") and len(cells) != columns.width and _COMMENT.match(row):
            continue
        token = cells[columns.word if columns.word < len(cells) else 0].strip()
        if columns.doc is not None and columns.doc < len(cells) and cells[columns.doc] != doc:
            doc = cells[columns.doc]
            yield f'<text id="{html.escape(doc)}">'
        if number := TEXT_NUMBER.fullmatch(token):
            yield f'<text id="{number[1]}">'
        elif token == "-DOCSTART-":
            yield "<text>"
        elif token == previous == "@":
            yield "<gap/>"
        elif token:
            yield token
        previous = token


def _texts(tokens: Iterator[str]) -> Iterator[_Text]:
    text, glued, in_word = _Text(), False, False
    for row in tokens:
        if not (tag := _TAG.fullmatch(row)):
            token = unescaped(row)
            spaced = text.pieces and not glued
            text.pieces += [space_between(text.pieces[-1], token) if spaced else "", token]
            glued = in_word
        elif tag[2] in DOCUMENT_TAGS:
            text.end_paragraph()
            if text.paragraphs:
                yield text
            if text.paragraphs or tag[1]:
                text = _Text()
            text.attributes |= attributes_of(tag[3])
        elif tag[2] in BLOCK_TAGS:
            text.end_paragraph()
            if tag[2] == "note":
                text.in_note = not tag[1] and not tag[3].endswith("/")
        elif tag[2] == "gap" and text.pieces[-1:] == ["@"]:
            # COCA puts a run of @ where it has cut words out.
            text.pieces.pop()
            text.end_paragraph()
        elif tag[2] in ("g", "w"):
            # <g/> glues two tokens, and <w> holds the tokens of one written word.
            glued, in_word = tag[2] == "g", tag[2] == "w" and not tag[1]
    text.end_paragraph()
    if text.paragraphs:
        yield text
