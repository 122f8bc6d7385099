"""Short names for dictionary senses, and the sense that is nearest to a cluster of uses."""

import math
import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from sense_tagger.corpus.function_words import FUNCTION_WORDS
from sense_tagger.lines import Line
from sense_tagger.meanings import wordnet
from sense_tagger.meanings.dictionary import Dictionary
from sense_tagger.meanings.features import Meaning
from sense_tagger.meanings.general import general_model

_LINES_TO_NAME_BY = 100
_MOST_CANDIDATES, _LONGEST_NAME = 12, 18
# A sense fits a cluster if their mean cosine is above this, and near that of the word's best fit:
# the cosines of some words are all higher than those of others.
_FITS_ABOVE, _OF_THE_BEST = 0.3, 0.75


@dataclass(frozen=True)
class NearestSense:
    name: str
    definition: str
    key: str
    # False where the cluster may be a use that the dictionary lacks, or a mixture.
    fits: bool


def _candidates(key: str) -> Iterator[str]:
    """Synonyms, broader terms and words of the definition, but none made of the word itself."""
    words = re.findall(r"[a-z]{4,}", re.sub(r"\(.*?\)", "", wordnet.definition(key)))
    terms = [*wordnet.synonyms(key)[:4], *wordnet.broader_terms(key)[:2]]
    for term in (*terms, *(each for each in words if each not in FUNCTION_WORDS)):
        parts = re.findall(r"[a-z]+", term.lower())
        is_derived = any(part.startswith(wordnet.lemma_of(key)) for part in parts)
        if 0 < len(parts) <= 2 and 2 < len(term) <= _LONGEST_NAME and not is_derived:
            yield "-".join(parts)


def sense_name(dictionary: Dictionary, rows: Sequence[int], taken: Collection[str] = ()) -> str:
    """For senses of which the first leads: the term that, as a meaning, best sets it apart."""
    key = dictionary.entries[rows[0]].key
    names = [x for x in dict.fromkeys(_candidates(key)) if x not in taken][:_MOST_CANDIDATES]
    if not names:
        return f"sense-{rows[0] + 1}"
    meanings = [Meaning(wordnet.lemma_of(key), name.replace("-", " ")) for name in names]
    apart = dictionary.points[rows[0]] - dictionary.points.mean(axis=0) / 2
    return names[(general_model().of_meanings(meanings) @ apart).argmax()]


def nearest_senses(
    dictionary: Dictionary, clusters: Sequence[Sequence[Line]]
) -> Iterator[NearestSense]:
    samples = (lines[:: math.ceil(len(lines) / _LINES_TO_NAME_BY)] for lines in clusters)
    closeness = np.array([dictionary.cosines(x).clip(min=0).mean(axis=0) for x in samples])
    needed = max(_FITS_ABOVE, _OF_THE_BEST * closeness.max())
    for row in closeness:
        key = dictionary.entries[row.argmax()].key
        name = sense_name(dictionary, [int(row.argmax())])
        yield NearestSense(name, wordnet.definition(key), key, bool(row.max() >= needed))
