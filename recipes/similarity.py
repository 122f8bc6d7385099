"""Measure similarity on five public benchmarks, beside three classic methods.

python recipes/similarity.py --data DATA [--vectors en_core_web_md] [--json]
"""

import argparse
import csv
import json
import sys
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np
from scipy.stats import spearmanr
from similarity_baselines import Pairs, WordVectors, tf_idf

import sense_tagger
from sense_tagger.cli.output import print_table

BENCHMARKS = ("paws", "stsb", "simlex", "pic", "wic")
HEADINGS = ("PAWS accuracy", "STS-B Spearman", "SimLex Spearman", "PiC accuracy", "WiC accuracy")
PARAPHRASE_BENCHMARKS = ("paws", "pic")
# PiC has no training file here. Its makers built it with as many similar pairs as dissimilar.
PIC_SHARE = 0.5


@dataclass(frozen=True)
class Split:
    pairs: Pairs
    gold: np.ndarray
    contexts: Pairs | None = None


Method = Callable[[Split], np.ndarray]


def read_rows(path: Path) -> list[list[str]]:
    with path.open(encoding="utf-8", newline="") as file:
        if path.suffix == ".csv":
            return list(csv.reader(file))
        return list(csv.reader(file, delimiter="\t", quoting=csv.QUOTE_NONE))


def read_split(path: Path, texts: int, gold: int, contexts: int | None = None) -> Split:
    """The numbers give the first column of each part. Only the CSV files lack a header."""
    rows = read_rows(path)[path.suffix != ".csv" :]
    return Split(
        [(row[texts], row[texts + 1]) for row in rows],
        np.array([float(row[gold]) for row in rows]),
        [(row[contexts], row[contexts + 1]) for row in rows] if contexts else None,
    )


def read_wic(folder: Path, name: str) -> Split:
    pairs, contexts = [], []
    for _, _, places, *sentences in read_rows(folder / f"{name}.data.txt"):
        forms, marked = [], []
        for place, sentence in zip(map(int, places.split("-")), sentences, strict=True):
            words = sentence.split()
            forms.append(words[place])
            marked.append(" ".join([*words[:place], f"[{words[place]}]", *words[place + 1 :]]))
        pairs.append((forms[0], forms[1]))
        contexts.append((marked[0], marked[1]))
    gold = [row == ["T"] for row in read_rows(folder / f"{name}.gold.txt")]
    return Split(pairs, np.array(gold), contexts)


def measure(benchmark: str, folder: Path, method: Method, probability: bool) -> float:
    """A probability is cut at one half. Any other score needs a threshold."""
    if benchmark in ("stsb", "simlex"):
        file, column = ("stsb-test.csv", 2) if benchmark == "stsb" else ("SimLex-999.txt", 3)
        test = read_split(folder / file, texts=0, gold=column)
        scores = method(test)
        return float(spearmanr(scores, test.gold).statistic) if np.ptp(scores) else np.nan
    if benchmark == "wic":
        train, test = read_wic(folder / "wic", "train"), read_wic(folder / "wic", "dev")
        scores = method(test)
        threshold = sense_tagger.threshold_from_labels(method(train), train.gold)
    elif benchmark == "pic":
        test = read_split(folder / "pic-ps-test.tsv", texts=1, gold=5, contexts=3)
        scores = method(test)
        threshold = sense_tagger.threshold_from_share(scores, PIC_SHARE)
    else:
        share = read_split(folder / "paws-wiki-dev.tsv", texts=1, gold=3).gold.mean()
        test = read_split(folder / "paws-wiki-test.tsv", texts=1, gold=3)
        scores = method(test)
        threshold = sense_tagger.threshold_from_share(scores, share)
    return float(np.mean((scores >= (0.5 if probability else threshold)) == test.gold))


def ours(benchmark: str, device: str, split: Split) -> np.ndarray:
    if benchmark in PARAPHRASE_BENCHMARKS:
        return sense_tagger.paraphrase_probabilities(split.pairs, split.contexts, device=device)
    return sense_tagger.similarity_scores(split.pairs, split.contexts, device=device)


def on_sentences(baseline: Callable[[Pairs], np.ndarray], split: Split) -> np.ndarray:
    """A baseline has no way to read a word in context, so it compares the whole sentences."""
    if not split.contexts:
        return baseline(split.pairs)
    unmark = str.maketrans("", "", "[]")
    return baseline([(a.translate(unmark), b.translate(unmark)) for a, b in split.contexts])


def baselines(pipeline: str) -> dict[str, Method]:
    found: dict[str, Callable[[Pairs], np.ndarray]] = {"TF-IDF cosine": tf_idf}
    try:
        vectors = WordVectors(pipeline)
    except OSError:
        print(
            f"The spaCy pipeline {pipeline} is absent, so the two word-vector rows are left out; "
            "install it, or give its folder with --vectors.",
            file=sys.stderr,
        )
    else:
        found["averaged word vectors"] = vectors.averaged
        found["with part-of-speech check"] = vectors.with_tag_check
    return {name: partial(on_sentences, baseline) for name, baseline in found.items()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True, help="similarity/, or its parent")
    parser.add_argument("--vectors", default="en_core_web_md", help="a spaCy pipeline or folder")
    parser.add_argument("--only", nargs="+", choices=BENCHMARKS, default=BENCHMARKS)
    parser.add_argument("--device", default="auto")
    parser.add_argument("--json", action="store_true")
    arguments = parser.parse_args()
    folder = arguments.data / "similarity"
    folder = folder if folder.is_dir() else arguments.data

    classic = baselines(arguments.vectors)
    table: dict[str, dict[str, float | None]] = {}
    for benchmark in arguments.only:
        methods = classic | {"sense-tagger": partial(ours, benchmark, arguments.device)}
        for name, method in methods.items():
            probability = name not in classic and benchmark in PARAPHRASE_BENCHMARKS
            try:
                figure = measure(benchmark, folder, method, probability)
            except FileNotFoundError as error:
                sys.exit(f"There is no {error.filename}; docs/similarity.md lists the files.")
            # A method that gives every pair the same score has no correlation.
            table.setdefault(name, {})[benchmark] = None if np.isnan(figure) else round(figure, 4)

    if arguments.json:
        print(json.dumps(table, indent=2))
    else:
        header = [HEADINGS[BENCHMARKS.index(benchmark)] for benchmark in arguments.only]
        rows = [
            [name, *("-" if figure is None else f"{figure:.3f}" for figure in figures.values())]
            for name, figures in table.items()
        ]
        print_table(["method", *header], rows)


if __name__ == "__main__":
    main()
