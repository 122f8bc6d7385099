"""Saved entries of the Stanford Encyclopedia of Philosophy: the article and nothing else."""

from collections.abc import Iterator
from pathlib import PurePosixPath

from sense_tagger.corpus.html_page import html_kind, html_meta, parse_html
from sense_tagger.corpus.markup import Element, Kind, read_paragraphs, text_of
from sense_tagger.corpus.paragraphs import join_paragraphs
from sense_tagger.corpus.source_file import Reading, Source
from sense_tagger.lines import Document

_NOT_THE_ARTICLE = (
    *("pubinfo", "toc", "bibliography", "academic-tools", "other-internet-resources"),
    *("related-entries", "acknowledgments"),
)


def read_sep(source: Source, reading: Reading) -> Iterator[Document]:
    root = parse_html(source.read_bytes(), source, reading.encoding)
    article = next(root.iterfind(".//*[@id='aueditable']"), root)
    # Older editions mark the end of the article only by this heading.
    for heading in article.findall("h2"):
        if text_of(heading) == "Bibliography" and heading.getparent() is article:
            del article[article.index(heading) :]
    text, notes = join_paragraphs(read_paragraphs(article, _kind))
    if PurePosixPath(source.name).stem == "notes":
        notes = ((0, len(text)),)
    yield Document(source.name, text, html_meta(root), notes=notes, licensed=True)


def _kind(element: Element) -> Kind:
    return Kind.SKIPPED if element.get("id") in _NOT_THE_ARTICLE else html_kind(element)
