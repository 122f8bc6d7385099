"""A word's lines in a spaCy Doc, and their gold labels in a training example."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from spacy.tokens import Doc, Span
from spacy.training import Example

from sense_tagger.corpus.concordance import find_lines
from sense_tagger.errors import SenseTaggerError
from sense_tagger.lines import MODEL, SPANS_KEY, UNSURE, Document, Label, Line
from sense_tagger.words import Word


class Hit(NamedTuple):
    # The place of its Doc in the batch.
    doc: int
    span: Span
    line: Line


def find_in_docs(docs: Iterable[Doc], words: Iterable[Word]) -> dict[str, list[Hit]]:
    """The same concordancer as the command line's, so both give the same answers."""
    hits: dict[str, list[Hit]] = {word.name: [] for word in words}
    for place, doc in enumerate(docs):
        document = Document("", doc.text)
        for word in words:
            for line in find_lines(document, word):
                span = doc.char_span(line.start, line.end, alignment_mode="expand")
                if span is not None:
                    hits[word.name].append(Hit(place, span, line))
    return hits


def _senses(word: Word, name: str) -> frozenset[str]:
    if name in word.groups:
        return word.groups[name]
    if not set(name.split("|")) <= word.current_name.keys():
        raise SenseTaggerError(
            f"A training span of '{word.name}' has the label '{name}'; use one of its senses or "
            f"groups: {', '.join(dict.fromkeys([*word.sense_names, *word.groups]))}."
        )
    return word.resolve(name.split("|"))


def gold_hits(examples: list[Example], word: Word) -> Iterator[tuple[Hit, Label]]:
    """Hits that a reference span labels. Any other hit neither trains nor scores."""
    gold = [
        {
            token.i: span.label_
            for span in example.reference.spans.get(SPANS_KEY, ())
            for token in span
        }
        for example in examples
    ]
    for hit in find_in_docs((example.predicted for example in examples), [word])[word.name]:
        aligned = examples[hit.doc].alignment.x2y[hit.span.start : hit.span.end]
        names = [gold[hit.doc][token] for token in aligned.ravel() if token in gold[hit.doc]]
        # `tag` writes a .spacy file's predictions beside its labels, and marks them so.
        predicted = examples[hit.doc].reference.user_data.get("source") == MODEL
        if names and names[0] != UNSURE and not predicted:
            yield hit, Label(hit.line, _senses(word, names[0]), "")
