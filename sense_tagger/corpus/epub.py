"""EPUB books: the chapters, in reading order."""

import io
import posixpath
from collections.abc import Iterator
from urllib.parse import unquote
from zipfile import ZipFile

from sense_tagger.corpus.gutenberg import read_book
from sense_tagger.corpus.html_page import html_kind, parse_html
from sense_tagger.corpus.markup import Element, Kind, parse_xml, read_paragraphs, text_of
from sense_tagger.corpus.metadata import standard_meta
from sense_tagger.corpus.paragraphs import join_paragraphs
from sense_tagger.corpus.source_file import Reading, Source
from sense_tagger.errors import SenseTaggerError
from sense_tagger.lines import Document
from sense_tagger.tables import limits
from sense_tagger.tables.decoding import unreadable_as

_LOCKS = "META-INF/encryption.xml"
_KINDS = {
    **dict.fromkeys(("footnote", "endnote", "rearnote", "footnotes", "endnotes"), Kind.NOTE),
    **dict.fromkeys(("noteref", "pagebreak", "toc", "landmarks"), Kind.SKIPPED),
}


def read_epub(source: Source, reading: Reading) -> Iterator[Document]:
    data = source.read_bytes()
    with unreadable_as("an EPUB book", source), ZipFile(io.BytesIO(data)) as archive:
        limits.check_unpacked_size(source, archive, limits.OFFICE_BYTES)
        container = parse_xml(archive.read("META-INF/container.xml"), source)
        path = container.find(".//{*}rootfile").get("full-path")
        package = parse_xml(archive.read(path), source)
        chapters = _chapters(package, posixpath.dirname(path))
        _check_unlocked(archive, chapters, source)
        text, notes = join_paragraphs(
            paragraph
            for chapter in chapters
            for paragraph in read_paragraphs(_page(archive.read(chapter), source), _kind)
        )
    about = {
        name: text_of(package.find(f".//{{*}}{name}")) for name in ("title", "creator", "date")
    }
    book = read_book(source.name, text)
    yield Document(source.name, text, standard_meta(about), book.body if book else None, notes)


def _chapters(package: Element, folder: str) -> list[str]:
    files = {
        item.get("id"): posixpath.normpath(posixpath.join(folder, unquote(item.get("href"))))
        for item in package.iterfind(".//{*}manifest/{*}item")
        if "html" in item.get("media-type", "") and "nav" not in item.get("properties", "").split()
    }
    order = dict.fromkeys(item.get("idref") for item in package.iterfind(".//{*}spine/{*}itemref"))
    return [files[name] for name in order if name in files]


def _check_unlocked(archive: ZipFile, chapters: list[str], source: Source) -> None:
    """Free books lock their fonts in the same way."""
    if _LOCKS in archive.namelist():
        locks = parse_xml(archive.read(_LOCKS), source).iterfind(".//{*}CipherReference")
        if not {unquote(lock.get("URI", "")) for lock in locks}.isdisjoint(chapters):
            raise SenseTaggerError(f"{source} is locked by its seller (DRM); get an unlocked copy.")


def _page(data: bytes, source: Source) -> Element:
    # To an HTML parser, XHTML's empty <title/> or <script/> would hold the rest of the chapter.
    for tag in (b"title", b"script", b"style"):
        data = data.replace(b"<%s/>" % tag, b"")
    return parse_html(data, source)


def _kind(element: Element) -> Kind:
    kinds = (_KINDS[kind] for kind in element.get("epub:type", "").split() if kind in _KINDS)
    return next(kinds, None) or html_kind(element)
