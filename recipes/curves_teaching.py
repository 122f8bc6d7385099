"""Replay `teach` in rounds of its usual size, with its check on each new model."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from curves_replay import Run, Split, product

from sense_tagger.learning.examples import Examples
from sense_tagger.learning.methods import Method
from sense_tagger.learning.retraining import (
    clearly_worse,
    has_stopped_paying,
    held_out_probabilities,
    likely_slips,
)
from sense_tagger.learning.scores import right_groups
from sense_tagger.model.tagger import Tagger, group_probabilities

ROUND = 50


def _groups(tagger: Tagger, examples: Examples) -> np.ndarray:
    return group_probabilities(examples.word, tagger.probabilities_of(examples.vectors)).argmax(1)


def _right(tagger: Tagger, examples: Examples) -> np.ndarray:
    return right_groups(examples.word, examples.labels, tagger.probabilities_of(examples.vectors))


def _teach(split: Split, method: Method, rounds: int) -> dict[str, Any]:
    run, shifts, stopped, kept_aside = Run(split, method), [], None, 0
    accuracy = [split.accuracy(run.tagger) if run.tagger else 0.0]
    corrections = []
    for number in range(1, rounds + 1):
        examples, old = run.label(rows := product()(run, ROUND)), run.tagger
        new, held_out = method.fit(examples), held_out_probabilities(method, examples)
        assert held_out is not None
        if old and clearly_worse(old, examples, held_out):
            new, kept_aside = old, kept_aside + 1
        elif old:
            shifts.append(float(np.mean(_groups(old, split.pool) != _groups(new, split.pool))))
            if has_stopped_paying(shifts):
                stopped = stopped or number
        if old:
            sound = split.pool[rows[~split.slipped[rows]]]
            corrections += list(_right(new, sound)[~_right(old, sound)])
        run.tagger = new
        accuracy.append(split.accuracy(new))
    assert held_out is not None
    slipped = dict(zip(examples.lines, split.slipped[run.labelled], strict=True))
    doubted = [slipped[label.line] for label in likely_slips(examples, held_out)]
    return {
        "accuracy": accuracy,
        "corrections": corrections,
        "kept_aside": kept_aside,
        "stopped": stopped,
        "doubted": doubted,
        "slips": sum(slipped.values()),
    }


def _mean(values: Sequence[float] | np.ndarray) -> float | None:
    return round(float(np.mean(values)), 4) if len(values) else None


def teaching(
    examples: Examples, method: Method, slips: float, seeds: int, rounds: int
) -> dict[str, Any]:
    splits = [Split(examples, seed, slips) for seed in range(seeds)]
    rounds = min(rounds, *(len(split.pool) // ROUND for split in splits))
    runs = [_teach(split, method, rounds) for split in splits]
    curves = np.array([run["accuracy"] for run in runs])[:, 0 if method.prior else 1 :]
    steps = np.diff(curves, axis=1)
    worst = steps.mean(axis=0).argmin()
    stops = [run for run in runs if run["stopped"]]
    doubted = [is_slip for run in runs for is_slip in run["doubted"]]
    return {
        "slips": slips,
        "seeds": seeds,
        "labels": ROUND * rounds,
        "accuracy": curves.mean(axis=0).round(4).tolist(),
        "worst_round": _mean(steps[:, worst]),
        "worst_round_standard_error": round(float(steps[:, worst].std() / seeds**0.5), 4),
        "corrections_learned": _mean([each for run in runs for each in run["corrections"]]),
        "models_kept_aside": sum(run["kept_aside"] for run in runs),
        "runs_told_to_stop": len(stops),
        "labels_at_stop": _mean([ROUND * run["stopped"] for run in stops]),
        "gain_after_stop": _mean([r["accuracy"][-1] - r["accuracy"][r["stopped"]] for r in stops]),
        "sent_for_review": len(doubted) / seeds,
        "review_precision": _mean(doubted) if slips else None,
        "review_recall": round(sum(doubted) / sum(r["slips"] for r in runs), 4) if slips else None,
    }
