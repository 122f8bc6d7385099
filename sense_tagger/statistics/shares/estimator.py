"""The stratified estimator, as pure functions of counts. docs/statistics.md gives the method."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from sense_tagger.statistics.intervals import ratio, wilson_high, wilson_low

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


def _mover_low(tally: Tally, side: int, other: int) -> np.ndarray:
    """MOVER for a ratio: the share at which the lower limit of side - odds * other is zero."""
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
    return ratio(constant, constant + root)


def _effective_size(tally: Tally, side: int, other: int, share: np.ndarray) -> np.ndarray:
    """The size of a simple random sample with the same variance; 0 where that variance is 0."""
    lines, drawn, share = totals(tally), tally.blind.sum(-1), share[..., None]
    ours, theirs = (ratio(tally.blind[..., outcome], drawn) for outcome in (side, other))
    spread = ours * (1 - share) ** 2 + theirs * share**2
    spread -= (ours * (1 - share) - theirs * share) ** 2
    variance = ratio(_arm_scale(tally) ** 2 * spread.round(12), drawn).sum(-1)
    return ratio(lines[..., side] * lines[..., other], variance)


def _certain_share(tally: Tally, side: int, other: int) -> np.ndarray:
    """The share if no unlabelled line were on this side."""
    known, unlabelled = tally.counted + tally.blind.sum(-2), tally.sizes - tally.blind.sum(-1)
    return ratio(known[..., side], known[..., side] + known[..., other] + unlabelled.sum(-1))


def _lowest_share(tally: Tally, side: int, other: int) -> np.ndarray:
    tally = _at_worst(tally, other)
    lines = totals(tally)
    hits, size = lines[..., side], lines[..., side] + lines[..., other]
    share = ratio(hits, size)
    # MOVER alone is too lopsided where a few hits fall in strata that the model cannot tell apart.
    effective = _effective_size(tally, side, other, share)
    pooled = np.where(effective > 0, wilson_low(share * effective, effective), share)
    low = np.minimum(_mover_low(tally, side, other), pooled)
    low = np.maximum(low, _certain_share(tally, side, other))
    if not tally.is_sample:
        return low
    return (share - np.hypot(share - low, share - wilson_low(hits, size))).clip(min=0)


def estimate_share(tally: Tally) -> Limits:
    """YES as a share of YES and NO."""
    value = share_of(totals(tally))
    low, high = _lowest_share(tally, YES, NO), 1 - _lowest_share(tally, NO, YES)
    return Limits(value, np.fmin(low, value), np.fmax(high, value))


def estimate_lines(tally: Tally) -> Limits:
    """How many of these lines are YES."""
    lines = totals(tally)
    of_all = estimate_share(tally.counting(NEITHER, NO).counting(UNSURE, NO))
    low, high = (limit * lines.sum(-1) for limit in (of_all.low, of_all.high))
    return Limits(value := lines[..., YES], np.minimum(low, value), np.maximum(high, value))
