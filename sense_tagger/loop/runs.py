"""One measurement on a workspace's labels: predictions for lines that the head never saw."""

from collections.abc import Sequence
from dataclasses import dataclass, field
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
from sense_tagger.lines import HUMAN, Label, wording_of
from sense_tagger.words import Word
from sense_tagger.workflows.training import no_labels
from sense_tagger.workflows.tuning import set_aside_ids
from sense_tagger.workspace.corpora import Corpus
from sense_tagger.workspace.labels import read_labelling, training_labels
from sense_tagger.workspace.models import load_tagger
from sense_tagger.workspace.rounds import Kind, read_sendings
from sense_tagger.workspace.store import Workspace


@dataclass
class Run:
    word: Word
    method: str
    labels: Sequence[Label]
    probabilities: np.ndarray
    notes: list[str] = field(default_factory=list)
    blind: Scores | None = None


def decided_labels(workspace: Workspace, corpus: Corpus, word: Word) -> list[Label]:
    return [x for x in read_labelling(workspace, corpus, word).in_force.values() if x.senses]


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


def score_model(workspace: Workspace, corpus: Corpus, word: Word, model: str | Path) -> Run:
    tagger = load_tagger(workspace, word, model)
    labels = decided_labels(workspace, corpus, word)
    unseen = [label for label in labels if not tagger.has_learned(label.line)]
    if not unseen:
        raise SenseTaggerError(
            f"The model {model} trained on every labelled line of '{word.name}' in {corpus.name}; "
            "label other lines, or leave out --model to cross-validate."
        )
    left_out = len(labels) - len(unseen)
    notes = [f"{left_out} lines are left out, as the model trained on them."] * bool(left_out)
    found = tagger.probabilities([label.line for label in unseen])
    return Run(word, f"the saved model {model}", unseen, found, notes)


def within(workspace: Workspace, method: Method, corpus: Corpus, word: Word) -> Run:
    training = _encoded(method, word, training_labels(workspace, [corpus], word))
    run = cross_validate(workspace, method, training)
    blind = _encoded(method, word, list(read_labelling(workspace, corpus, word).blind.values()))
    if len(blind := _unlearned(method, blind, [])):
        on_blind = train_and_test(method, training, blind, "")
        run.blind = score(word, on_blind.labels, on_blind.probabilities)
    return run


def between(workspace: Workspace, method: Method, source: Corpus, test: Corpus, word: Word) -> Run:
    training = _encoded(method, word, training_labels(workspace, [source], word))
    tested = _encoded(method, word, decided_labels(workspace, test, word))
    if not len(training) or not len(tested):
        raise no_labels([test if len(training) else source], f"labels of '{word.name}' to use")
    return train_and_test(
        method, training, tested, f"trained on {source.name}, tested on {test.name}"
    )


def qualify(workspace: Workspace, corpus: Corpus, run: Run) -> None:
    """Say what kind of labels the figure rests on."""
    ids, word = {label.line.id for label in run.labels}, run.word
    uncertain = {
        s.line.id for s in read_sendings(workspace, corpus, word) if s.kind == Kind.UNCERTAIN
    }
    if ids & uncertain:
        blind = read_labelling(workspace, corpus, word).blind
        if rows := [n for n, label in enumerate(run.labels) if label.line.id in blind]:
            run.blind = score(word, [run.labels[n] for n in rows], run.probabilities[rows])
        run.notes.append(
            f"{len(ids & uncertain)} of these lines were chosen for being hard, so the figure "
            "understates accuracy on the corpus; blind lines measure that."
        )
    if by_model := sum(label.origin != HUMAN for label in run.labels):
        run.notes.append(f"{by_model} of these labels are model-labelled.")
