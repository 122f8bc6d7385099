"""TEI, and other XML whose elements hold running text."""

import re
from collections.abc import Callable, Iterator

from sense_tagger.corpus.markup import Element, Kind, parse_xml, read_paragraphs, tag_of, text_of
from sense_tagger.corpus.metadata import standard_meta
from sense_tagger.corpus.old_print import ILLEGIBLE
from sense_tagger.corpus.paragraphs import join_paragraphs, space_between
from sense_tagger.corpus.source_file import Reading, Source
from sense_tagger.corpus.structure import check_is_prose_xml
from sense_tagger.corpus.tagged_words import untagged
from sense_tagger.lines import Document

_XML_ID = "{http://www.w3.org/XML/1998/namespace}id"
_KINDS = {
    **dict.fromkeys(("teiHeader", "header", "fw", "del", "figDesc", "desc", "rdg"), Kind.SKIPPED),
    **dict.fromkeys(("facsimile", "standOff", "binaryObject", "formula"), Kind.SKIPPED),
    **dict.fromkeys(("p", "ab", "head", "div", "lg", "sp", "u", "item", "row"), Kind.BLOCK),
    **dict.fromkeys(("front", "body", "back", "text", "titlePart", "trailer"), Kind.BLOCK),
    **dict.fromkeys(("doc", "para", "paragraph", "title-group", "section", "sec"), Kind.BLOCK),
    **dict.fromkeys(("l", "lb", "pb", "cb", "s", "cell", "speaker", "stage"), Kind.SPACED),
    **dict.fromkeys(("label", "gap", "space", "pause", "byline", "dateline"), Kind.SPACED),
    **dict.fromkeys(("salute", "signed", "bibl", "docAuthor", "sentence"), Kind.SPACED),
    "note": Kind.NOTE,
}
_EDITORS_DIVISIONS = ("notes", "note", "footnotes", "endnotes", "editorial")
# Even in an element that has no text of its own, these may be parts of one word.
_WITHIN_WORDS = ("w", "pc", "c", "m", "g", "hi", "seg", "span", "b", "i", "em", "sup", "sub")
_LETTERS = re.compile("letter|char")
_UNREAD = re.compile("illegible|damage|blot|lost|missing|^$")


def read_tei(source: Source, reading: Reading) -> Iterator[Document]:
    # XML declares its own encoding, which --encoding is not meant to override.
    return _documents(parse_xml(source.read_bytes(), source), source, _kind)


def read_other_xml(source: Source, reading: Reading) -> Iterator[Document]:
    root = parse_xml(source.read_bytes(), source)
    check_is_prose_xml(root, source)
    return _documents(root, source, _other_kind)


def _documents(
    root: Element, source: Source, kind_of: Callable[[Element], Kind]
) -> Iterator[Document]:
    texts = list(root.iter("{*}TEI", "TEI.2")) or [root]
    for number, element in enumerate(texts, 1):
        key = element.get(_XML_ID) or source.name + (f"#{number}" if len(texts) > 1 else "")
        _mark_illegible_letters(element)
        _space_tokens(element)
        text, notes = join_paragraphs(untagged(read_paragraphs(element, kind_of)))
        yield Document(key, text, _meta(element.find("{*}teiHeader")), notes=notes)


def _kind(element: Element) -> Kind:
    tag = tag_of(element)
    if tag in ("sic", "orig", "abbr") and tag_of(element.getparent()) == "choice":
        return Kind.SKIPPED
    if element.get("break") == "no" or (tag == "g" and "EOL" in element.get("ref", "")):
        return Kind.JOINING
    if tag.rstrip("01234567") == "div":
        return Kind.NOTE if element.get("type") in _EDITORS_DIVISIONS else Kind.BLOCK
    return _KINDS.get(tag, Kind.INLINE)


def _other_kind(element: Element) -> Kind:
    """An element that we do not know, with no text beside it, is a field of a record."""
    kind = _kind(element)
    beside = f"{element.getparent().text or ''}{element.tail or ''}".strip()
    is_field = kind is Kind.INLINE and not beside and tag_of(element) not in _WITHIN_WORDS
    return Kind.SPACED if is_field else kind


def _mark_illegible_letters(root: Element) -> None:
    """What is left of a word must not pass for another word, as "see" would for "seed"."""
    for gap in list(root.iter("{*}gap")):
        size = gap.get("unit", "") + gap.get("extent", "")
        before = gap.getparent().text if (last := gap.getprevious()) is None else last.tail
        touches = (before or "")[-1:].isalpha() or (gap.tail or "")[:1].isalpha()
        unread = touches and not size.strip("0123456789") and _UNREAD.search(gap.get("reason", ""))
        if _LETTERS.search(size) or unread:
            gap.clear(keep_tail=True)
            gap.tag, gap.text = "c", ILLEGIBLE[0]


def _space_tokens(root: Element) -> None:
    """Tokenised texts put their tokens side by side, or each on a line of its own."""
    for token in root.iter("{*}w", "{*}pc"):
        after = token.getnext()
        if after is None or tag_of(after) not in ("w", "pc") or (token.tail or "").strip():
            continue
        joined = token.get("join") in ("right", "both") or after.get("join") in ("left", "both")
        token.tail = "" if joined else space_between(text_of(token), text_of(after))


def _meta(header: Element | None) -> dict[str, str]:
    if header is None:
        return {}

    def first(*paths: str) -> str:
        found = (e for path in paths for e in header.iterfind(f".//{{*}}{path}"))
        return next(filter(None, (e.get("when") or text_of(e) for e in found)), "")

    return standard_meta(
        {
            "title": first("titleStmt/{*}title"),
            "author": first("titleStmt/{*}author", "sourceDesc//{*}author"),
            # The date in publicationStmt is that of the digital edition.
            "year": first(
                "creation//{*}date", "bibl[@type='firstEdition']//{*}date", "sourceDesc//{*}date"
            ),
            "genre": first("textClass//{*}term", "textClass/{*}classCode"),
        }
    )
