"""How far a report's model and labels can be trusted, wherever there are labels to tell."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from textwrap import shorten

import numpy as np

from sense_tagger.annotation.agreement import agreement_in
from sense_tagger.errors import SenseTaggerError
from sense_tagger.learning.examples import encode_labels
from sense_tagger.learning.folds import make_folds, predict_folds
from sense_tagger.learning.methods import Method
from sense_tagger.learning.scores import Accuracy, right_groups, score
from sense_tagger.lines import HUMAN
from sense_tagger.loop.runs import Run, decided_labels, qualify, transfer_matrix, within
from sense_tagger.model.tagger import Tagger, decide
from sense_tagger.report.concordance import Selection
from sense_tagger.report.content import Agreed, Checks, Curve, Measured, Transferred
from sense_tagger.report.uses import Shown
from sense_tagger.workspace.dataset import Dataset
from sense_tagger.workspace.rounds import Kind, read_lessons, read_sendings
from sense_tagger.workspace.sample import Sample, own_training_labels

# With fewer, an accuracy's interval is about 40 points wide.
FEWEST_LABELS = 20
_CURVE_SIZES = (25, 50, 100, 250, 1000)
_DISAGREEMENTS_SHOWN = 200


def _runs(dataset: Dataset, tagger: Tagger | None, method: Method) -> Iterator[tuple[Run, bool]]:
    """Each with whether it is on blind lines."""
    sample, on_blind = Sample(dataset), []
    if tagger:
        unseen = [x for x in decided_labels(dataset) if not tagger.has_learned(x.line)]
        on_blind = [label for label in unseen if label.line.id in sample.blind]
        # Other labelled lines may have been chosen for being hard, so blind ones come first.
        labels, which = (
            (on_blind, "blind") if len(on_blind) >= FEWEST_LABELS else (unseen, "unseen")
        )
        found = tagger.probabilities([label.line for label in labels])
        how = f"model ‘{tagger.name}’ on {which} lines"
        run = Run(dataset.word, how, labels, found, weights=sample.weights(labels))
        yield run, labels is on_blind
    training = {label.line.id for label in own_training_labels(dataset)}
    if len(on_blind) >= FEWEST_LABELS or len(training) <= _CURVE_SIZES[1]:
        # A figure on lines that were chosen for being hard would only mislead beside that one, or
        # where a head has so few of them to learn from.
        training -= {x.line.id for x in read_sendings(dataset) if x.kind == Kind.UNCERTAIN}
    if len(training) >= FEWEST_LABELS:
        with suppress(SenseTaggerError):
            yield within(method, dataset), False


def _scored_and_wrong(corpus: str, run: Run) -> tuple[Selection, Selection]:
    word, scored, wrong = run.word, {}, {}
    right = right_groups(word, run.labels, run.probabilities)
    answers = decide(word, run.probabilities)
    for label, answer, is_right in zip(run.labels, answers, right, strict=True):
        if word.label_group(label) is not None:
            scored[label.line.id] = remark = f"the model said {answer.group}"
            if not is_right:
                wrong[label.line.id] = remark
    how = f"in {corpus} ({run.method})"
    return Selection(f"scored {how}", corpus, scored), Selection(f"errors {how}", corpus, wrong)


def _accuracy(dataset: Dataset, tagger: Tagger | None, method: Method) -> Iterator[Measured]:
    for run, is_blind in _runs(dataset, tagger, method):
        if len(run.labels) >= FEWEST_LABELS and (found := run.scores()):
            qualify(dataset, run)
            corpus = dataset.corpus.name
            lines = _scored_and_wrong(corpus, run)
            yield Measured(corpus, run.method, found, *lines, is_blind, run.notes)


def _curve_of_rounds(dataset: Dataset) -> Curve:
    points = {
        lesson["training_labels"]: Accuracy(**lesson["after"])
        for lesson in read_lessons(dataset)
        if lesson["after"]
    }
    how = "after each round, on the blind lines labelled by then"
    return Curve(dataset.corpus.name, how, sorted(points.items(), key=lambda point: point[0]))


def _curve_of_subsets(dataset: Dataset, method: Method) -> Curve:
    """For labels that came in no rounds: the same folds, trained on more and more lines."""
    curve = Curve(
        dataset.corpus.name, "trained from nothing on random subsets, cross-validated", []
    )
    word, labels = dataset.word, own_training_labels(dataset)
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


def _transfer(datasets: Sequence[Dataset], method: Method) -> Transferred | None:
    labelled = [each for each in datasets if len(decided_labels(each)) >= FEWEST_LABELS]
    trains = [len(own_training_labels(each)) >= FEWEST_LABELS for each in labelled]
    if len(labelled) < 2 or not any(trains):
        return None
    found = transfer_matrix(method, labelled)
    rows = zip(found.accuracy, trains, strict=True)
    accuracy = [[cell if enough else None for cell in row] for row, enough in rows]
    return Transferred(found.corpora, found.baseline, accuracy)


def _agreement(dataset: Dataset, shown: Shown) -> Iterator[Agreed]:
    for found in agreement_in([dataset]).words:
        listed = found.disagreements[:_DISAGREEMENTS_SHOWN] if shown == Shown.LINES else []
        examples = [(shorten(x.text, 900, placeholder=" …"), x.answers, x.settled) for x in listed]
        corpus = dataset.corpus.name
        answers = {x.id: "; ".join(map(": ".join, x.answers.items())) for x in found.disagreements}
        disputed = Selection(f"disagreements in {corpus}", corpus, answers)
        yield Agreed(corpus, found.measures, disputed, examples, found.sway)


def run_checks(
    datasets: Sequence[Dataset],
    taggers: Mapping[str, Tagger | None],
    shown: Mapping[str, Shown],
    method: Method,
) -> Checks:
    """`taggers` and `shown` are by corpus. What has too few labels is left out."""
    checks = Checks(transfer=_transfer(datasets, method))
    for dataset in datasets:
        corpus = dataset.corpus
        checks.accuracy.extend(_accuracy(dataset, taggers[corpus.name], method))
        if len((curve := _curve_of_rounds(dataset)).points) < 2:
            curve = _curve_of_subsets(dataset, method)
        if len(curve.points) > 1:
            checks.curves.append(curve)
        checks.agreement.extend(_agreement(dataset, shown[corpus.name]))
        if any(label.origin != HUMAN for label in decided_labels(dataset)):
            checks.model_labelled.append(corpus.name)
    return checks
