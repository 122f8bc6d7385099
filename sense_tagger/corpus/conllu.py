"""CoNLL-U, the format of Universal Dependencies."""

import re
from collections.abc import Iterator
from itertools import chain

from sense_tagger.corpus.metadata import standard_meta
from sense_tagger.corpus.paragraphs import join_paragraphs
from sense_tagger.corpus.source_file import Reading, Source
from sense_tagger.errors import SenseTaggerError
from sense_tagger.lines import Document
from sense_tagger.tables.decoding import rows_of

# A word, a contraction that spans several words, or an empty node.
_TOKEN_ID = re.compile(r"([0-9]{1,9})(?:-([0-9]{1,9})|(\.[0-9]+))?")
_FIELDS = 10


def read_conllu(source: Source, reading: Reading) -> Iterator[Document]:
    key, number = source.name, 1
    meta: dict[str, str] = {}
    paragraphs: list[list[str]] = [[]]

    def document() -> Document:
        text, _ = join_paragraphs((" ".join(sentences), False) for sentences in paragraphs)
        return Document(key, text, standard_meta(meta))

    for comments, sentence in _sentences(source.read_text(reading.encoding), source):
        if "newdoc" in comments or "newdoc id" in comments:
            if any(paragraphs):
                yield document()
                number += 1
            key = comments.get("newdoc id") or f"{source.name}#{number}"
            meta, paragraphs = {}, [[]]
        if "newpar" in comments or "newpar id" in comments:
            paragraphs.append([])
        meta |= {name[6:]: value for name, value in comments.items() if name.startswith("meta::")}
        paragraphs[-1].append(sentence)
    yield document()


def _sentences(contents: str, source: Source) -> Iterator[tuple[dict[str, str], str]]:
    comments: dict[str, str] = {}
    pieces: list[str] = []
    covered = 0
    for number, row in enumerate(map(str.strip, chain(rows_of(contents, source), [""])), 1):
        if row.startswith("#"):
            name, _, value = row[1:].partition("=")
            comments[name.strip()] = value.strip()
        elif row:
            fields = row.split("\t")
            if len(fields) != _FIELDS or not (token := _TOKEN_ID.fullmatch(fields[0])):
                raise SenseTaggerError(
                    f"Line {number} of {source} is not CoNLL-U, which has {_FIELDS} fields with "
                    "tabs between them; mend that line."
                )
            if int(token[1]) > covered and not token[3]:
                covered = int(token[2] or token[1])
                pieces += [fields[1], "" if "SpaceAfter=No" in fields[9] else " "]
        elif pieces:
            yield comments, "".join(pieces)
            comments, pieces, covered = {}, [], 0
