"""Rebuild the bundled similarity weights from PAWS's development pairs and WordNet 3.0.

python recipes/similarity_weights.py --data DATA --wordnet WORDNET
"""

import argparse
import random
import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from sense_tagger.model.device import using_device
from sense_tagger.similarity.pairs import read_pairs
from sense_tagger.similarity.paraphrase import BUNDLED_ADAPTER, reading_order
from sense_tagger.similarity.substitution import (
    BUNDLED_WEIGHTS,
    Substitution,
    fit_substitution,
)
from sense_tagger.similarity.training import LabelledPair, train_adapter
from sense_tagger.similarity.uses import Use, find_use
from sense_tagger.similarity.vectors import BUNDLED_SCALES, fit_scales

PARTS = ("adapter", "scales", "substitution")
# The last pairs stay out of training, for checking a change without touching the test file.
HELD_OUT = 500
SENTENCES_FOR_SCALES = 600
SUBSTITUTIONS = 2400


def paws_pairs(data: Path) -> list[LabelledPair]:
    table = read_pairs(data / "similarity" / "paws-wiki-dev.tsv", labelled=True)
    labelled = zip(table.pairs.values(), table.labels(), strict=True)
    return [(pair.first, pair.second, label) for pair, label in labelled][:-HELD_OUT]


def sample_uses(pairs: list[LabelledPair]) -> Iterator[Use]:
    chance = random.Random(0)
    for first, second, _ in chance.sample(pairs, SENTENCES_FOR_SCALES):
        sentence, _ = reading_order(first, second)
        words = [word for word in sentence.split() if word.isalpha() and word.islower()]
        if content_words := [word for word in words if len(word) > 3]:
            yield find_use(chance.choice(content_words), sentence)


def read_synsets(folder: Path) -> Iterator[tuple[str, list[str], list[str]]]:
    """Each synset's part of speech, lower-case words, and example sentences."""
    for part in ("noun", "verb", "adj"):
        for line in (folder / f"data.{part}").read_text(encoding="utf-8").splitlines():
            if not line.startswith(" "):
                entry, gloss = line.split("|", 1)
                fields = entry.split()
                names = fields[4 : 4 + 2 * int(fields[3], 16) : 2]
                words = [name.partition("(")[0].replace("_", " ") for name in names]
                yield part, list(filter(str.islower, words)), re.findall('"([^"]+)"', gloss)


def wordnet_substitutions(folder: Path) -> Iterator[tuple[Substitution, bool]]:
    """For a word in an example: a synonym of that sense, and a synonym of another sense."""
    synsets = list(read_synsets(folder))
    synonyms = defaultdict(set)
    for part, words, _ in synsets:
        for word in words:
            synonyms[part, word].update(words)
    chance = random.Random(0)
    chance.shuffle(synsets)
    for part, words, examples in synsets:
        for example in (example for example in examples if len(example.split()) >= 7):
            # After "an", most substitutes would be ungrammatical whatever their sense.
            used = [w for w in words if re.search(rf"(?<!\ban) {re.escape(w)}\b(?![-'])", example)]
            right = [word for word in words if word not in used[:1]]
            if used and right and (wrong := sorted(synonyms[part, used[0]] - set(words))):
                use = find_use(used[0], example)
                yield (use, chance.choice(right)), True
                yield (use, chance.choice(wrong)), False
                break


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True, help="holds similarity/")
    parser.add_argument("--wordnet", type=Path, required=True, help="holds data.noun and the rest")
    parser.add_argument("--only", nargs="+", choices=PARTS, default=PARTS)
    parser.add_argument("--device", default="auto")
    arguments = parser.parse_args()
    pairs = paws_pairs(arguments.data)
    substitutions, labels = zip(*wordnet_substitutions(arguments.wordnet), strict=True)

    with using_device(arguments.device):
        if "adapter" in arguments.only:
            train_adapter(pairs, BUNDLED_ADAPTER)
        if "scales" in arguments.only:
            fit_scales(list(sample_uses(pairs)), BUNDLED_SCALES)
        if "substitution" in arguments.only:
            first = slice(SUBSTITUTIONS)
            fit_substitution(substitutions[first], labels[first], BUNDLED_WEIGHTS)


if __name__ == "__main__":
    main()
