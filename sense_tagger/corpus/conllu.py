"""CoNLL-U, the format of Universal Dependencies."""

import io
from collections.abc import Iterator
from typing import Any

from sense_tagger.corpus.metadata import standard_meta
from sense_tagger.corpus.paragraphs import join_paragraphs
from sense_tagger.corpus.source_file import Reading, Source
from sense_tagger.errors import SenseTaggerError
from sense_tagger.lines import Document
from sense_tagger.tables.decoding import unreadable_as

# Fields under names that the library does not know are left unparsed, which halves its time.
_FIELDS = ("id", "form", *(f"unused {place}" for place in range(3, 10)), "spacing")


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
    from conllu import parse_incr

    comments: dict[str, str] = {}
    with unreadable_as("CoNLL-U", source):
        for number, tokens in enumerate(parse_incr(io.StringIO(contents, None), _FIELDS), 1):
            if any(len(token) < len(_FIELDS) for token in tokens):
                raise SenseTaggerError(
                    f"Sentence {number} of {source} is not CoNLL-U, which has {len(_FIELDS)} "
                    "fields with tabs between them; mend that sentence."
                )
            comments |= tokens.metadata
            if tokens:
                yield comments, "".join(_written(tokens))
                comments = {}


def _written(tokens: Any) -> Iterator[str]:
    """A contraction stands for the words that it spans, and an empty node for nothing."""
    covered = 0
    for token in tokens:
        first, sign, last = token["id"] if isinstance(token["id"], tuple) else (token["id"], "", 0)
        if first > covered and sign != ".":
            covered = last or first
            yield token["form"] + ("" if "SpaceAfter=No" in token["spacing"] else " ")
