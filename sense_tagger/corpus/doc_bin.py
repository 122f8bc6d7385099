"""spaCy's .spacy files."""

import zlib
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path

from sense_tagger.corpus.licences import names_licensed_corpus
from sense_tagger.corpus.metadata import standard_meta
from sense_tagger.corpus.source_file import Reading, Source
from sense_tagger.lines import SPANS_KEY, Document, Line, Prediction, digest, pack_prediction
from sense_tagger.tables import limits
from sense_tagger.tables.decoding import unreadable_as

_LINE_ID = "line_id"


def read_doc_bin(source: Source, reading: Reading) -> Iterator[Document]:
    from spacy.tokens import DocBin
    from spacy.vocab import Vocab

    data = source.read_bytes()
    repeats: Counter[str] = Counter()
    with unreadable_as("a spaCy DocBin", source):
        _check_unpacked_size(data, source)
        for doc in DocBin(store_user_data=True).from_bytes(data).get_docs(Vocab()):
            given = {k: str(v) for k, v in doc.user_data.items() if isinstance(k, str)}
            text = doc.text
            repeats[wording := digest(text, 10)] += 1
            key = given.get("doc") or given.get("id") or f"{wording}.{repeats[wording]}"
            if _LINE_ID in given:
                spans = tuple((s.start_char, s.end_char) for s in doc.spans.get(SPANS_KEY, ()))
                licensed = "licensed" in given or names_licensed_corpus(given.get("corpus", ""))
                yield Document(key, text, targets=spans, excerpt=True, licensed=licensed)
            else:
                yield Document(key, text, standard_meta(given))


def _check_unpacked_size(data: bytes, source: Source) -> None:
    unpacker, size = zlib.decompressobj(), 0
    for start in range(0, len(data), 16_000):
        size += len(unpacker.decompress(data[start : start + 16_000]))
        limits.check_size(source, size)


def write_doc_bin(
    path: Path, lines: Iterable[tuple[Line, Prediction, Mapping[str, object]]]
) -> None:
    """One Doc a line, whose target is a span just like those of the pipeline component."""
    from spacy import blank
    from spacy.tokens import Doc, DocBin

    nlp = blank("en")
    docs = DocBin(attrs=["ORTH"], store_user_data=True)
    for line, prediction, about in lines:
        # Tokenised apart, the target begins and ends at a token whatever stands beside it.
        parts = (line.left, line.target, line.right)
        tokens = [(token.text, bool(token.whitespace_)) for p in parts for token in nlp.make_doc(p)]
        words, spaces = _with_spaces_attached(tokens)
        doc = Doc(nlp.vocab, words, spaces, user_data={_LINE_ID: line.id, **about})
        start, packed = len(line.left), pack_prediction(prediction)
        span = doc.char_span(
            start, start + len(line.target), prediction.sense, line.word, span_id=packed
        )
        doc.spans[SPANS_KEY] = [span] if span else []
        docs.add(doc)
    docs.to_disk(path)


def _with_spaces_attached(tokens: Iterable[tuple[str, bool]]) -> tuple[list[str], list[bool]]:
    words: list[str] = []
    spaces: list[bool] = []
    for word, space in tokens:
        if (word, space) == (" ", False) and spaces and not spaces[-1]:
            spaces[-1] = True
        else:
            words.append(word)
            spaces.append(space)
    return words, spaces
