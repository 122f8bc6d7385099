"""How far a report's model and labels can be trusted, wherever there are labels to tell."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from textwrap import shorten

import numpy as np

from sense_tagger.errors import SenseTaggerError
from sense_tagger.learning.examples import encode_labels
from sense_tagger.learning.folds import make_folds, predict_folds
from sense_tagger.learning.methods import Method
from sense_tagger.learning.scores import Accuracy, score
from sense_tagger.lines import HUMAN
from sense_tagger.loop.runs import Run, decided_labels, qualify, within
from sense_tagger.model.tagger import Tagger
from sense_tagger.report.content import Agreed, Checks, Curve, Measured, Transferred
from sense_tagger.report.uses import Shown
from sense_tagger.words import Word
from sense_tagger.workflows.agreement import agreement_in
from sense_tagger.workflows.transfer import transfer_matrix
from sense_tagger.workspace.corpora import Corpus
from sense_tagger.workspace.labels import read_labelling, training_labels
from sense_tagger.workspace.rounds import read_lessons
from sense_tagger.workspace.store import Workspace

# With fewer, an accuracy's interval is about 40 points wide.
FEWEST_LABELS = 20
_CURVE_SIZES = (25, 50, 100, 250, 1000)
_DISAGREEMENTS_SHOWN = 200


def _runs(
    workspace: Workspace, corpus: Corpus, word: Word, tagger: Tagger | None, method: Method
) -> Iterator[Run]:
    if tagger:
        blind = read_labelling(workspace, corpus, word).blind
        unseen = [
            x for x in decided_labels(workspace, corpus, word) if not tagger.has_learned(x.line)
        ]
        on_blind = [label for label in unseen if label.line.id in blind]
        # Other labelled lines may have been chosen for being hard, so blind ones come first.
        labels, which = (
            (on_blind, "blind") if len(on_blind) >= FEWEST_LABELS else (unseen, "unseen")
        )
        found = tagger.probabilities([label.line for label in labels])
        yield Run(word, f"model ‘{tagger.name}’ on {which} lines", labels, found)
    if len(training_labels(workspace, [corpus], word)) >= FEWEST_LABELS:
        with suppress(SenseTaggerError):
            yield within(workspace, method, corpus, word)


def _accuracy(
    workspace: Workspace, corpus: Corpus, word: Word, tagger: Tagger | None, method: Method
) -> Iterator[Measured]:
    for run in _runs(workspace, corpus, word, tagger, method):
        if len(run.labels) >= FEWEST_LABELS and (
            found := score(word, run.labels, run.probabilities)
        ):
            qualify(workspace, corpus, run)
            yield Measured(corpus.name, run.method, found, run.notes)


def _curve_of_rounds(workspace: Workspace, corpus: Corpus, word: Word) -> Curve:
    points = {
        lesson["training_labels"]: Accuracy(**lesson["after"])
        for lesson in read_lessons(workspace, corpus, word)
        if lesson["after"]
    }
    how = "after each round, on the blind lines labelled by then"
    return Curve(corpus.name, how, sorted(points.items(), key=lambda point: point[0]))


def _curve_of_subsets(workspace: Workspace, corpus: Corpus, word: Word, method: Method) -> Curve:
    """For labels that came in no rounds: the same folds, trained on more and more lines."""
    curve = Curve(corpus.name, "trained from nothing on random subsets, cross-validated", [])
    labels = training_labels(workspace, [corpus], word)
    if len(labels) <= _CURVE_SIZES[1]:
        return curve
    examples = encode_labels(word, labels, method.features(word))
    random = np.random.default_rng(method.seed)
    with suppress(SenseTaggerError):
        folds = [(random.permutation(a), b) for a, b in make_folds(examples, method.seed)]
        most = min(len(training) for training, _ in folds)
        for size in (*(n for n in _CURVE_SIZES if 1.3 * n < most), most):
            found = predict_folds(method, examples, [(a[:size], b) for a, b in folds])
            if scores := score(word, examples.labels, found):
                curve.points.append((size, scores))
    return curve


def _transfer(
    workspace: Workspace, corpora: Sequence[Corpus], word: Word, method: Method
) -> Transferred | None:
    labelled = [c for c in corpora if len(decided_labels(workspace, c, word)) >= FEWEST_LABELS]
    trains = [len(training_labels(workspace, [c], word)) >= FEWEST_LABELS for c in labelled]
    if len(labelled) < 2 or not any(trains):
        return None
    found = transfer_matrix(workspace, method, labelled, word)
    rows = zip(found.accuracy, trains, strict=True)
    accuracy = [[cell if enough else None for cell in row] for row, enough in rows]
    return Transferred(found.corpora, found.baseline, accuracy)


def _agreement(workspace: Workspace, corpus: Corpus, word: Word, shown: Shown) -> Iterator[Agreed]:
    for found in agreement_in(workspace, corpus.name, word.name).words:
        listed = found.disagreements[:_DISAGREEMENTS_SHOWN] if shown == Shown.LINES else []
        examples = [(shorten(x.text, 900, placeholder=" …"), x.answers, x.settled) for x in listed]
        yield Agreed(corpus.name, found.measures, len(found.disagreements), examples, found.sway)


def run_checks(
    workspace: Workspace,
    word: Word,
    corpora: Sequence[Corpus],
    taggers: Mapping[str, Tagger | None],
    shown: Mapping[str, Shown],
    method: Method,
) -> Checks:
    """`taggers` and `shown` are by corpus. What has too few labels is left out."""
    checks = Checks(transfer=_transfer(workspace, corpora, word, method))
    for corpus in corpora:
        about = (workspace, corpus, word)
        checks.accuracy.extend(_accuracy(*about, taggers[corpus.name], method))
        if len((curve := _curve_of_rounds(*about)).points) < 2:
            curve = _curve_of_subsets(*about, method)
        if len(curve.points) > 1:
            checks.curves.append(curve)
        checks.agreement.extend(_agreement(*about, shown[corpus.name]))
        if any(label.origin != HUMAN for label in decided_labels(*about)):
            checks.model_labelled.append(corpus.name)
    return checks
