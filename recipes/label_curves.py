"""Replay the choice of lines and the training against known labels, beside random and two peers.

python recipes/label_curves.py --data DATA [--seeds 10] [--json] [--plot docs/label-curves.png]
"""

import argparse
import json
import sys
from collections.abc import Iterator, Mapping, Sequence
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import numpy as np
from curves_data import (
    BNC_WORDS,
    book_examples,
    development_words,
    head_without_philosophy,
    reported_words,
    senses_examples,
    unseen_by,
)
from curves_peers import CANDIDATES, SMALL_TEXT, plain_modal, small_text
from curves_plot import plot_curves
from curves_replay import Run, Split, Strategy, product
from curves_teaching import teaching

from sense_tagger.cli.output import print_table
from sense_tagger.learning.examples import Examples
from sense_tagger.learning.methods import Method, tied_to
from sense_tagger.model.tagger import load_model
from sense_tagger.progress import track
from sense_tagger.report.figures import percent
from sense_tagger.words import DATA

OURS = "sense-tagger"
WITHIN = 0.02
# Every curve goes so far, and then on until it is within two points.
FEWEST_LABELS = 100
SLIPS = (0.0, 0.1)


def round_size(labels: int) -> int:
    return 10 if labels < 100 else 25 if labels < 200 else 50 if labels < 500 else 100


def labels_to_reach(labels: Sequence[int], means: Sequence[float], target: float) -> float:
    """Where the mean curve first crosses the target."""
    first = next((n for n, mean in enumerate(means) if mean >= target), len(means) - 1)
    around = slice(max(first - 1, 0), first + 1)
    return round(float(np.interp(target, means[around], labels[around])), 1)


def curve(
    splits: Sequence[Split], strategy: Strategy, target: float, size: int | None
) -> dict[str, Any]:
    runs = [Run(split, Method(seed=split.seed)) for split in splits]
    most = min(len(split.pool) for split in splits)
    means: list[float] = []
    labels, errors, done = [], [], 0
    while done < most and (done < FEWEST_LABELS or max(means) < target):
        n = min(size or round_size(done), most - done)
        for run in runs:
            run.tagger = run.method.fit(run.label(strategy(run, n)))
        found = [run.split.accuracy(run.tagger) for run in runs if run.tagger]
        labels.append(done := done + n)
        means.append(round(float(np.mean(found)), 4))
        errors.append(round(float(np.std(found) / len(found) ** 0.5), 4))
    return {
        "labels": labels,
        "accuracy": means,
        "standard_error": errors,
        "accuracy_at_50": float(np.interp(50, labels, means)),
        "labels_needed": labels_to_reach(labels, means, target),
    }


def from_nothing(
    examples: Examples, strategies: Mapping[str, Strategy], seeds: int, size: int | None
) -> dict[str, Any]:
    splits = [Split(examples, seed) for seed in range(seeds)]
    top = float(np.mean([s.accuracy(Method(seed=s.seed).fit(s.pool)) for s in splits]))
    curves = {name: curve(splits, each, top - WITHIN, size) for name, each in strategies.items()}
    return {"all_labels": round(top, 4), "curves": curves}


def total_needed(words: Sequence[Mapping[str, Any]]) -> dict[str, float]:
    return {
        name: round(sum(word["curves"][name]["labels_needed"] for word in words), 1)
        for name in words[0]["curves"]
    }


def curves(arguments: argparse.Namespace) -> dict[str, Any]:
    strategies = {OURS: product(), "random": product("random"), "modAL": plain_modal}
    if find_spec("small_text"):
        strategies |= {f"small-text {name}": small_text(name) for name in SMALL_TEXT}
    else:
        print("The comparison with small-text needs the 'peers' extra.", file=sys.stderr)
    words = {
        name: from_nothing(examples, strategies, arguments.seeds, arguments.round)
        for name, examples in track(list(reported_words(arguments.data).items()), "Replaying")
    }
    if arguments.plot:
        plot_curves(words, arguments.plot)
    needed = total_needed(list(words.values()))
    ratio = round(needed[OURS] / needed["random"], 3)
    return {"labels_vs_random": ratio, "labels_needed": needed, "words": words}


def lessons(data: Path, seeds: int) -> Iterator[tuple[str, dict[str, Any]]]:
    for name in BNC_WORDS:
        books = book_examples(data, name)
        method = tied_to(head_without_philosophy(data, books.word))
        for slips in SLIPS:
            yield f"{name}, head without philosophy", teaching(books, method, slips, seeds, 5)
    for name, bundled in load_model(DATA / "bundled").items():
        method, books = tied_to(bundled), unseen_by(bundled, data)
        for slips in SLIPS:
            yield f"{name}, bundled head", teaching(books, method, slips, seeds, 3)
    interest, method = senses_examples(data, "interest"), Method()
    for slips in SLIPS:
        yield "interest, from nothing", teaching(interest, method, slips, seeds, 10)


def peers(data: Path, seeds: int) -> dict[str, float]:
    """The labels that each of small-text's strategies needs on words that are not reported."""
    strategies = {name: small_text(name) for name in CANDIDATES}
    words = [from_nothing(x, strategies, seeds, None) for x in development_words(data).values()]
    return total_needed(words)


def show(result: Mapping[str, Any]) -> None:
    if "words" in result:
        rows = (
            (name, percent(word["all_labels"]), strategy)
            + (percent(found["accuracy_at_50"]), round(found["labels_needed"]))
            for name, word in result["words"].items()
            for strategy, found in word["curves"].items()
        )
        print_table(("word", "all labels", "strategy", "at 50", "labels to within 2 points"), rows)
        print(f"\nlabels_vs_random: {result['labels_vs_random']}\n")
    if taught := result.get("teaching"):
        print_table([key.replace("_", " ") for key in taught[0]], (t.values() for t in taught))
    if "peers" in result:
        print_table(("strategy", "labels to within 2 points"), result["peers"].items())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True, help="the evaluation data's folder")
    parser.add_argument("--seeds", type=int, default=10)
    parser.add_argument("--round", type=int, help="lines a round; by default 10, growing to 100")
    parser.add_argument("--only", choices=("curves", "teaching", "peers"), help="run one part")
    parser.add_argument("--plot", type=Path, help="a PNG file to draw the curves in")
    parser.add_argument("--json", action="store_true")
    arguments = parser.parse_args()
    data, seeds, only = arguments.data, arguments.seeds, arguments.only
    if seeds < 1 or (arguments.round is not None and arguments.round < 1):
        parser.error("give --seeds and --round as 1 or more")
    if not (data / "bnc-gold").is_dir():
        parser.error(f"{data} has no bnc-gold/; give the evaluation data's folder")
    result: dict[str, Any] = {"seeds": seeds}
    if only in (None, "curves"):
        result |= curves(arguments)
    if only in (None, "teaching"):
        result["teaching"] = [{"start": start} | found for start, found in lessons(data, seeds)]
    if only == "peers":
        result["peers"] = peers(data, seeds)
    if arguments.json:
        print(json.dumps(result, indent=2))
    else:
        show(result)


if __name__ == "__main__":
    main()
