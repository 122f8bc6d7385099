"""Word documents, with their footnotes, and with tracked changes accepted."""

import io
import posixpath
from collections.abc import Iterator
from urllib.parse import unquote
from zipfile import ZipFile

from sense_tagger.corpus.markup import Element, Kind, parse_xml, read_paragraphs, tag_of, text_of
from sense_tagger.corpus.metadata import standard_meta
from sense_tagger.corpus.paragraphs import join_paragraphs
from sense_tagger.corpus.source_file import Reading, Source
from sense_tagger.corpus.tagged_words import untagged
from sense_tagger.lines import Document
from sense_tagger.tables import limits
from sense_tagger.tables.decoding import unreadable_as

# By the type of its relationship, the name that Word usually gives a part.
_USUAL = {
    "officeDocument": "word/document.xml",
    "core-properties": "docProps/core.xml",
    "footnotes": "word/footnotes.xml",
    "endnotes": "word/endnotes.xml",
}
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
        top = _USUAL | _related(archive, "", source)
        names = top | _related(archive, top["officeDocument"], source)
        body = parse_xml(archive.read(top["officeDocument"]), source)
        parts = {
            kind: parse_xml(archive.read(names[kind]), source)
            for kind in ("core-properties", "footnotes", "endnotes")
            if names[kind] in archive.namelist()
        }
    given = {tag_of(element): text_of(element) for element in parts.pop("core-properties", ())}
    paragraphs = untagged(
        (paragraph, is_note or root is not body)
        for root in (body, *parts.values())
        for paragraph, is_note in read_paragraphs(_only_text(root), _kind)
    )
    text, notes = join_paragraphs(paragraphs)
    meta = standard_meta({"title": given.get("title"), "author": given.get("creator")})
    yield Document(source.name, text, meta, notes=notes)


def _related(archive: ZipFile, part: str, source: Source) -> dict[str, str]:
    """By type, the parts that this one refers to. The package itself has no name."""
    folder, name = posixpath.split(part)
    listing = posixpath.join(folder, "_rels", f"{name}.rels")
    if listing not in archive.namelist():
        return {}
    return {
        posixpath.basename(link.get("Type", "")): posixpath.normpath(
            posixpath.join("/", folder, unquote(link.get("Target", "")))
        ).lstrip("/")
        for link in parse_xml(archive.read(listing), source)
    }


def _only_text(root: Element) -> Element:
    """Only <w:t> holds what the reader sees; other elements hold measurements and indentation."""
    for element in root.iter():
        element.tail = None
        if tag_of(element) != "t":
            element.text = "\u2011" if tag_of(element) == "noBreakHyphen" else None
    return root


def _kind(element: Element) -> Kind:
    return _KINDS.get(tag_of(element), Kind.INLINE)
