"""The `sense_tagger_wordnet` factory: a WordNet sense for every content word."""

import re
from bisect import bisect_left
from collections.abc import Iterator
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from spacy.attrs import LEMMA, POS
from spacy.language import Language
from spacy.tokens import Doc, Span, Token

from sense_tagger.component.base import BatchComponent
from sense_tagger.component.extensions import WORDNET_KEY
from sense_tagger.errors import SenseTaggerError
from sense_tagger.meanings import wordnet
from sense_tagger.meanings.general import general_model
from sense_tagger.model.device import using_device
from sense_tagger.model.encoder import chunks, get_encoder
from sense_tagger.model.windows import Passage, passage_of, sentence_ends

# A longer sentence is read in equal stretches.
_MOST_TOKENS = 80


@Language.factory(
    "sense_tagger_wordnet",
    requires=["token.lemma", "token.pos"],
    assigns=["doc.spans"],
    default_config={"device": "auto"},
)
def make_wordnet_tagger(nlp: Language, name: str, device: str) -> "WordNetTagger":
    return WordNetTagger(nlp, name, device)


class _Use(NamedTuple):
    token: int
    senses: tuple[str, ...]


@lru_cache(maxsize=100_000)
def _senses(lemma: str, text: str, pos: str) -> tuple[str, ...]:
    """WordNet writes a compound open, hyphenated or solid, and has "data" as well as "datum"."""
    for name in (lemma, text):
        words = re.split(r"[\s_-]+", name)
        for spelling in (name, *(glue.join(words) for glue in ("_", "-", ""))):
            if found := wordnet.entries(spelling, pos):
                return tuple(entry.key for entry in found)
    return ()


def _stretches(doc: Doc) -> Iterator[Span]:
    """Its sentences: the pipeline's if it sets any, or else as the other taggers find them."""
    if doc.has_annotation("SENT_START"):
        starts = [sentence.start for sentence in doc.sents]
    else:
        offsets = [token.idx for token in doc]
        ends = sentence_ends(doc.text.replace("\n", " "))
        starts = [0, *(bisect_left(offsets, end) for end in ends)]
    for start, end in pairwise(sorted({*starts, len(doc)})):
        cuts = np.linspace(start, end, 2 + (end - start - 1) // _MOST_TOKENS, dtype=int)
        yield from (doc[first:last] for first, last in pairwise(cuts.tolist()))


def _use(token: Token) -> _Use:
    is_content = token.pos_ in wordnet.PARTS_OF_SPEECH
    return _Use(token.i, _senses(token.lemma_, token.text, token.pos_) if is_content else ())


def _answer(doc: Doc, use: _Use, probabilities: np.ndarray) -> Span:
    best = probabilities.argmax()
    key, probability = use.senses[best], f"{probabilities[best]:.4f}"
    return Span(doc, use.token, use.token + 1, label=key, span_id=probability)


class WordNetTagger(BatchComponent):
    """Puts a span in `doc.spans["wordnet"]` for each token that WordNet has."""

    def __init__(self, nlp: Language, name: str, device: str) -> None:
        self._nlp, self.name, self._device = nlp, name, device

    def _check(self, doc: Doc) -> None:
        if len(doc) and not (doc.has_annotation(POS) and doc.has_annotation(LEMMA)):
            raise SenseTaggerError(
                f"'{self.name}' needs lemmas and parts of speech; add it to a pipeline that sets "
                "them, such as spacy.load('en_core_web_sm'), after those components."
            )

    def _tag(self, docs: list[Doc]) -> list[Doc]:
        model, answers = general_model(), [list[Span]() for _ in docs]
        passages, ambiguous = list[Passage](), list[tuple[int, list[_Use]]]()
        for place, doc in enumerate(docs):
            self._check(doc)
            for stretch in _stretches(doc):
                uses = [*map(_use, stretch)]
                answers[place] += (_answer(doc, u, np.ones(1)) for u in uses if len(u.senses) == 1)
                if uses := [use for use in uses if len(use.senses) > 1]:
                    starts = [doc[use.token].idx - stretch.start_char for use in uses]
                    passages.append(passage_of(stretch.text, starts))
                    ambiguous.append((place, uses))
        with using_device(self._device):
            encoder = get_encoder(model.settings)
            read = (each for chunk in chunks(passages) for each in encoder.read_targets(chunk))
            for (place, uses), vectors in zip(ambiguous, read, strict=True):
                for use, point in zip(uses, model.of_uses(vectors), strict=True):
                    found = model.dictionary_probabilities(use.senses, point)
                    answers[place].append(_answer(docs[place], use, found))
        for doc, spans in zip(docs, answers, strict=True):
            doc.spans[WORDNET_KEY] = sorted(spans, key=lambda span: span.start)
        return docs
