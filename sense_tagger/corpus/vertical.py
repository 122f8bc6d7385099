"""Vertical text, as CWB and Sketch Engine take it: one token or one tag on each line."""

import html
import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from sense_tagger.corpus.metadata import standard_meta
from sense_tagger.corpus.paragraphs import Paragraph, join_paragraphs, space_between
from sense_tagger.corpus.source_file import Reading, Source
from sense_tagger.lines import Document
from sense_tagger.tables.decoding import rows_of

_TAG = re.compile(r"<(/?)([A-Za-z_!?][\w:.-]*+)([^\t]*)>")
_ATTRIBUTE = re.compile(r"""(?<![\w:.-])([\w:.-]++)=(?:"([^"]*+)"|'([^']*+)')""")
_ENTITY = re.compile(r"&#?\w{1,10};")
_DOCUMENTS = ("text", "doc")
_BLOCKS = ("p", "head", "u", "sp", "item", "div", "caption", "note")


def is_vertical(head: str) -> bool:
    rows = [row.strip() for row in head.split("\n")[:-1] if row.strip()]
    tokens = [row for row in rows if not row.startswith("<")]
    single = sum(" " not in row.partition("\t")[0] for row in tokens)
    sentences = any(re.fullmatch(r"<(?:s|p|text|doc)(?: [^<>]*)?>", row) for row in rows)
    return sentences and single > max(0.95 * len(tokens), len(rows) / 3)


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
    rows = rows_of(source.read_text(reading.encoding), source)
    for number, found in enumerate(_texts(rows), 1):
        key = found.attributes.pop("id", "") or source.name + (f"#{number}" if number > 1 else "")
        text, notes = join_paragraphs(found.paragraphs)
        yield Document(key, text, standard_meta(found.attributes), notes=notes)


def _texts(rows: Iterator[str]) -> Iterator[_Text]:
    text, glued, in_word = _Text(), False, False
    for row in map(str.strip, rows):
        if not (tag := _TAG.fullmatch(row)):
            if token := _unescaped(row.partition("\t")[0]):
                spaced = text.pieces and not glued
                text.pieces += [space_between(text.pieces[-1], token) if spaced else "", token]
                glued = in_word
        elif tag[2] in _DOCUMENTS:
            text.end_paragraph()
            if text.paragraphs:
                yield text
            if text.paragraphs or tag[1]:
                text = _Text()
            for name, double, single in _ATTRIBUTE.findall(tag[3]):
                text.attributes[name] = _unescaped(double or single)
        elif tag[2] in _BLOCKS:
            text.end_paragraph()
            if tag[2] == "note":
                text.in_note = not tag[1] and not tag[3].endswith("/")
        elif tag[2] in ("g", "w"):
            # <g/> glues two tokens, and <w> holds the tokens of one written word.
            glued, in_word = tag[2] == "g", tag[2] == "w" and not tag[1]
    text.end_paragraph()
    if text.paragraphs:
        yield text


def _unescaped(text: str) -> str:
    return _ENTITY.sub(lambda entity: html.unescape(entity[0]), text) if "&" in text else text
