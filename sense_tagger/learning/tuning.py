"""Bayesian optimisation of the MLP's settings, on lines that are set aside for it."""

import json
from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np

from sense_tagger.errors import SenseTaggerError
from sense_tagger.files import written_whole
from sense_tagger.learning.examples import Examples
from sense_tagger.learning.methods import Method
from sense_tagger.lines import Label
from sense_tagger.model.tagger import membership
from sense_tagger.progress import track

SET_ASIDE = 200
_LARGEST_SHARE = 1 / 3
_FEWEST_SET_ASIDE = 30
_INNER_FOLDS = 3
# Each is searched on a log scale, and holds the study's published value.
_SPACE = {
    "lr": (1e-4, 2e-2),
    "batch": (24, 128),
    "epochs": (5, 50),
    "hidden": (32, 400),
    "wdecay": (1e-4, 1.0),
}


@dataclass
class TuningLog:
    corpus: str
    word: str
    preset: str | None
    seed: int
    set_aside: list[str]
    # Each has its `params`, and their cross-validated `loss` and `accuracy`.
    trials: list[dict[str, Any]] = field(default_factory=list)

    def save(self, path: Path) -> None:
        with written_whole(path) as draft:
            draft.write_text(json.dumps(asdict(self), indent=1), encoding="utf-8")

    @classmethod
    def read(cls, path: Path) -> "TuningLog":
        try:
            return cls(**json.loads(path.read_text(encoding="utf-8-sig")))
        except (ValueError, TypeError, FileNotFoundError) as error:
            raise SenseTaggerError(
                f"{path} is not a tuning log; give the JSON file that `optimise` wrote."
            ) from error


def choose_set_aside(labels: Sequence[Label], seed: int) -> list[str]:
    """The ids of 200 lines, or of a third of a smaller set, in whole documents if they fit."""
    from sense_tagger.learning.folds import kin

    size = min(SET_ASIDE, int(len(labels) * _LARGEST_SHARE))
    if size < _FEWEST_SET_ASIDE:
        raise SenseTaggerError(
            f"{len(labels)} labels are too few to tune on; keep the default settings, or label "
            f"at least {round(_FEWEST_SET_ASIDE / _LARGEST_SHARE)} lines."
        )
    lines = sorted((label.line for label in labels), key=lambda line: line.id)
    chosen: list[str] = []
    for units in (kin(lines).tolist(), [line.wording for line in lines]):
        sizes, taken, room = Counter(units), set(), size
        names = list(sizes)
        for place in np.random.default_rng(seed).permutation(len(names)):
            if sizes[names[place]] <= room:
                taken.add(names[place])
                room -= sizes[names[place]]
        chosen = [line.id for line, unit in zip(lines, units, strict=True) if unit in taken]
        if room <= size // 10:
            break
    return chosen


def tune(method: Method, examples: Examples, log: TuningLog, path: Path, iterations: int) -> None:
    """Add trials until there are `iterations`. A resumed search goes as an unbroken one would."""
    import optuna
    from optuna.distributions import FloatDistribution, IntDistribution

    from sense_tagger.learning.folds import make_folds, predict_folds
    from sense_tagger.learning.scores import right_groups

    optuna.logging.set_verbosity(optuna.logging.ERROR)
    space: dict[str, Any] = {
        name: IntDistribution(low, int(high), log=True)
        if isinstance(low, int)
        else FloatDistribution(low, high, log=True)
        for name, (low, high) in _SPACE.items()
    }
    study, word = optuna.create_study(), examples.word
    for past in log.trials:
        study.add_trial(
            optuna.create_trial(params=past["params"], distributions=space, value=past["loss"])
        )
    folds = make_folds(examples, log.seed, _INNER_FOLDS)
    groups = (word.groups.get(word.label_group(x) or "", x.senses) for x in examples.labels)
    allowed = membership(word.sense_names, groups)
    for number in track(range(len(log.trials), iterations), "Tuning"):
        study.sampler = optuna.samplers.TPESampler(seed=log.seed + number)
        trial = study.ask(space)
        probabilities = predict_folds(replace(method, options=trial.params), examples, folds)
        # On 200 lines accuracy moves in coarse steps, and ties; the log loss does neither.
        loss = float(-np.log((probabilities * allowed).sum(axis=1) + 1e-4).mean())
        study.tell(trial, loss)
        accuracy = float(right_groups(word, examples.labels, probabilities).mean())
        log.trials.append({"params": trial.params, "loss": loss, "accuracy": accuracy})
        log.save(path)
