"""The bundled general model: it puts uses and meanings in one space, where near means alike."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cache, cached_property
from hashlib import blake2b
from pathlib import Path

import numpy as np
from safetensors.numpy import load_file

from sense_tagger.meanings.features import Meaning, meaning_features
from sense_tagger.model.network import Network, logits, softmax
from sense_tagger.model.settings import EncoderSettings
from sense_tagger.words import DATA

FOLDER = DATA / "general"
# A cosine times this is a score on the scale of log odds.
SHARPNESS = 16
# A dictionary sense's vector has four bits a channel.
LEVELS = 16
# WordNet lists common senses first. More weight on that would cost rare senses too much.
_RANK_PRIOR = 0.3


def unit(vectors: np.ndarray) -> np.ndarray:
    return vectors / np.linalg.norm(vectors, axis=-1, keepdims=True).clip(min=1e-9)


def points_of(tower: Network, vectors: np.ndarray) -> np.ndarray:
    return unit(logits(tower.standardise(vectors), tower.layers))


def key_numbers(keys: Sequence[str]) -> np.ndarray:
    """Hashes, since the package holds none of WordNet's text."""
    hashes = (blake2b(key.encode(), digest_size=8).digest() for key in keys)
    return np.frombuffer(b"".join(hashes), "<i8")


@dataclass(frozen=True, eq=False)
class GeneralModel:
    folder: Path
    # Written out, as the weights fit these vectors and no others, whatever the default becomes.
    settings = EncoderSettings("FacebookAI/roberta-base", layers=8, left=14, right=18)
    _by_lemma: dict[tuple[str, ...], np.ndarray] = field(default_factory=dict)

    def _network(self, name: str) -> Network:
        arrays = load_file(self.folder / f"{name}.safetensors")
        return Network.from_arrays({key: a.astype(np.float32) for key, a in arrays.items()})

    @cached_property
    def use_network(self) -> Network:
        return self._network("uses")

    @cached_property
    def _meaning_network(self) -> Network:
        return self._network("meanings")

    @cached_property
    def _dictionary(self) -> dict[str, np.ndarray]:
        return load_file(self.folder / "dictionary.safetensors")

    def of_uses(self, vectors: np.ndarray) -> np.ndarray:
        """The points of the encoder's vectors."""
        return points_of(self.use_network, vectors)

    def of_meanings(self, meanings: Sequence[Meaning]) -> np.ndarray:
        return points_of(self._meaning_network, meaning_features(self.settings, meanings))

    def of_dictionary(self, keys: Sequence[str]) -> tuple[np.ndarray, np.ndarray]:
        """The points of WordNet's senses, and which have one: those of ambiguous lemmas."""
        stored, wanted = self._dictionary["keys"], key_numbers(keys)
        rows = np.searchsorted(stored, wanted).clip(max=len(stored) - 1)
        packed = self._dictionary["points"][rows]
        levels = np.hstack(np.divmod(packed, LEVELS)).astype(np.float32)
        return unit(levels - (LEVELS - 1) / 2), stored[rows] == wanted

    def dictionary_probabilities(self, keys: tuple[str, ...], point: np.ndarray) -> np.ndarray:
        """Of each sense of a lemma, for one use. `keys` are in WordNet's order."""
        if keys not in self._by_lemma:
            self._by_lemma[keys] = self.of_dictionary(keys)[0]
        prior = -_RANK_PRIOR * np.log(np.arange(len(keys)) + 1)
        return softmax((SHARPNESS * self._by_lemma[keys] @ point + prior)[None])[0]


@cache
def general_model() -> GeneralModel:
    return GeneralModel(FOLDER)
