"""A point for each of WordNet's ambiguous senses: its definition's, drawn towards its uses."""

from collections.abc import Collection

import numpy as np
from general_towers import Towers
from general_vectors import Vectors
from scipy.sparse import csr_array

from sense_tagger.meanings import wordnet
from sense_tagger.meanings.general import LEVELS, key_numbers, points_of, unit

# How far uses pull a sense at the most, and with how many it is half that.
OWN_PULL, OWN_HALF = 1.0, 4.0
# The same for the uses of its synonyms.
SYNONYMS_PULL, SYNONYMS_HALF = 0.3, 2.0
# The levels span this many standard deviations to each side.
_RANGE = 2.7


def _sums(of_use: list, of_sense: list, points: np.ndarray) -> np.ndarray:
    """For each sense, the sum of the points that have its name, and in a last column how many."""
    number = {name: n for n, name in enumerate(dict.fromkeys((*of_use, *of_sense)))}
    places = [number[name] for name in of_use], range(len(points))
    members = csr_array((np.ones(len(points), np.float32), places), (len(number), len(points)))
    counted = np.hstack([points, np.ones((len(points), 1), np.float32)])
    return (members @ counted)[[number[name] for name in of_sense]]


def dictionary_points(vectors: Vectors, towers: Towers, unseen: Collection[str]) -> np.ndarray:
    targets = (*vectors.semcor.targets, *vectors.examples.targets)
    seen = np.array([target.lemma not in unseen for target in targets])
    keys = [target.senses[0] for target in targets if target.lemma not in unseen]
    uses = points_of(towers.uses, np.vstack([vectors.semcor.vectors, vectors.examples.vectors]))
    synset = {entry.key: (entry.pos, entry.offset) for entry in wordnet.all_entries()}
    own = _sums(keys, vectors.keys, uses[seen])
    shared = _sums([synset[k] for k in keys], [synset[k] for k in vectors.keys], uses[seen]) - own
    return unit(
        points_of(towers.meanings, vectors.definitions)
        + OWN_PULL * own[:, :-1] / (own[:, -1:] + OWN_HALF)
        + SYNONYMS_PULL * shared[:, :-1] / (shared[:, -1:] + SYNONYMS_HALF)
    )


def packed(keys: list[str], points: np.ndarray) -> dict[str, np.ndarray]:
    """Sorted by the keys' hashes, with two channels to a byte."""
    numbers, step = key_numbers(keys), 2 * _RANGE * points.std() / LEVELS
    levels = np.floor(points / step + LEVELS / 2).clip(0, LEVELS - 1).astype(np.uint8)
    high, low = np.hsplit(levels[order := np.argsort(numbers)], 2)
    return {"keys": numbers[order], "points": high * LEVELS + low}
