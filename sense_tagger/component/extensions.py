"""Results live in `doc.spans`. The extensions only read them, so they cannot go stale."""

from bisect import bisect_left
from collections.abc import Callable
from functools import partial
from typing import Any

from spacy.tokens import Doc, Span, Token

from sense_tagger.lines import SPANS_KEY, Prediction, unpack_prediction
from sense_tagger.meanings import wordnet
from sense_tagger.words import is_perceptual

# Where a Doc keeps the WordNet senses of its tokens.
WORDNET_KEY = "wordnet"


def prediction_of(span: Span) -> Prediction | None:
    """None for a span that someone else put there, which has a label but no prediction of ours."""
    return unpack_prediction(span.id_) if span.id_.startswith("[") else None


def _uses(unit: Doc | Span | Token) -> list[Prediction]:
    if isinstance(unit, Doc):
        doc, start, end = unit, 0, len(unit)
    elif isinstance(unit, Span):
        doc, start, end = unit.doc, unit.start, unit.end
    else:
        doc, start, end = unit.doc, unit.i, unit.i + 1
    spans, uses = doc.spans.get(SPANS_KEY, ()), []
    # The spans are in order, and a scan for each token of a book would take quadratic time.
    place = bisect_left(spans, end, key=lambda span: span.start)
    while place and spans[place - 1].end > start:
        place -= 1
        if use := prediction_of(spans[place]):
            uses.append(use)
    return uses


def _perceptual(unit: Doc | Span | Token) -> bool | None:
    answers = {is_perceptual(use.group) for use in _uses(unit)} - {None}
    return True in answers if answers else None


def _of_only_use(field: str, unit: Doc | Span | Token) -> Any:
    uses = _uses(unit)
    return getattr(uses[0], field) if len(uses) == 1 else None


def _of_wordnet_span(read: Callable[[str], Any], field: str, token: Token) -> Any:
    spans = token.doc.spans.get(WORDNET_KEY, ())
    place = bisect_left(spans, token.i, key=lambda span: span.start)
    is_tagged = place < len(spans) and spans[place].start == token.i
    return read(getattr(spans[place], field)) if is_tagged else None


# No getter may be a lambda, as spaCy pickles them for `n_process` on Windows and macOS.
_WORDNET_GETTERS = {
    "sense_key": partial(_of_wordnet_span, str, "label_"),
    "sense_key_probability": partial(_of_wordnet_span, float, "id_"),
    "synset": partial(_of_wordnet_span, wordnet.synset_of, "label_"),
    "definition": partial(_of_wordnet_span, wordnet.definition, "label_"),
}
_GETTERS: dict[str, Callable[[Any], Any]] = {
    "perceptual": _perceptual,
    "sense": partial(_of_only_use, "sense"),
    "sense_group": partial(_of_only_use, "group"),
    "sense_probability": partial(_of_only_use, "probability"),
    "perceptual_probability": partial(_of_only_use, "perceptual_probability"),
}


def register_extensions() -> None:
    """spaCy imports this for every pipeline, so a name that is taken is left alone."""
    for unit in (Doc, Span, Token):
        for name, getter in _GETTERS.items():
            if not unit.has_extension(name):
                unit.set_extension(name, getter=getter)
    for name, getter in _WORDNET_GETTERS.items():
        if not Token.has_extension(name):
            Token.set_extension(name, getter=getter)
