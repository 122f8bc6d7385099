"""The stratified estimator, as pure functions of counts. docs/statistics.md gives the method."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from sense_tagger.analysis.intervals import ratio, wilson_high, wilson_low

# What a line says to a question. NEITHER counts in no share; OPEN is an answer that we still lack.
OUTCOMES = YES, NO, NEITHER, UNSURE, OPEN = range(5)


@dataclass(frozen=True, eq=False)
class Tally:
    """The counts behind one share. Leading axes, if any, hold many tallies at once."""

    # By stratum: its lines, the blind ones among them.
    sizes: np.ndarray
    # By stratum and outcome: its blind lines.
    blind: np.ndarray
    # By outcome: the lines outside all strata, whose labels are counted exactly.
    counted: np.ndarray
    # By stratum: the outcome that the model predicts.
    predicted: np.ndarray
    # The lines are themselves a sample, and the figure is for what they were drawn from.
    is_sample: bool = False

    def counting(self, outcome: int, as_outcome: int) -> "Tally":
        moves = np.eye(len(OUTCOMES))
        moves[outcome] = moves[as_outcome]
        return replace(self, blind=self.blind @ moves, counted=self.counted @ moves)


class Limits(NamedTuple):
    value: np.ndarray
    low: np.ndarray
    high: np.ndarray


def stratum_rates(tally: Tally) -> np.ndarray:
    """By stratum and outcome. A stratum with no answer takes the model's word."""
    answers = tally.blind * (np.array(OUTCOMES) != OPEN)
    size = answers.sum(-1, keepdims=True)
    return np.where(size > 0, ratio(answers, size), np.eye(len(OUTCOMES))[tally.predicted])


def totals(tally: Tally) -> np.ndarray:
    """By outcome, the estimated number of lines."""
    return tally.counted + (tally.sizes[..., None] * stratum_rates(tally)).sum(-2)


def share_of(lines: np.ndarray) -> np.ndarray:
    """From numbers of lines by outcome. NaN where none counts in the share."""
    return ratio(lines[..., YES], lines[..., YES] + lines[..., NO], np.nan)


def _arm_scale(tally: Tally) -> np.ndarray:
    """From a stratum's rate to its lines, with the finite correction; 0 with no blind line."""
    drawn = tally.blind.sum(-1)
    correction = ratio(tally.sizes - drawn, tally.sizes - 1).clip(0, 1)
    return np.where(drawn > 0, tally.sizes * np.sqrt(correction), 0)


def _at_worst(tally: Tally, outcome: int) -> Tally:
    """Every open answer, and every line that no blind line speaks for, has this outcome."""
    return replace(tally.counting(OPEN, outcome), predicted=np.full_like(tally.predicted, outcome))


def _lowest_share(tally: Tally, side: int, other: int) -> np.ndarray:
    """MOVER for a ratio: the share at which the lower limit of side - odds * other is zero."""
    tally = _at_worst(tally, other)
    lines, scale, drawn = totals(tally), _arm_scale(tally), tally.blind.sum(-1)
    ours, theirs = tally.blind[..., side], tally.blind[..., other]
    down = scale * (ratio(ours, drawn) - wilson_low(ours, drawn))
    up = scale * (wilson_high(theirs, drawn) - ratio(theirs, drawn))
    # The two counts of a stratum move against each other, and in step where they are all it has.
    link = np.sqrt(ratio(ours * theirs, (drawn - ours) * (drawn - theirs), 1.0).clip(0, 1))
    constant = np.maximum(lines[..., side] ** 2 - (down**2).sum(-1), 0)
    linear = lines[..., side] * lines[..., other] + (link * down * up).sum(-1)
    square = lines[..., other] ** 2 - (up**2).sum(-1)
    root = linear + np.sqrt(np.maximum(linear**2 - square * constant, 0))
    low = ratio(constant, constant + root)
    if not tally.is_sample:
        return low
    hits, size = lines[..., side], lines[..., side] + lines[..., other]
    centre = ratio(hits, size)
    return (centre - np.hypot(centre - low, centre - wilson_low(hits, size))).clip(min=0)


def estimate_share(tally: Tally) -> Limits:
    """YES as a share of YES and NO."""
    value = share_of(totals(tally))
    low, high = _lowest_share(tally, YES, NO), 1 - _lowest_share(tally, NO, YES)
    return Limits(value, np.fmin(low, value), np.fmax(high, value))


def estimate_lines(tally: Tally) -> Limits:
    """How many of these lines are YES."""
    value, limits = totals(tally)[..., YES], []
    for outcome, sign, limit in ((NO, -1, wilson_low), (YES, 1, wilson_high)):
        worst = _at_worst(tally, outcome)
        hits, drawn = worst.blind[..., YES], worst.blind.sum(-1)
        arms = _arm_scale(worst) * (limit(hits, drawn) - ratio(hits, drawn))
        limits.append(totals(worst)[..., YES] + sign * np.linalg.norm(arms, axis=-1))
    return Limits(value, np.minimum(limits[0], value), np.maximum(limits[1], value))
