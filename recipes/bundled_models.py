"""Rebuild the bundled models, and print the model card's figures.

    python recipes/bundled_models.py --data DATA [--dictionary gcide.dict.dz] [--keep-adapter]

The adapter takes about 25 minutes on one core with bfloat16; the rest takes a few.
"""

import argparse
import hashlib
import shutil
import tempfile
from dataclasses import replace
from pathlib import Path

import numpy as np
from bundled_adapter import train_adapter
from bundled_data import (
    BNC,
    CORPORA,
    SYNTHETIC,
    Row,
    bnc_labels,
    book_labels,
    calibrates,
    dictionary_lines,
    is_reported,
    read_tsv,
    training_rows,
)
from scipy.optimize import minimize_scalar

from sense_tagger.learning.examples import encode_labels
from sense_tagger.learning.folds import make_folds
from sense_tagger.learning.methods import Method
from sense_tagger.learning.scores import score
from sense_tagger.lines import Label
from sense_tagger.model.network import softmax
from sense_tagger.model.settings import EncoderSettings
from sense_tagger.model.tagger import Tagger, group_probabilities
from sense_tagger.words import DATA, OTHER_WORD, Word, built_in_words

BUNDLED = DATA / "bundled"
# What "aware" is of often stands far off, and the word is too rare for a wide window to cost much.
SETTINGS = {"see": EncoderSettings(), "aware": EncoderSettings(left=24, right=32)}
HEAD = {"epochs": 8, "batch": 128, "dropout": 0.5}


def weight(row: Row) -> float:
    """The adapter has fitted most lines already. Those that it has not show the head real doubt."""
    by_kind = {BNC: 2.0, SYNTHETIC: 0.3}.get(row.kind, 1.0)
    return by_kind * (3.0 if is_reported(row) or calibrates(row) else 1.0)


def tempered(probabilities: np.ndarray, temperature: float) -> np.ndarray:
    return softmax(np.log(probabilities + 1e-30) / temperature)


def fit_temperature(word: Word, labels: list[Label], probabilities: np.ndarray) -> float:
    truth = [list(word.groups).index(word.label_group(label) or "") for label in labels]

    def loss(temperature: float) -> float:
        by_group = group_probabilities(word, tempered(probabilities, temperature))
        return -np.log(by_group[np.arange(len(truth)), truth] + 1e-6).mean()

    return float(minimize_scalar(loss, bounds=(0.3, 5)).x)


def show(what: str, word: Word, labels: list[Label], probabilities: np.ndarray) -> None:
    found = score(word, labels, probabilities)
    assert found
    fine = f", by sense {found.senses.accuracy:.1%}" if found.senses else ""
    print(
        f"{word.name}, {what}: {found.accuracy:.1%} ({found.low:.1%} to {found.high:.1%}) on "
        f"{found.lines} lines{fine}, baseline {found.baseline:.1%}, calibration error "
        f"{found.calibration_error:.3f}",
        flush=True,
    )


def build_head(word: Word, rows: list[Row], settings: EncoderSettings) -> Tagger:
    method = Method(settings, options=HEAD)
    examples = encode_labels(word, [row.label for row in rows], settings)
    weights = np.array([weight(row) for row in rows])
    reported, calibrating = (np.flatnonzero([*map(f, rows)]) for f in (is_reported, calibrates))
    unseen = np.concatenate([reported, calibrating])
    held_out = np.zeros((len(rows), len(word.senses)))
    for _, fold in make_folds(examples[unseen], seed=0):
        wordings = {rows[row].label.line.wording for row in unseen[fold]}
        rest = [n for n, line in enumerate(examples.lines) if line.wording not in wordings]
        head = method.fit(examples[rest], weights[rest])
        held_out[unseen[fold]] = head.probabilities_of(examples.vectors[unseen[fold]])
    temperature = fit_temperature(word, [rows[n].label for n in calibrating], held_out[calibrating])
    for what, part in (("calibration lines", calibrating), ("BNC, reported half", reported)):
        show(what, word, [rows[n].label for n in part], tempered(held_out[part], temperature))

    tagger = method.fit(examples, weights)
    *hidden, last = tagger.network.layers
    layers = (*hidden, tuple(array / np.float32(temperature) for array in last))
    real = frozenset(row.label.line.id for row in rows if row.kind != SYNTHETIC)
    return replace(tagger, network=replace(tagger.network, layers=layers), trained_on=real)


def measure(tagger: Tagger, data: Path, dictionary: Path | None) -> None:
    word, labels = tagger.word, book_labels(data, tagger.word, "philo-test-books.tsv")
    labels = [label for label in labels if not tagger.has_learned(label.line)]
    lines = [label.line for label in labels]
    show("test-only books", word, labels, tagger.probabilities(lines))
    assert isinstance(tagger.settings, EncoderSettings)
    precise = replace(tagger, settings=replace(tagger.settings, quantised=False))
    show("test-only books, full precision", word, labels, precise.probabilities(lines))

    people = {label.line.doc: label for label in bnc_labels(data, word)}
    checked = read_tsv(CORPORA / "labels" / "bnc-blind-check.tsv")
    pairs = [(row["sense"], people[row["row"]]) for row in checked if row["word"] == word.name]
    print(
        f"{word.name}, blind check of the guideline on {len(pairs)} lines: "
        f"{sum(word.group_of[sense] == label.group for sense, label in pairs)} agree by group, "
        f"{sum(sense in label.senses for sense, label in pairs)} by sense"
    )
    if dictionary and OTHER_WORD in word.groups:
        entries, truth = zip(*dictionary_lines(dictionary, word), strict=True)
        other = np.array([answer.group == OTHER_WORD for answer in tagger.predict(entries)])
        print(
            f"{word.name}, another word or not, in a dictionary: {np.mean(other == truth):.1%} of "
            f"{len(truth)} lines; {other[np.array(truth)].sum()} of {sum(truth)} other words found"
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True, help="the evaluation data's folder")
    parser.add_argument("--dictionary", type=Path, help="gcide.dict.dz, to test other words on")
    parser.add_argument("--keep-adapter", action="store_true", help="retrain only the heads")
    arguments = parser.parse_args()
    words = list(built_in_words().values())
    rows = {word.name: training_rows(arguments.data, word) for word in words}

    with tempfile.TemporaryDirectory() as folder:
        adapter, model = Path(folder, "adapter"), Path(folder, "model")
        if arguments.keep_adapter:
            shutil.copyfile(next(BUNDLED.glob("adapter-*")), adapter)
        else:
            seen = [
                r for own in rows.values() for r in own if not (is_reported(r) or calibrates(r))
            ]
            train_adapter(seen, words, SETTINGS, adapter)
        name = hashlib.sha256(adapter.read_bytes()).hexdigest()[:12]
        for word in words:
            settings = replace(SETTINGS[word.name], adapter=name, adapter_file=adapter)
            tagger = build_head(word, rows[word.name], settings)
            tagger.save(model)
            measure(tagger, arguments.data, arguments.dictionary)
        shutil.rmtree(BUNDLED, ignore_errors=True)
        shutil.copytree(model, BUNDLED)


if __name__ == "__main__":
    main()
