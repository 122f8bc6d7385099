"""Rebuild the general model, which compares a use of any English word with a meaning.

    python recipes/general_model.py --data DATA

It takes about 50 minutes of one core, mostly for encoding. general_figures.py measures it.
"""

import argparse
from pathlib import Path

import numpy as np
from general_data import REPORTED, development_lemmas, semcor, wordnet_examples
from general_dictionary import dictionary_points, packed
from general_towers import train_towers
from general_vectors import Vectors, encode_all
from safetensors.numpy import save_file

from sense_tagger.meanings.general import FOLDER, GeneralModel


def build(vectors: Vectors, unseen: frozenset[str], folder: Path) -> None:
    towers = train_towers(vectors, unseen)
    folder.mkdir(exist_ok=True)
    for name, network in towers._asdict().items():
        arrays = {key: array.astype(np.float16) for key, array in network.to_arrays().items()}
        save_file(arrays, folder / f"{name}.safetensors")
    dictionary = packed(vectors.keys, dictionary_points(vectors, towers, unseen))
    save_file(dictionary, folder / "dictionary.safetensors")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True, help="the folder that has wordnet/")
    parser.add_argument(
        "--development",
        action="store_true",
        help="also keep out the lemmas on which settings are chosen",
    )
    arguments = parser.parse_args()
    sentences = semcor(arguments.data)
    vectors = encode_all(GeneralModel.settings, sentences, list(wordnet_examples()))
    held_out = development_lemmas(sentences) if arguments.development else ()
    build(vectors, REPORTED.union(held_out), FOLDER)


if __name__ == "__main__":
    main()
