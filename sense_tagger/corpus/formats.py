"""Recognise a file's format and hand it to its reader."""

from collections.abc import Iterator

from sense_tagger.corpus.gutenberg import read_book
from sense_tagger.corpus.sources import Reading, Source
from sense_tagger.lines import Document


def read_documents(source: Source, reading: Reading) -> Iterator[Document]:
    text = source.path.read_bytes().decode(reading.encoding or "utf-8-sig")
    yield read_book(source.key, text) or Document(source.key, text)
