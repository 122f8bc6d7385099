"""Saved web pages."""

import re
from collections.abc import Iterator

from sense_tagger.corpus.markup import Element, Kind, read_paragraphs, text_of
from sense_tagger.corpus.metadata import standard_meta
from sense_tagger.corpus.paragraphs import join_paragraphs
from sense_tagger.corpus.source_file import Reading, Source
from sense_tagger.errors import SenseTaggerError
from sense_tagger.lines import Document
from sense_tagger.tables.decoding import decoded, unreadable_as

_KINDS = {
    **dict.fromkeys(("head", "script", "style", "nav", "footer", "noscript"), Kind.SKIPPED),
    **dict.fromkeys(("template", "svg", "iframe", "select", "button", "textarea"), Kind.SKIPPED),
    **dict.fromkeys(("p", "div", "li", "dt", "dd", "blockquote", "pre", "tr", "hr"), Kind.BLOCK),
    **dict.fromkeys(("h1", "h2", "h3", "h4", "h5", "h6", "header", "section"), Kind.BLOCK),
    **dict.fromkeys(("article", "main", "aside", "ul", "ol", "table", "center"), Kind.BLOCK),
    **dict.fromkeys(("figure", "figcaption", "caption", "address", "details"), Kind.BLOCK),
    **dict.fromkeys(("br", "td", "th"), Kind.SPACED),
}
_NOTE = re.compile(r"(?:^|\s)(?:doc-)?(?:foot|end|side)notes?(?:\s|$)")
_BOILERPLATE = re.compile(r"(?:^|\s)(?:navigation|banner|contentinfo|pg-boilerplate)(?:\s|$)")
# Browsers read these as Windows-1252. lxml gives the first for a page that declares nothing.
_WESTERN = ("iso-8859-1", "us-ascii")
_DEEPEST = 2048
_META_NAMES = {
    "title": ("citation_title", "dc.title"),
    "author": ("citation_author", "dc.creator", "author"),
    "year": ("citation_publication_date", "dcterms.issued", "dc.date", "date"),
}


def _is_too_deep(root: Element | None) -> bool:
    """libxml2 sets this limit itself, but not the older one that lxml brings to Windows."""
    level = [] if root is None else [root]
    for _ in range(_DEEPEST):
        if not (level := [child for element in level for child in element]):
            return False
    return True


def parse_html(data: bytes, source: Source, encoding: str | None = None) -> Element:
    from lxml import etree

    # Left to itself, lxml would read a UTF-8 page that declares nothing as Latin-1.
    top = etree.fromstring(data[:4096] + b"<p>", etree.HTMLParser(no_network=True))
    declared = "" if top is None else (top.getroottree().docinfo.encoding or "").lower()
    text = decoded(data, source, encoding, None if declared in _WESTERN else declared).text
    parser = etree.HTMLParser(encoding="utf-8", no_network=True, huge_tree=True)
    with unreadable_as("HTML", source):
        root = etree.fromstring(text.encode("utf-8", "replace") or b" ", parser)
    if any("depth" in error.message for error in parser.error_log) or _is_too_deep(root):
        raise SenseTaggerError(f"{source} nests its elements too deeply; save it as text.")
    return etree.Element("html") if root is None else root


def html_kind(element: Element) -> Kind:
    described = f"{element.get('role', '')} {element.get('class', '')}"
    if element.tag in ("html", "body"):
        return Kind.BLOCK
    if _BOILERPLATE.search(described) or element.get("hidden") is not None:
        return Kind.SKIPPED
    if _NOTE.search(f"{described} {element.get('id', '')}"):
        return Kind.NOTE
    # A footnote's mark would run into the word before it.
    if element.tag == "sup" and (element.find("a") is not None or element.getparent().tag == "a"):
        return Kind.SKIPPED
    return _KINDS.get(element.tag, Kind.INLINE)


def html_meta(root: Element) -> dict[str, str]:
    given: dict[str, list[str]] = {}
    for meta in root.iter("meta"):
        name = (meta.get("name") or meta.get("property") or "").lower()
        given.setdefault(name, []).append(meta.get("content", ""))
    found = {
        field: "; ".join(next((given[name] for name in names if name in given), []))
        for field, names in _META_NAMES.items()
    }
    return standard_meta(found | {"title": found["title"] or text_of(root.find(".//title"))})


def read_html(source: Source, reading: Reading) -> Iterator[Document]:
    root = parse_html(source.read_bytes(), source, reading.encoding)
    main = root.find(".//main")
    text, notes = join_paragraphs(read_paragraphs(root if main is None else main, html_kind))
    yield Document(source.name, text, html_meta(root), notes=notes)
