"""The commands about models: train, evaluate, optimise, best-params and transfer."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

import sense_tagger
from sense_tagger.cli import options
from sense_tagger.cli.output import emit, print_table, workspace_option
from sense_tagger.report.figures import (
    accuracy_text,
    count,
    percent,
)

if TYPE_CHECKING:
    from sense_tagger.learning.scores import Accuracy
    from sense_tagger.workflows.evaluation import Evaluation
    from sense_tagger.workflows.training import Trained
    from sense_tagger.workflows.transfer import Transfer
    from sense_tagger.workflows.tuning import BestParams


def _show_trained(trained: "Trained") -> None:
    sizes = ", ".join(
        f"{count(size, 'label') if size else 'the meanings and unlabelled lines'} of {word}"
        for word, size in trained.labels.items()
    )
    print(f"Trained on {sizes}, and saved as {trained.folder}.")
    if trained.in_use:
        print("`tag`, `pre-annotate` and sense_tagger.load(workspace=...) now use it.")
    else:
        print(
            f"A preset is an experiment, so it is not in use; ask for it by --model {trained.model}"
        )


def train(
    corpora: options.Corpora,
    word: options.Words = None,
    name: Annotated[str | None, Option("--name", help="A name for the model.")] = None,
    from_nothing: Annotated[
        bool,
        Option("--from-nothing", help="Use neither the bundled head nor the meanings."),
    ] = False,
    preset: options.Preset = None,
    lr: options.Lr = None,
    batch: options.Batch = None,
    epochs: options.Epochs = None,
    hidden: options.Hidden = None,
    wdecay: options.Wdecay = None,
    seed: options.Seed = 0,
    device: options.Device = "auto",
    workspace: options.Workspace = None,
    as_json: options.Json = False,
) -> None:
    """Train a model on the lines and labels of some corpora, save it, and put it in use.

    Example: sense-tagger train BNC PHILO --word see
    """
    result = sense_tagger.train(
        corpora,
        word,
        name=name,
        from_nothing=from_nothing,
        preset=preset,
        seed=seed,
        lr=lr,
        batch=batch,
        epochs=epochs,
        hidden=hidden,
        wdecay=wdecay,
        device=device,
        workspace=workspace,
    )
    emit(result, as_json, _show_trained)


def _on_lines(found: "Accuracy") -> str:
    return f"{accuracy_text(found)} on {count(found.lines, 'line')}"


def _show_evaluation(evaluation: "Evaluation") -> None:
    for result in evaluation.words:
        print(f"{result.word} in {evaluation.corpus}: {result.method}")
        figures = {
            "accuracy (95% interval)": _on_lines(result),
            "on blind lines": result.blind and _on_lines(result.blind),
            "by fine sense": result.senses and _on_lines(result.senses),
            "majority baseline": percent(result.baseline),
            "macro-F1": f"{result.macro_f1:.3f}",
            "calibration error": f"{result.calibration_error:.3f}",
        }
        print(*(f"  {name:25}{value}" for name, value in figures.items() if value), "", sep="\n")
        print_table(
            ("labelled", "lines", "precision", "recall", *(f"as {c.name}" for c in result.classes)),
            (
                (each.name, each.lines, percent(each.precision), percent(each.recall), *row)
                for each, row in zip(result.classes, result.confusion, strict=True)
            ),
        )
        print(*result.notes, "", sep="\n")


def evaluate(
    corpus: Annotated[str, Argument(metavar="CORPUS", help="A corpus, or a feature file.")],
    word: options.Words = None,
    test: Annotated[
        str | None, Option("--test", help="Train on CORPUS, and score on this other one.")
    ] = None,
    model: Annotated[
        str | None, Option("--model", help="Score this saved model, or 'bundled', as it is.")
    ] = None,
    from_bundled: Annotated[
        bool,
        Option("--from-bundled", help="Start from the bundled head or the meanings, like `teach`."),
    ] = False,
    errors: Annotated[
        Path | None, Option("--errors", help="Write the lines that it got wrong to this table.")
    ] = None,
    preset: options.Preset = None,
    lr: options.Lr = None,
    batch: options.Batch = None,
    epochs: options.Epochs = None,
    hidden: options.Hidden = None,
    wdecay: options.Wdecay = None,
    seed: options.Seed = 0,
    device: options.Device = "auto",
    workspace: options.Workspace = None,
    as_json: options.Json = False,
) -> None:
    """Cross-validate on a corpus's labels, or train on one and score on another.

    Example: sense-tagger evaluate BNC --test PHILO --word see
    """
    result = sense_tagger.evaluate(
        corpus,
        word,
        test=test,
        model=model,
        from_bundled=from_bundled,
        errors=errors,
        lr=lr,
        batch=batch,
        epochs=epochs,
        hidden=hidden,
        wdecay=wdecay,
        preset=preset,
        seed=seed,
        device=device,
        workspace=workspace,
    )
    emit(result, as_json, _show_evaluation)


def _show_best(best: "BestParams", workspace: Path | None) -> None:
    print(
        f"The best of {count(best.trials, 'trial')} on {best.set_aside} lines, from {best.log}:\n"
    )
    print_table(("setting", "value"), best.params.items())
    print(
        f"\nIts {percent(best.accuracy)} on those lines is the best of many, and flatters. "
        f"Measure it on the others:\n{best.command}{workspace_option(workspace)}"
    )


def optimise(
    corpus: options.Corpus,
    word: options.OneWord = None,
    iterations: Annotated[int, Option("--iterations", min=1, help="How many trials.")] = 200,
    output: options.OptionalOutput = None,
    preset: options.Preset = None,
    seed: options.Seed = 0,
    device: options.Device = "auto",
    workspace: options.Workspace = None,
    as_json: options.Json = False,
) -> None:
    """Tune the MLP by Bayesian optimisation, on 200 lines set aside.

    Example: sense-tagger optimise BNC --word see
    """
    result = sense_tagger.optimise(
        corpus,
        word,
        iterations=iterations,
        output=output,
        preset=preset,
        seed=seed,
        device=device,
        workspace=workspace,
    )
    emit(result, as_json, lambda best: _show_best(best, workspace))


def best_params(
    file: Annotated[Path, Argument(help="The JSON log that `optimise` wrote.")],
    workspace: options.Workspace = None,
    as_json: options.Json = False,
) -> None:
    """Show a tuning's best settings, and the command that evaluates them.

    Example: sense-tagger best-params tuning.json
    """
    emit(sense_tagger.best_params(file), as_json, lambda best: _show_best(best, workspace))


def _show_transfer(found: "Transfer") -> None:
    for matrix in found.words:
        print(f"{matrix.word}: a row for each corpus trained on; the diagonal is cross-validated")
        rows = zip(("baseline", *matrix.corpora), (matrix.baseline, *matrix.accuracy), strict=True)
        print_table(("", *matrix.corpora), ((name, *map(percent, row)) for name, row in rows))
        print(*matrix.notes, "", sep="\n")


def transfer(
    corpora: options.Corpora,
    word: options.Words = None,
    preset: options.Preset = None,
    lr: options.Lr = None,
    batch: options.Batch = None,
    epochs: options.Epochs = None,
    hidden: options.Hidden = None,
    wdecay: options.Wdecay = None,
    seed: options.Seed = 0,
    device: options.Device = "auto",
    workspace: options.Workspace = None,
    as_json: options.Json = False,
) -> None:
    """Show accuracy for each corpus trained on, by each corpus tested on.

    Example: sense-tagger transfer BNC PHILO
    """
    result = sense_tagger.transfer(
        corpora,
        word,
        lr=lr,
        batch=batch,
        epochs=epochs,
        hidden=hidden,
        wdecay=wdecay,
        preset=preset,
        seed=seed,
        device=device,
        workspace=workspace,
    )
    emit(result, as_json, _show_transfer)
