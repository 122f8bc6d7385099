"""Measure the general model: from a word's meanings, with labels, and on every word of a text.

python recipes/general_figures.py --data DATA [--part PART]
"""

import argparse
import random
import sys
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from statistics import mean

import general_words
import numpy as np
import torch
import transformers
from coverage_loop import measure, print_loops
from general_all_words import accuracy_rows, speed_ratio
from general_words import SENSEVAL, Labelled, measured_word

import sense_tagger
from sense_tagger.cli.output import print_table
from sense_tagger.learning.examples import Examples, encode_labels
from sense_tagger.learning.methods import Method, from_meanings
from sense_tagger.learning.scores import calibration_error, right_groups
from sense_tagger.learning.start import LINES_TO_FIT, Start
from sense_tagger.learning.steady_sample import steady_sample
from sense_tagger.meanings.general import general_model
from sense_tagger.model.runners import thread_count
from sense_tagger.model.tagger import Tagger, group_probabilities
from sense_tagger.words import Word

FEW_LABELS, MORE_LABELS = 10, (10, 50, 200, 1000)
Table = Iterator[Sequence[object]]


def encoded(labelled: Labelled) -> Examples:
    return encode_labels(*labelled, general_model().settings)


def without_examples(word: Word) -> Word:
    return replace(word, senses=tuple(replace(sense, examples=()) for sense in word.senses))


def fitted_to(word: Word, corpus: Examples) -> Method:
    return from_meanings(Start.of(word).with_lines(steady_sample(corpus.lines, LINES_TO_FIT)))


def accuracy(tagger: Tagger, tested: Examples) -> float:
    found = tagger.probabilities_of(tested.vectors)
    return 100 * right_groups(tested.word, tested.labels, found).mean()


def calibration(tagger: Tagger, tested: Examples) -> float:
    found = tagger.probabilities_of(tested.vectors)
    right = right_groups(tested.word, tested.labels, found)
    sure = group_probabilities(tested.word, found).max(axis=1)
    return 100 * calibration_error(sure, right, np.ones(len(right)))


def with_labels(
    method: Method, corpus: Examples, size: int, runs: int, slip: bool = False
) -> float:
    """The mean accuracy on the other lines, after so many random labels."""
    found = []
    for seed in range(runs):
        order = np.random.default_rng(seed).permutation(len(corpus))
        given = corpus[order[:size]]
        if slip:
            first, *others = given.labels
            wrong = [name for name in corpus.word.sense_names if name not in first.senses]
            slipped = replace(first, senses=frozenset([random.Random(seed).choice(wrong)]))
            given = replace(given, labels=[replace(slipped, group=None), *others])
        found.append(accuracy(method.fit(given), corpus[order[size:]]))
    return mean(found)


def share_of_absent_sense(word: Word, corpus: Examples) -> float:
    """Each sense in turn is taken out of the corpus. The mean share that it is still given."""
    shares = []
    for place, name in enumerate(word.sense_names):
        rest = corpus[[n for n, label in enumerate(corpus.labels) if name not in label.senses]]
        found = fitted_to(word, rest).fit(rest[[]]).probabilities_of(rest.vectors)
        shares.append(100 * np.mean(found.argmax(axis=1) == place))
    return mean(shares)


def word_figures(corpus: Examples, runs: int) -> dict[str, float]:
    word, bare, no_label = corpus.word, without_examples(corpus.word), corpus[[]]
    method, from_meanings_alone = fitted_to(word, corpus), fitted_to(bare, corpus).fit(no_label)
    return {
        "meanings": accuracy(from_meanings(Start.of(bare)).fit(no_label), corpus),
        "fitted": accuracy(from_meanings_alone, corpus),
        "an example": accuracy(method.fit(no_label), corpus),
        "10 labels": with_labels(method, corpus, FEW_LABELS, runs),
        "one wrong": with_labels(method, corpus, FEW_LABELS, runs, slip=True),
        "10 alone": with_labels(Method(), corpus, FEW_LABELS, runs),
        "50 alone": with_labels(Method(), corpus, 50, runs),
        "calibration": calibration(from_meanings_alone, corpus),
        "absent sense": share_of_absent_sense(bare, corpus),
    }


def word_table(words: Sequence[Labelled], in_mean: int, runs: int) -> Table:
    rows = [(each.word.name, word_figures(encoded(each), runs)) for each in words]
    means = {key: mean(row[key] for _, row in rows[:in_mean]) for key in rows[0][1]}
    yield "accuracy, %", *means
    for name, row in (*rows[:in_mean], ("mean", means), *rows[in_mean:]):
        yield name, *(f"{figure:.1f}" for figure in row.values())


def reported(data: Path, runs: int) -> Table:
    words = [general_words.senseval(data, name) for name in SENSEVAL]
    words += [general_words.yarowsky(data, measured_word(name)) for name in ("tank", "plant")]
    words.append(general_words.each_sense_a_group(general_words.bnc(data, "see")))
    return word_table(words, len(SENSEVAL), runs)


def development(data: Path, runs: int) -> Table:
    words = list(general_words.development_words(data))
    others = general_words.bnc(data, "aware"), general_words.person_or_place(data)
    return word_table([*words, *others], len(words), runs)


def categories(data: Path, runs: int) -> Table:
    """Codes that are not senses."""
    yield "accuracy, %", "no label", *MORE_LABELS
    for corpus in map(encoded, (general_words.motion_verbs(data), general_words.modal_verbs(data))):
        name, method = corpus.word.name, fitted_to(corpus.word, corpus)
        starts = {"meanings": f"{accuracy(method.fit(corpus[[]]), corpus):.1f}", "nothing": ""}
        for (start, figure), own in zip(starts.items(), (method, Method()), strict=True):
            curve = (with_labels(own, corpus, size, runs) for size in MORE_LABELS)
            yield f"{name}, from {start}", figure, *(f"{x:.1f}" for x in curve)


def print_labels_needed(data: Path, runs: int) -> None:
    rows = {name: general_words.senseval_rows(data, name) for name in SENSEVAL}
    files = {name: str(general_words.word_file(name)) for name in SENSEVAL}
    aim, seeds = "from meanings, ±5", range(runs)
    print_loops([measure(aim, x, x, rows[x], 5, seeds, word_file=files[x]) for x in SENSEVAL])


def show(table: Table) -> None:
    print_table([*map(str, next(table))], table)


def main() -> None:
    tables = {"words": reported, "categories": categories, "development": development}
    usual = ("words", "categories", "loop", "all-words", "speed")
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True, help="the evaluation data's folder")
    parser.add_argument("--part", action="append", choices=(*usual, "development"))
    parser.add_argument("--runs", type=int, default=10, help="for each figure that takes labels")
    arguments = parser.parse_args()
    torch.set_num_threads(thread_count())
    transformers.logging.set_verbosity_error()
    for part in arguments.part or usual:
        if part == "loop":
            print_labels_needed(arguments.data, arguments.runs)
        elif part == "speed":
            print(f"All words: {speed_ratio(arguments.data):.1f} times as fast as BERT-base.")
        elif part == "all-words":
            show(accuracy_rows(arguments.data))
        else:
            show(tables[part](arguments.data, arguments.runs))
        print(flush=True)


if __name__ == "__main__":
    try:
        main()
    except sense_tagger.SenseTaggerError as error:
        sys.exit(str(error))
