"""PDF files that have a text layer."""

import io
import re
from collections import Counter
from collections.abc import Iterator, Sequence

from sense_tagger.corpus.metadata import standard_meta
from sense_tagger.corpus.source_file import Reading, Source
from sense_tagger.errors import SenseTaggerError, import_extra
from sense_tagger.lines import Document
from sense_tagger.tables import limits
from sense_tagger.tables.decoding import unreadable_as


def read_pdf(source: Source, reading: Reading) -> Iterator[Document]:
    pypdf = import_extra("pypdf", "documents", f"Reading {source}")
    data, pages, size = source.read_bytes(), [], 0
    with unreadable_as("a PDF", source):
        reader = pypdf.PdfReader(io.BytesIO(data))
        for page in reader.pages:
            text = page.extract_text()
            limits.check_size(source, size := size + len(text))
            pages.append(text.strip().splitlines())
        about = reader.metadata or {}
        meta = {
            name.lower(): str(about[f"/{name}"])
            for name in ("Title", "Author")
            if f"/{name}" in about
        }
    if not any(pages):
        raise SenseTaggerError(
            f"{source} holds no text, as with a scan; run OCR on it, or move it away."
        )
    yield Document(source.name, "\n".join(_without_running_heads(pages)), standard_meta(meta))


def _without_running_heads(pages: Sequence[list[str]]) -> Iterator[str]:
    """Page numbers and running heads would come between the halves of a sentence, or of a word."""

    def shape(row: str) -> str:
        return re.sub(r"\d+", "", row).strip()

    edges = Counter(edge for page in pages for edge in {*map(shape, page[:1] + page[-1:])})
    repeated = {edge for edge, times in edges.items() if times >= max(3, len(pages) / 3)} | {""}
    for page in pages:
        for place, row in enumerate(page):
            if len(page) < 3 or 0 < place < len(page) - 1 or shape(row) not in repeated:
                yield row
