"""The encoder's vectors of all that the general model learns from."""

import random
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
from general_data import Sentence, Target, ambiguous_keys, as_users_write, roughened

from sense_tagger.meanings import wordnet
from sense_tagger.meanings.features import Meaning, dictionary_meaning, meaning_features
from sense_tagger.model.encoder import chunks, get_encoder
from sense_tagger.model.settings import EncoderSettings
from sense_tagger.progress import track


class Uses(NamedTuple):
    targets: Sequence[Target]
    vectors: np.ndarray


class Vectors(NamedTuple):
    semcor: Uses
    examples: Uses
    # The dictionary's senses, and a row for the definition of each.
    keys: list[str]
    definitions: np.ndarray
    # For each sense that has a use: the row in `keys`, and a meaning as users write.
    paraphrased: np.ndarray
    paraphrases: np.ndarray


def encode_uses(settings: EncoderSettings, sentences: Iterable[Sentence]) -> Uses:
    encoder, targets, vectors = get_encoder(settings), list[Target](), list[np.ndarray]()
    for chunk in track(chunks(sentences), "Encoding uses"):
        targets += (target for sentence in chunk for target in sentence.targets)
        vectors += (x.astype(np.float16) for x in encoder.read_targets([s.passage for s in chunk]))
    return Uses(targets, np.vstack(vectors))


def encode_all(
    settings: EncoderSettings, semcor: Sequence[Sentence], examples: Sequence[Sentence]
) -> Vectors:
    chance, keys = random.Random(1), ambiguous_keys()
    rough = (each for sentence in semcor for each in roughened(sentence, chance))
    uses = encode_uses(settings, rough), encode_uses(settings, examples)
    used = {target.senses[0] for each in uses for target in each.targets}
    paraphrased = np.flatnonzero([key in used for key in keys])
    paraphrases = [
        Meaning(wordnet.lemma_of(keys[row]), as_users_write(keys[row], chance))
        for row in paraphrased
    ]
    return Vectors(
        *uses,
        keys,
        meaning_features(settings, [*map(dictionary_meaning, keys)]),
        paraphrased,
        meaning_features(settings, paraphrases),
    )
