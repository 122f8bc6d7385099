"""PAGE XML, from OCR and Transkribus, which has its text again for each region, line and word."""

from collections.abc import Iterator

from sense_tagger.corpus.markup import Element, parse_xml, text_of
from sense_tagger.corpus.source_file import Reading, Source
from sense_tagger.lines import Document

_NOT_TEXT = ("header", "footer", "page-number", "catch-word", "signature-mark")


def read_page_xml(source: Source, reading: Reading) -> Iterator[Document]:
    root = parse_xml(source.read_bytes(), source)
    order = {
        entry.get("regionRef"): int(index)
        for entry in root.iter("{*}RegionRefIndexed")
        if (index := entry.get("index", "")[:9]).isdecimal()
    }
    regions = [
        region for region in root.iter("{*}TextRegion") if region.get("type") not in _NOT_TEXT
    ]
    regions.sort(key=lambda region: order.get(region.get("id"), len(order)))
    yield Document(source.name, "\n\n".join(filter(None, map(_region_text, regions))))


def _region_text(region: Element) -> str:
    rows = (
        _own_text(line) or " ".join(map(_own_text, line.iterfind("{*}Word")))
        for line in region.iterfind("{*}TextLine")
    )
    holds_regions = region.find("{*}TextRegion") is not None
    return "\n".join(filter(None, rows)) or ("" if holds_regions else _own_text(region))


def _own_text(element: Element) -> str:
    return text_of(element.find("{*}TextEquiv/{*}Unicode"))
