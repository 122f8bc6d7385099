"""The classic methods that recipes/similarity.py measures beside ours."""

from collections.abc import Sequence
from difflib import SequenceMatcher

import numpy as np
import spacy
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.preprocessing import normalize

Pairs = Sequence[tuple[str, str]]


def tf_idf(pairs: Pairs) -> np.ndarray:
    """Word weights come from the texts that are compared, without their labels."""
    vectors = TfidfVectorizer().fit_transform([text for pair in pairs for text in pair])
    return np.asarray(vectors[::2].multiply(vectors[1::2]).sum(1)).ravel()


class WordVectors:
    """Scores from a spaCy pipeline that has word vectors and a tagger."""

    def __init__(self, pipeline: str) -> None:
        self.nlp = spacy.load(pipeline, exclude=["parser", "ner", "lemmatizer", "attribute_ruler"])

    def averaged(self, pairs: Pairs) -> np.ndarray:
        """The cosine of mean word vectors, which is 0 for a text of unknown words."""
        vectors = normalize([self.nlp.make_doc(text).vector for pair in pairs for text in pair])
        return (vectors[::2] * vectors[1::2]).sum(1)

    def with_tag_check(self, pairs: Pairs) -> np.ndarray:
        """That cosine, times the share of part-of-speech tags that match in order."""
        texts = list(dict.fromkeys(text for pair in pairs for text in pair))
        tags = {doc.text: [token.tag_ for token in doc] for doc in self.nlp.pipe(texts)}
        matching = [SequenceMatcher(None, tags[a], tags[b]).ratio() for a, b in pairs]
        return self.averaged(pairs) * matching
