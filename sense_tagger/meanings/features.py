"""How the text of a meaning is read: by the encoder of uses, and by a sentence encoder."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from sense_tagger.meanings import wordnet
from sense_tagger.model.encoder import chunks, get_encoder
from sense_tagger.model.settings import EncoderSettings

SENTENCE_ENCODER = EncoderSettings("sentence-transformers/all-MiniLM-L6-v2")
_DEFINITION_WORDS = 16


class Meaning(NamedTuple):
    lemma: str
    text: str


def dictionary_meaning(key: str) -> Meaning:
    """WordNet's definition, led by synonyms and a broader term."""
    opening = " ".join(wordnet.definition(key).split()[:_DEFINITION_WORDS])
    terms = [*wordnet.synonyms(key)[:3], *wordnet.broader_terms(key)[:1], opening]
    return Meaning(wordnet.lemma_of(key), ", ".join(terms))


def meaning_features(settings: EncoderSettings, meanings: Sequence[Meaning]) -> np.ndarray:
    """A row a meaning: the lemma's vector in "lemma: meaning", and two of that whole text."""
    rows = []
    for passages in chunks(("", f"{lemma}: {text}") for lemma, text in meanings):
        as_uses, as_sentences = (
            get_encoder(s).read(passages) for s in (settings, SENTENCE_ENCODER)
        )
        rows += [
            np.concatenate([use.targets[0], use.mean, sentence.mean], dtype=np.float16)
            for use, sentence in zip(as_uses, as_sentences, strict=True)
        ]
    return np.array(rows)
