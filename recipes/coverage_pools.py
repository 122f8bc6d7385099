"""The settings of interval_coverage.py whose lines people labelled, with heads really trained."""

import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from coverage_draws import Sampler, Setting, judge, pool_of, tally_of
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import KFold, cross_val_predict
from sklearn.preprocessing import scale

import sense_tagger
from sense_tagger.learning.examples import Examples
from sense_tagger.learning.feature_files import read_features
from sense_tagger.learning.selection import Pool, select
from sense_tagger.statistics.shares.estimator import OUTCOMES, estimate_share, share_of
from sense_tagger.statistics.shares.evidence import Answer
from sense_tagger.statistics.shares.questions import Question, questions_for
from sense_tagger.words import built_in_words

FILES = {
    "BNC see": ("bnc-gold/see.tsv", "see"),
    "BNC aware": ("bnc-gold/aware.tsv", "aware"),
    "interest": ("senses/interest.tsv", "interest"),
    # Only to train a head from another domain.
    "SemCor see": ("senses/semcor_see.tsv", "see"),
}
BLIND_LINES = (20, 50, 100, 300)
ROUNDS, UNCERTAIN_A_ROUND, BLIND_A_ROUND = 5, 50, 20
FIRST_LABELS = 20


def read_pool(file: Path, word: str) -> Examples:
    with tempfile.TemporaryDirectory() as folder:
        workspace, output = Path(folder) / "workspace", Path(folder) / "vectors.npz"
        sense_tagger.import_labels("pool", file, word, workspace=workspace)
        sense_tagger.vectors("pool", output, word, workspace=workspace)
        [found] = read_features(output, list(built_in_words().values()))
    return Examples(found.word, found.labels, scale(found.vectors.astype(float)))


def quick_head() -> LogisticRegression:
    return LogisticRegression(C=0.02, tol=1e-2)


def classes(pool: Examples) -> np.ndarray:
    return np.array(["|".join(sorted(label.senses)) for label in pool.labels])


def outcomes(question: Question, predicted: np.ndarray) -> np.ndarray:
    return np.array([question.outcome(Answer(tuple(name.split("|")))) for name in predicted])


def askable(pool: Examples) -> Iterator[tuple[Question, np.ndarray]]:
    """The questions that these labels answer with a share from 0.02 to 0.7, and each outcome."""
    questions = questions_for(pool.word, {})
    answers = [Answer(tuple(label.senses), label.group) for label in pool.labels]
    for question in (*questions.groups, *questions.without_contested, *questions.senses):
        truth = np.array([question.outcome(answer) for answer in answers])
        counts = np.bincount(truth, minlength=len(OUTCOMES))
        if not counts[-1] and 0.02 <= share_of(counts) <= 0.7:
            yield question, truth


def fixed_heads(
    name: str, pool: Examples, foreign: Examples | None, sampler: Sampler
) -> Iterator[Setting]:
    vectors, labels = pool.vectors, classes(pool)
    few = sampler.random.permutation(len(pool))[:FIRST_LABELS]
    folds = KFold(3, shuffle=True, random_state=0)
    heads = {
        "cross-validated": cross_val_predict(quick_head(), vectors, labels, cv=folds),
        f"{FIRST_LABELS} labels": quick_head().fit(vectors[few], labels[few]).predict(vectors),
    }
    if foreign:
        heads["from SemCor"] = quick_head().fit(foreign.vectors, classes(foreign)).predict(vectors)
    for question, truth in askable(pool):
        for head, predicted in heads.items():
            table = pool_of(outcomes(question, predicted), truth)
            for size in BLIND_LINES:
                found = estimate_share(tally_of(table, sampler.draw(table, size)))
                model = f"{name}, {head}"
                yield judge("human-labelled", model, share_of(table.sum(0)), size, found)


def rounds(name: str, pool: Examples, sampler: Sampler) -> Iterator[Setting]:
    """The loop: choose uncertain lines, retrain, and estimate after each round.

    The choice ignores the blind order, so one run of it serves all draws of that order, and the
    first other lines of a random order are a simple random sample of the other lines.
    """
    vectors, labels = pool.vectors, classes(pool)
    trains = sampler.random.permutation(len(pool)) < FIRST_LABELS
    head = quick_head().fit(vectors[trains], labels[trains])
    for number in range(1, ROUNDS + 1):
        free = vectors[~trains]
        chosen = select(
            Pool(len(free), free.__getitem__, head.predict_proba(free)), UNCERTAIN_A_ROUND
        )
        trains[np.flatnonzero(~trains)[chosen]] = True
        predicted = head.fit(vectors[trains], labels[trains]).predict(vectors[~trains])
        for question, truth in askable(pool):
            table = pool_of(outcomes(question, predicted), truth[~trains])
            counted = np.bincount(truth[trains], minlength=len(OUTCOMES))
            size = number * BLIND_A_ROUND
            found = estimate_share(tally_of(table, sampler.draw(table, size), counted))
            yield judge(
                "rounds with retraining", name, share_of(table.sum(0) + counted), size, found
            )


def human_settings(data: Path, sampler: Sampler) -> Iterator[Setting]:
    pools = {name: read_pool(data / file, word) for name, (file, word) in FILES.items()}
    foreign = pools.pop("SemCor see")
    for name, pool in pools.items():
        same_word = foreign.word.name == pool.word.name
        yield from fixed_heads(name, pool, foreign if same_word else None, sampler)
        yield from rounds(name, pool, sampler)
