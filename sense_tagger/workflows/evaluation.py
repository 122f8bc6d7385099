"""`evaluate`: how good a way of training, or a saved model, is."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from sense_tagger.corpus.results import LINE_COLUMNS, line_cells, write_lines
from sense_tagger.errors import SenseTaggerError
from sense_tagger.learning.feature_files import is_feature_file, read_features
from sense_tagger.learning.methods import Method, choose_method
from sense_tagger.learning.scores import Scores, right_groups
from sense_tagger.loop.models import loop_method
from sense_tagger.loop.runs import (
    Run,
    between,
    cross_validate,
    decided_labels,
    qualify,
    score_model,
    train_and_test,
    within,
)
from sense_tagger.model.device import using_device
from sense_tagger.model.tagger import decide
from sense_tagger.tables.table import check_suffix
from sense_tagger.workspace.dataset import Dataset
from sense_tagger.workspace.models import ModelName, model_words
from sense_tagger.workspace.opening import (
    CorpusName,
    WordNames,
    check_outside,
    open_corpus,
)
from sense_tagger.workspace.store import Workspace, WorkspacePath, open_workspace

_ERROR_COLUMNS = (
    *LINE_COLUMNS,
    *("labelled_group", "labelled_sense", "predicted_group", "predicted_sense", "probability"),
)


@dataclass(frozen=True)
class WordEvaluation(Scores):
    word: str
    method: str
    blind: Scores | None
    notes: list[str]


@dataclass(frozen=True)
class Evaluation:
    corpus: str
    # Over all the words' lines together.
    accuracy: float
    baseline: float
    words: list[WordEvaluation]


def _errors(corpus: str, run: Run) -> Iterator[tuple[object, ...]]:
    answers = decide(run.word, run.probabilities)
    rights = right_groups(run.word, run.labels, run.probabilities)
    for label, answer, right in zip(run.labels, answers, rights, strict=True):
        if not right:
            labelled = (run.word.label_group(label), "|".join(sorted(label.senses)))
            predicted = (answer.group, answer.sense, answer.probability)
            yield (*line_cells(label.line, corpus), *labelled, *predicted)


def _runs_on_features(
    workspace: Workspace, method: Method, file: Path, test: CorpusName | None, words: WordNames
) -> list[Run]:
    wanted = {word.name for word in workspace.words(words)} if words else None
    sets = [s for s in read_features(file, workspace.words()) if len(s)]
    sets = [s for s in sets if not wanted or len(sets) == 1 or s.word.name in wanted]
    if test is None:
        return [cross_validate(workspace, method, examples) for examples in sets]
    if not is_feature_file(test := Path(test).expanduser()):
        raise SenseTaggerError(f"{test} is not a feature file; give two of those, or two corpora.")
    return [
        train_and_test(method, training, tested, f"trained on {file}, tested on {test}")
        for training in sets
        for tested in read_features(test, [training.word])
        if tested.word == training.word and tested.vectors.shape[1] == training.vectors.shape[1]
    ]


def _as_in_the_loop(dataset: Dataset) -> Method:
    method = loop_method(dataset.workspace, dataset.word, [dataset])
    if not (method.prior or method.start):
        raise SenseTaggerError(
            f"'{dataset.word.name}' has no bundled head and no meanings to start from; give two of "
            "its senses a --meaning with `word add`, or leave out --from-bundled."
        )
    return method


def evaluate(
    corpus: CorpusName,
    words: WordNames = None,
    *,
    test: CorpusName | None = None,
    model: ModelName = None,
    from_bundled: bool = False,
    errors: str | Path | None = None,
    preset: str | None = None,
    seed: int = 0,
    device: str = "auto",
    workspace: WorkspacePath = None,
    **options: Any,
) -> Evaluation:
    """Cross-validate from nothing, or train here and score on `test`, or score a saved `model`.

    `corpus` may be a feature file. `options` are the MLP's: lr, batch, epochs, hidden and wdecay.
    """
    method = choose_method(preset, seed, **options)
    on_features = is_feature_file(Path(corpus).expanduser())
    if errors:
        check_suffix(Path(errors))
    if (model or from_bundled) and (preset or method.options or on_features or (model and test)):
        raise SenseTaggerError(
            "A saved or bundled model has its own encoder and settings; give it one corpus, and no "
            "preset or MLP option."
        )
    with using_device(device), open_workspace(workspace) as store:
        if on_features:
            scored_on, licensed = str(test or corpus), False
            name, runs = (
                str(corpus),
                _runs_on_features(store, method, Path(corpus).expanduser(), test, words),
            )
        else:
            datasets = open_corpus(store, corpus, words)
            tested = open_corpus(store, test, words) if test else datasets
            scored_on, licensed = tested[0].corpus.name, tested[0].licensed
            check_outside([datasets[0].corpus, tested[0].corpus], errors)
            name, runs, by_word = datasets[0].corpus.name, [], {t.word.name: t for t in tested}
            for dataset in datasets:
                word = dataset.word
                has_head = not model or word.name in model_words(store, model)
                if not (has_head and word.name in by_word and decided_labels(dataset)):
                    continue
                own = _as_in_the_loop(dataset) if from_bundled else method
                if model:
                    runs.append(score_model(dataset, model))
                elif test:
                    runs.append(between(own, dataset, by_word[word.name]))
                else:
                    runs.append(within(own, dataset))
                qualify(by_word[word.name], runs[-1])
    results = [
        WordEvaluation(
            **vars(scores), word=r.word.name, method=r.method, blind=r.blind, notes=r.notes
        )
        for r in runs
        if (scores := r.scores())
    ]
    if not results:
        raise SenseTaggerError(
            f"{name} has no labels to score{' of a word in ' + str(test) if test else ''}; label a "
            "round with `pre-annotate` and `teach`, or bring some with `labels import`."
        )
    if errors:
        rows = (row for run in runs for row in _errors(scored_on, run))
        write_lines(errors, _ERROR_COLUMNS, rows, licensed)
    sizes = [result.lines for result in results]
    accuracy, baseline = np.average([(r.accuracy, r.baseline) for r in results], 0, sizes).tolist()
    return Evaluation(name, accuracy, baseline, results)
