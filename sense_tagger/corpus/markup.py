"""Parse XML safely, and walk a tree of XML or HTML for its paragraphs."""

from collections.abc import Callable, Iterator
from enum import Enum, auto
from typing import Any

from sense_tagger.corpus.paragraphs import Paragraph
from sense_tagger.tables.decoding import unreadable_as

Element = Any


class Kind(Enum):
    INLINE = auto()
    # Set apart from its neighbours by a space, like a line break or a table's cell.
    SPACED = auto()
    # Joins its neighbours, like a line break in the middle of a word.
    JOINING = auto()
    BLOCK = auto()
    NOTE = auto()
    SKIPPED = auto()


def parse_xml(data: bytes, name: object) -> Element:
    """No entity or DTD is fetched, and libxml2 limits nesting and the growth of entities."""
    from lxml import etree

    parser = etree.XMLParser(
        resolve_entities="internal",
        no_network=True,
        load_dtd=False,
        remove_comments=True,
        remove_pis=True,
        collect_ids=False,
    )
    with unreadable_as("XML", name):
        return etree.fromstring(data, parser)


def tag_of(element: Element) -> str:
    """The name without its namespace."""
    return element.tag.rpartition("}")[2] if isinstance(element.tag, str) else ""


def text_of(element: Element | None) -> str:
    return "" if element is None else " ".join("".join(element.itertext()).split())


def read_paragraphs(root: Element, kind_of: Callable[[Element], Kind]) -> Iterator[Paragraph]:
    """Notes come last, so that none interrupts the sentence in which it is anchored."""
    notes: list[Element] = []
    yield from ((text, False) for text in _texts(root, kind_of, notes))
    for note in notes:
        yield from ((text, True) for text in _texts(note, kind_of, notes))


def _texts(
    root: Element, kind_of: Callable[[Element], Kind], notes: list[Element]
) -> Iterator[str]:
    pieces = [root.text or ""]
    open_elements = [(root, Kind.BLOCK, iter(root))]
    while open_elements:
        element, kind, children = open_elements[-1]
        if (child := next(children, None)) is None:
            open_elements.pop()
            following = element.tail if open_elements else ""
        else:
            kind = kind_of(child) if tag_of(child) else Kind.SKIPPED
            if kind in (Kind.NOTE, Kind.SKIPPED, Kind.JOINING):
                following = child.tail
            else:
                open_elements.append((child, kind, iter(child)))
                following = child.text
        if kind is Kind.BLOCK:
            yield "".join(pieces)
            pieces = []
        elif kind is Kind.NOTE:
            notes.append(child)
        elif kind is Kind.SPACED:
            pieces.append(" ")
        elif kind is Kind.JOINING and pieces:
            pieces[-1] = pieces[-1].rstrip().removesuffix("-")
            following = (following or "").lstrip()
        pieces.append(following or "")
