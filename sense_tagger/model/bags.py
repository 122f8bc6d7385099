"""Classic bags of words: the words round a target, weighted by their distance from it."""

import re
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache, lru_cache
from typing import Any

from sense_tagger.corpus.old_print import normalised
from sense_tagger.lines import Line

# Terms are hashed into this many columns, so that a line's vector rests on no vocabulary.
WIDTH = 2**18

WEIGHTINGS: dict[str, Callable[[int], float]] = {
    "uniform": lambda distance: 1.0,
    "stepped": lambda distance: 1.0 if distance == 1 else 0.5 if distance <= 3 else 1 / 6,
    "linear": lambda distance: max(0.0, 1 - (distance - 1) / 25),
    "exponential": lambda distance: 0.9 ** (distance - 1),
}

_TOKEN = re.compile(r"[^\W_]+(?:['’-][^\W_]+)*|[^\w\s*]")


@dataclass(frozen=True)
class BagSettings:
    stemmed: bool = False
    keep_stop_words: bool = False
    weighting: str = "uniform"
    # So many tokens to each side are also terms of their own, such as "septic _". They include
    # stop words and punctuation, which say little anywhere else.
    neighbours: int = 0


@cache
def stop_words() -> frozenset[str]:
    from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS

    return ENGLISH_STOP_WORDS


@lru_cache(maxsize=2**16)
def stem(token: str) -> str:
    import snowballstemmer

    return snowballstemmer.stemmer("english").stemWord(token)


def bag_of(line: Line, settings: BagSettings) -> dict[str, float]:
    """Each term of a line's own paragraph, with its summed weight."""
    weight_at, bag = WEIGHTINGS[settings.weighting], defaultdict[str, float](float)
    dropped = frozenset() if settings.keep_stop_words else stop_words()
    paragraph = (line.left.rpartition("\n")[2], line.right.partition("\n")[0])
    left, right = (_TOKEN.findall(normalised(side).lower()) for side in paragraph)
    term_of = stem if settings.stemmed else str
    bag[term_of(normalised(line.target).lower())] = 1
    for placed, tokens in (("{term} {gap}_", left[::-1]), ("_ {gap}{term}", right)):
        for distance, token in enumerate(tokens, 1):
            term = term_of(token)
            if distance <= settings.neighbours:
                bag[placed.format(term=term, gap="* " * (distance - 1))] += weight_at(distance)
            if token[0].isalnum() and token not in dropped:
                bag[term] += weight_at(distance)
    return {term: weight for term, weight in bag.items() if weight}


def hash_bags(settings: BagSettings, lines: Sequence[Line]) -> Any:
    """A sparse matrix with a row of unit length for each line."""
    from scipy.sparse import csr_matrix
    from sklearn.feature_extraction import FeatureHasher
    from sklearn.preprocessing import normalize

    if not lines:
        return csr_matrix((0, WIDTH), dtype="float32")
    hasher = FeatureHasher(WIDTH, dtype="float32", alternate_sign=False)
    return normalize(hasher.transform(bag_of(line, settings) for line in lines))
