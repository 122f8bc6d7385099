"""One measurement on a workspace's labels: predictions for lines that the head never saw."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np

from sense_tagger.errors import SenseTaggerError
from sense_tagger.learning.examples import Examples, encode_labels
from sense_tagger.learning.folds import (
    FOLDS,
    make_folds,
    predict_folds,
    splits_documents,
    without_wordings,
)
from sense_tagger.learning.methods import Method
from sense_tagger.learning.scores import Scores, score
from sense_tagger.learning.tuning import TuningLog
from sense_tagger.lines import HUMAN, Label, wording_of
from sense_tagger.words import Word
from sense_tagger.workspace.dataset import Dataset
from sense_tagger.workspace.labels import read_labelling
from sense_tagger.workspace.models import load_tagger
from sense_tagger.workspace.rounds import Kind, read_sendings
from sense_tagger.workspace.sample import Sample, own_training_labels
from sense_tagger.workspace.store import Workspace


@dataclass
class Run:
    word: Word
    method: str
    labels: Sequence[Label]
    probabilities: np.ndarray
    notes: list[str] = field(default_factory=list)
    blind: Scores | None = None
    # For blind lines that were drawn with unequal chances.
    weights: np.ndarray | None = None

    def scores(self) -> Scores | None:
        return score(self.word, self.labels, self.probabilities, self.weights)


def set_aside_ids(workspace: Workspace, word: Word) -> set[str]:
    """Every line of the word that any tuning in this workspace has seen."""
    logs = map(TuningLog.read, (workspace.folder / "tuning").glob("*.json"))
    return {line for each in logs if each.word == word.name for line in each.set_aside}


def no_labels(datasets: Sequence[Dataset], what: str = "training labels") -> SenseTaggerError:
    names = " and ".join(dict.fromkeys(each.corpus.name for each in datasets))
    return SenseTaggerError(
        f"There are no {what} in {names}; label a round with `pre-annotate` and `teach`, or bring "
        "some with `labels import`."
    )


def decided_labels(dataset: Dataset) -> list[Label]:
    return [x for x in read_labelling(dataset).in_force.values() if x.senses]


def _unlearned(method: Method, examples: Examples, notes: list[str]) -> Examples:
    if not method.prior:
        return examples
    rows = [n for n, line in enumerate(examples.lines) if not method.prior.has_learned(line)]
    if left_out := len(examples) - len(rows):
        notes.append(f"{left_out} lines are left out, as the bundled head trained on them.")
    return examples[rows]


def cross_validate(workspace: Workspace, method: Method, examples: Examples) -> Run:
    tuned_on, notes = set(map(wording_of, set_aside_ids(workspace, examples.word))), []
    rows = [n for n, line in enumerate(examples.lines) if line.wording not in tuned_on]
    if left_out := len(examples) - len(rows):
        notes.append(f"{left_out} lines are left out, as `optimise` tuned on them.")
    examples = _unlearned(method, examples[rows], notes)
    folds = make_folds(examples, method.seed)
    if splits_documents(examples.lines):
        notes.append(f"With fewer than {FOLDS} documents, a document's lines are in several folds.")
    found = predict_folds(method, examples, folds)
    return Run(examples.word, f"{len(folds)}-fold cross-validation", examples.labels, found, notes)


def train_and_test(method: Method, training: Examples, test: Examples, how: str) -> Run:
    notes: list[str] = []
    test, apart = _unlearned(method, test, notes), without_wordings(training, test.lines)
    if not len(apart) or not len(test):
        raise SenseTaggerError(
            f"No line of '{test.word.name}' is left once those that training and test share are "
            "taken out; use different corpora, or leave out --test to cross-validate."
        )
    if left_out := len(training) - len(apart):
        notes.append(f"{left_out} training lines are left out, as they repeat test lines.")
    found = method.fit(apart).probabilities_of(test.vectors)
    return Run(test.word, how, test.labels, found, notes)


def _encoded(method: Method, word: Word, labels: Sequence[Label]) -> Examples:
    return encode_labels(word, labels, method.features(word))


def score_model(dataset: Dataset, model: str | Path) -> Run:
    tagger, labels = load_tagger(dataset.workspace, dataset.word, model), decided_labels(dataset)
    unseen = [label for label in labels if not tagger.has_learned(label.line)]
    if not unseen:
        raise SenseTaggerError(
            f"The model {model} trained on every labelled line of {dataset}; label other lines, or "
            "leave out --model to cross-validate."
        )
    left_out = len(labels) - len(unseen)
    notes = [f"{left_out} lines are left out, as the model trained on them."] * bool(left_out)
    found = tagger.probabilities([label.line for label in unseen])
    weights = Sample(dataset).weights(unseen)
    return Run(dataset.word, f"the saved model {model}", unseen, found, notes, weights=weights)


def within(method: Method, dataset: Dataset) -> Run:
    word, sample = dataset.word, Sample(dataset)
    training = _encoded(method, word, own_training_labels(dataset))
    run = cross_validate(dataset.workspace, method, training)
    blind = _encoded(method, word, list(sample.blind.values()))
    if len(blind := _unlearned(method, blind, [])):
        on_blind = train_and_test(method, training, blind, "")
        run.blind = replace(on_blind, weights=sample.weights(on_blind.labels)).scores()
    return run


def between(method: Method, source: Dataset, test: Dataset) -> Run:
    word = source.word
    training = _encoded(method, word, own_training_labels(source))
    tested = _encoded(method, word, decided_labels(test))
    if not len(training) or not len(tested):
        raise no_labels([test if len(training) else source], f"labels of '{word.name}' to use")
    how = f"trained on {source.corpus.name}, tested on {test.corpus.name}"
    run = train_and_test(method, training, tested, how)
    return replace(run, weights=Sample(test).weights(run.labels))


def qualify(dataset: Dataset, run: Run) -> None:
    """Say what kind of labels the figure rests on."""
    ids, sample = {label.line.id for label in run.labels}, Sample(dataset)
    uncertain = {each.line.id for each in read_sendings(dataset) if each.kind == Kind.UNCERTAIN}
    if ids & uncertain:
        if rows := [n for n, label in enumerate(run.labels) if label.line.id in sample.blind]:
            blind = [run.labels[n] for n in rows]
            run.blind = score(run.word, blind, run.probabilities[rows], sample.weights(blind))
        run.notes.append(
            f"{len(ids & uncertain)} of these lines were chosen for being hard, so the figure "
            "understates accuracy on the corpus; blind lines measure that."
        )
    if by_model := sum(label.origin != HUMAN for label in run.labels):
        run.notes.append(f"{by_model} of these labels are model-labelled.")


@dataclass(frozen=True)
class TransferMatrix:
    word: str
    corpora: list[str]
    baseline: list[float | None]
    # A row for each corpus trained on, and a column for each tested on. The diagonal is
    # cross-validated, and None stands where there are too few labels.
    accuracy: list[list[float | None]]
    notes: list[str]


def transfer_matrix(method: Method, datasets: Sequence[Dataset]) -> TransferMatrix:
    word = datasets[0].word
    matrix = TransferMatrix(word.name, [each.corpus.name for each in datasets], [], [], [])
    for source in datasets:
        name, labels = source.corpus.name, decided_labels(source)
        groups, weights = np.array([*map(word.label_group, labels)]), Sample(source).weights(labels)
        sizes = [float(weights[groups == group].sum()) for group in word.groups if labels]
        matrix.baseline.append(max(sizes) / sum(sizes) if any(sizes) else None)
        matrix.accuracy.append([])
        for test in datasets:
            try:
                if source == test:
                    qualify(source, run := within(method, source))
                    matrix.notes.extend(f"{name}: {note}" for note in run.notes)
                else:
                    run = between(method, source, test)
                scores = run.scores()
            except SenseTaggerError as error:
                matrix.notes.append(f"{name} to {test.corpus.name}: {error}")
                scores = None
            matrix.accuracy[-1].append(scores.accuracy if scores else None)
    return matrix
