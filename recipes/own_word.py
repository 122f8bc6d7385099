"""Measure centroids, the default model and `discover` on three two-sense problems.

python recipes/own_word.py --data DATA [--substitutes] [--seeds 10] [--json]
"""

import argparse
import json
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from statistics import mean

import sense_tagger
from sense_tagger.cli.output import print_table

WORDS = ("tank", "plant", "perplace")
PRESETS = (*(f"centroid-{number}" for number in range(1, 7)), "centroid", None)
CLUSTERS = (2, 10)


def measure(
    word: str, data: Path, workspace: str, seeds: int, substitutes: bool
) -> Iterator[tuple[str, float]]:
    train, test = f"{word}-train", f"{word}-test"
    for name in (train, test):
        sense_tagger.import_labels(name, data / f"{name}.tsv", word, workspace=workspace)
    for preset in PRESETS:
        found = sense_tagger.evaluate(train, word, test=test, preset=preset, workspace=workspace)
        yield preset or "default", found.accuracy

    def discovered(k: int, seed: int = 0, substitutes: bool = False) -> float:
        found = sense_tagger.discover(
            train, word, k=k, seed=seed, substitutes=substitutes, test=test, workspace=workspace
        )
        assert found.test
        return found.test.accuracy

    for k in CLUSTERS:
        accuracies = [discovered(k, seed) for seed in range(seeds)]
        yield f"discover -k {k}, mean", mean(accuracies)
        yield f"discover -k {k}, range", max(accuracies) - min(accuracies)
    for k in CLUSTERS if substitutes else ():
        yield f"discover -k {k} --substitutes", discovered(k, substitutes=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True, help="The folder that has yarowsky/.")
    parser.add_argument("--seeds", type=int, default=10, help="How many seeds `discover` gets.")
    parser.add_argument("--substitutes", action="store_true", help="Also measure that option.")
    parser.add_argument("--json", action="store_true", help="Print the table as JSON.")
    arguments = parser.parse_args()
    if arguments.seeds < 1:
        parser.error("--seeds must be 1 or more")
    table: dict[str, dict[str, float]] = {}
    with tempfile.TemporaryDirectory() as workspace:
        for word in WORDS:
            data = arguments.data / "yarowsky"
            rows = measure(word, data, workspace, arguments.seeds, arguments.substitutes)
            for method, figure in rows:
                table.setdefault(method, {})[word] = round(figure, 4)
    if arguments.json:
        print(json.dumps(table, indent=2))
    else:
        print_table(
            ("test accuracy", *WORDS),
            ((name, *(f"{x:.3f}" for x in row.values())) for name, row in table.items()),
        )


if __name__ == "__main__":
    try:
        main()
    except sense_tagger.SenseTaggerError as error:
        sys.exit(str(error))
