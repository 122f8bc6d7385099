"""Repeat the Perception study's steps on its BNC labels and our PHILO, beside its own figures.

    python recipes/study.py --data DATA [--preset study] [--output FOLDER] [--iterations 200]

PHILO's labels here are ours: model-labelled, and 1,500 of them for "see", as in the study.
"""

import argparse
import random
import tempfile
from pathlib import Path
from typing import Any

import sense_tagger
from sense_tagger.cli.output import print_table
from sense_tagger.report.figures import percent

LABELS = Path(__file__).parents[1] / "corpora" / "labels" / "philo.tsv"
# The study's published accuracies, by word, corpus trained on and corpus tested on.
PUBLISHED = {
    "see": {("BNC", "BNC"): 0.90, ("PHILO", "PHILO"): 0.96}
    | {("BNC", "PHILO"): 0.83, ("PHILO", "BNC"): 0.81},
    "aware": {("BNC", "BNC"): 0.90, ("PHILO", "PHILO"): 0.92}
    | {("BNC", "PHILO"): 0.88, ("PHILO", "BNC"): 0.75},
}
LINES_PER_WORD = 1500


def bring_corpora(data: Path, output: Path, workspace: Path) -> None:
    for word in PUBLISHED:
        sense_tagger.import_labels("BNC", data / "bnc-gold" / f"{word}.tsv", workspace=workspace)
    sense_tagger.add_corpus("PHILO", data / "gutenberg" / "cache", workspace=workspace)
    header, *rows = LABELS.read_text(encoding="utf-8").splitlines(keepends=True)
    random.Random(0).shuffle(rows)
    kept = [[row for row in rows if f"\t{word}\t" in row][:LINES_PER_WORD] for word in PUBLISHED]
    sample = output / "philo-labels.tsv"
    sample.write_text("".join([header, *sum(kept, [])]), encoding="utf-8")
    sense_tagger.import_labels("PHILO", sample, workspace=workspace)


def run(data: Path, output: Path, preset: str | None, iterations: int) -> None:
    workspace, table = output / "workspace", []
    common: dict[str, Any] = {"preset": preset, "workspace": workspace}
    bring_corpora(data, output, workspace)
    for word, published in PUBLISHED.items():
        sense_tagger.vectors("BNC", output / f"BNC-{word}.npz", word, **common)
        best = sense_tagger.optimise("BNC", word, iterations=iterations, **common)
        print(f"{word}, best of {best.trials} trials: {best.params}")
        (matrix,) = sense_tagger.transfer(["BNC", "PHILO"], word, **common, **best.params).words
        (tuned,) = sense_tagger.evaluate("BNC", word, **common, **best.params).words
        print(f"{word}, BNC, five folds on {tuned.lines} lines: {percent(tuned.accuracy)}")
        for (source, test), theirs in published.items():
            row, column = matrix.corpora.index(source), matrix.corpora.index(test)
            ours, baseline = matrix.accuracy[row][column], matrix.baseline[column]
            table.append((word, source, test, percent(ours), percent(theirs, 0), percent(baseline)))
        model = sense_tagger.train("BNC", word, **common, **best.params).model
        tagged = output / f"PHILO-{word}.csv"
        sense_tagger.tag("PHILO", tagged, word, sample=300, model=model, workspace=workspace)
        sense_tagger.plot("BNC", output / f"BNC-{word}.png", word, **common)
    print_table(("word", "trained on", "tested on", "ours", "the study", "our baseline"), table)
    sense_tagger.ngrams(["BNC", "PHILO"], output=output / "ngrams.csv", workspace=workspace)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True, help="the evaluation data's folder")
    parser.add_argument("--preset", help="'study' for its own encoder and classes")
    parser.add_argument("--output", type=Path, help="keep the workspace, vectors and plots here")
    parser.add_argument("--iterations", type=int, default=200, help="of Bayesian optimisation")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        output = arguments.output or Path(scratch)
        output.mkdir(parents=True, exist_ok=True)
        run(arguments.data, output, arguments.preset, arguments.iterations)


if __name__ == "__main__":
    main()
