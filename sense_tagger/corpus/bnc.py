"""The XML edition of the British National Corpus."""

import html
import re
from collections.abc import Iterator

from sense_tagger.corpus.markup import Element, parse_xml, text_of
from sense_tagger.corpus.metadata import standard_meta
from sense_tagger.corpus.paragraphs import Paragraph, join_paragraphs
from sense_tagger.corpus.source_file import Reading, Source
from sense_tagger.errors import SenseTaggerError
from sense_tagger.lines import Document
from sense_tagger.tables import limits
from sense_tagger.tables.decoding import unreadable_as

# Nine tenths of the corpus is tags round single words, which carry their own spaces. Deleting
# those is several times faster than building elements for them.
_TAG = re.compile(rb"<[^<>]*+>")
_BLOCK_TAG = re.compile(rb"<(/?)(p|u|head|item|label|l|speaker|stage|note)(?: [^<>]*+)?>")
_TEXT_START = re.compile(rb"<[ws]text\b[^<>]*+>")
_TEXT_TYPE = re.compile(rb"""type=["'](\w+)""")
_ID = re.compile(rb"""<bncDoc\s[^<>]*?id=["'](\w+)""")
_HEADER_START, _HEADER_END = b"<teiHeader", b"</teiHeader>"


def read_bnc(source: Source, reading: Reading) -> Iterator[Document]:
    head, start = _read_head(source)
    genre = match[1].decode() if (match := _TEXT_TYPE.search(start[0])) else ""
    if reading.genre not in (None, genre):
        return
    data = source.read_bytes()
    if not data[-200:].rstrip().endswith(b"</bncDoc>"):
        raise SenseTaggerError(f"{source} is cut short; copy it again from the BNC.")
    header = head[head.find(_HEADER_START) : head.find(_HEADER_END) + len(_HEADER_END)]
    meta = _meta(parse_xml(header, source), genre)
    with unreadable_as("BNC XML", source):
        text, notes = join_paragraphs(_paragraphs(data[start.end() :]))
    key = match[1].decode() if (match := _ID.search(head)) else source.name
    yield Document(key, text, meta, notes=notes, licensed=True)


def _read_head(source: Source) -> tuple[bytes, re.Match[bytes]]:
    """The file up to its text, so that one of another type costs next to nothing."""
    head = b""
    with source.open() as file:
        while len(head) < limits.CELL_CHARACTERS and (more := file.read(len(head) or 32_768)):
            head += more
            if start := _TEXT_START.search(head):
                return head, start
    raise SenseTaggerError(f"{source} has no <wtext> or <stext>; copy it again from the BNC.")


def _paragraphs(body: bytes) -> Iterator[Paragraph]:
    start, notes_open = 0, 0
    for tag in (*_BLOCK_TAG.finditer(body), None):
        piece = body[start : tag.start() if tag else None].replace(b"</s>", b" ")
        if text := _TAG.sub(b"", piece).strip():
            yield html.unescape(text.decode()), notes_open > 0
        if tag:
            start = tag.end()
            if tag[2] == b"note" and not tag[0].endswith(b"/>"):
                notes_open += -1 if tag[1] else 1


def _meta(header: Element, genre: str) -> dict[str, str]:
    dates = [date.get("value") or text_of(date) for date in header.iterfind(".//imprint/date")]
    dates += [creation.get("date", "") for creation in header.iterfind(".//creation")]
    titles = header.findall(".//bibl/title") + header.findall(".//titleStmt/title")
    return standard_meta(
        {
            "title": text_of(titles[0])[:300] if titles else "",
            "author": "; ".join(map(text_of, header.iterfind(".//bibl/author"))),
            # An unknown date is written 0000.
            "year": next((date for date in dates if date.startswith(("1", "2"))), ""),
            "genre": genre,
            "class": text_of(header.find(".//classCode")),
        }
    )
