"""Word documents, with their footnotes, and with tracked changes accepted."""

import io
from collections.abc import Iterator
from zipfile import ZipFile

from sense_tagger.corpus.markup import Element, Kind, parse_xml, read_paragraphs, tag_of, text_of
from sense_tagger.corpus.metadata import standard_meta
from sense_tagger.corpus.paragraphs import join_paragraphs
from sense_tagger.corpus.source_file import Reading, Source
from sense_tagger.lines import Document
from sense_tagger.tables import limits
from sense_tagger.tables.decoding import unreadable_as

_BODY, _PROPERTIES = "word/document.xml", "docProps/core.xml"
_NOTES = ("word/footnotes.xml", "word/endnotes.xml")
_KINDS = {
    "p": Kind.BLOCK,
    **dict.fromkeys(("tab", "br", "cr"), Kind.SPACED),
    **dict.fromkeys(("del", "moveFrom", "instrText", "Fallback", "pPr"), Kind.SKIPPED),
    "txbxContent": Kind.NOTE,
}


def read_docx(source: Source, reading: Reading) -> Iterator[Document]:
    data = source.read_bytes()
    with unreadable_as("a Word document", source), ZipFile(io.BytesIO(data)) as archive:
        limits.check_unpacked_size(source, archive, limits.OFFICE_BYTES)
        names = [_BODY, *(name for name in (*_NOTES, _PROPERTIES) if name in archive.namelist())]
        parts = {name: parse_xml(archive.read(name), source) for name in names}
    given = {tag_of(element): text_of(element) for element in parts.pop(_PROPERTIES, ())}
    text, notes = join_paragraphs(
        (paragraph, is_note or name in _NOTES)
        for name, root in parts.items()
        for paragraph, is_note in read_paragraphs(_only_text(root), _kind)
    )
    meta = standard_meta({"title": given.get("title"), "author": given.get("creator")})
    yield Document(source.name, text, meta, notes=notes)


def _only_text(root: Element) -> Element:
    """Only <w:t> holds what the reader sees; other elements hold measurements and indentation."""
    for element in root.iter():
        element.tail = None
        if tag_of(element) != "t":
            element.text = "\u2011" if tag_of(element) == "noBreakHyphen" else None
    return root


def _kind(element: Element) -> Kind:
    return _KINDS.get(tag_of(element), Kind.INLINE)
