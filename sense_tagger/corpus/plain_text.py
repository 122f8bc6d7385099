"""Text files, Project Gutenberg's among them."""

from collections.abc import Iterator

from sense_tagger.corpus.gutenberg import read_book
from sense_tagger.corpus.source_file import Reading, Source
from sense_tagger.lines import Document


def read_plain_text(source: Source, reading: Reading) -> Iterator[Document]:
    text = source.read_text(reading.encoding)
    yield read_book(source.name, text) or Document(source.name, text)
