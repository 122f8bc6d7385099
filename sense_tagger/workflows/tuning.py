"""`optimise` and `best-params`: search for the MLP's settings, and read the search's log."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from sense_tagger.errors import SenseTaggerError
from sense_tagger.hints import quoted
from sense_tagger.learning.examples import encode_labels
from sense_tagger.learning.methods import choose_method
from sense_tagger.learning.tuning import TuningLog, choose_set_aside, tune
from sense_tagger.lines import digest
from sense_tagger.model.device import using_device
from sense_tagger.progress import log
from sense_tagger.workspace.opening import CorpusName, check_outside, only_one, open_corpus
from sense_tagger.workspace.sample import training_labels
from sense_tagger.workspace.store import WorkspacePath, open_workspace

ITERATIONS = 200


@dataclass(frozen=True)
class BestParams:
    log: str
    trials: int
    set_aside: int
    params: dict[str, Any]
    # On the lines set aside. As the best of many trials, both flatter.
    loss: float
    accuracy: float
    command: str


def best_params(file: str | Path) -> BestParams:
    read = TuningLog.read(Path(file).expanduser())
    if not read.trials:
        raise SenseTaggerError(f"{file} has no trial yet; run `optimise` again to go on.")
    best = min(read.trials, key=lambda trial: trial["loss"])
    params = {k: v if isinstance(v, int) else float(f"{v:.3g}") for k, v in best["params"].items()}
    command = ["sense-tagger", "evaluate", read.corpus, "--word", read.word]
    for option, value in ({"preset": read.preset} | params).items():
        command += [f"--{option}", str(value)] * (value is not None)
    sizes = (len(read.trials), len(read.set_aside))
    return BestParams(
        str(file), *sizes, params, best["loss"], best["accuracy"], " ".join(map(quoted, command))
    )


def optimise(
    corpus: CorpusName,
    word: str | None = None,
    *,
    iterations: int = ITERATIONS,
    output: str | Path | None = None,
    preset: str | None = None,
    seed: int = 0,
    device: str = "auto",
    workspace: WorkspacePath = None,
) -> BestParams:
    """Tune on lines set aside, which `evaluate` then leaves out. Run again, it resumes."""
    method = choose_method(preset, seed)
    if method.head != "mlp":
        raise SenseTaggerError(f"The preset {preset} has no MLP to tune; leave out --preset.")
    with using_device(device), open_workspace(workspace) as store:
        datasets = open_corpus(store, corpus, word)
        check_outside([found := datasets[0].corpus], output)
        dataset = only_one([each for each in datasets if training_labels([each])] or datasets)
        studied, labels = dataset.word, training_labels([dataset])
        search = digest(f"{found.name}{method.features(studied)}{method.by_group}{seed}", 6)
        path = store.folder / "tuning" / f"{studied.name}-{search}.json"
        if path.exists():
            record = TuningLog.read(path)
            log.info("Going on from trial %d of %s.", len(record.trials), path)
        else:
            record = TuningLog(
                found.name, studied.name, preset, seed, choose_set_aside(labels, seed)
            )
            log.info("Setting %d of %d lines aside for tuning.", len(record.set_aside), len(labels))
        aside = set(record.set_aside)
        labels = sorted((x for x in labels if x.line.id in aside), key=lambda x: x.line.id)
        examples = encode_labels(studied, labels, method.features(studied))
        tune(method, examples, record, path, iterations)
    if output:
        record.save(Path(output))
    return best_params(output or path)
