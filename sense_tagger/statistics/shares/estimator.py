"""The stratified estimator and its score interval, as pure functions of counts.

docs/statistics.md gives the method.
"""

from collections.abc import Sequence
from dataclasses import dataclass, fields, replace
from typing import NamedTuple

import numpy as np

from sense_tagger.statistics.intervals import Z, poisson_low, ratio, wilson_low

# What a line says to a question. NEITHER counts in no share; OPEN is an answer that we still lack.
OUTCOMES = YES, NO, NEITHER, UNSURE, OPEN = range(5)

_ANSWERED = np.array(OUTCOMES) != OPEN
_BY_OUTCOME = ("blind", "weights", "squares", "counted", "labelled_later")
_BISECTIONS = 32


@dataclass(frozen=True, eq=False)
class Tally:
    """The counts behind one share. Leading axes, if any, hold many tallies at once."""

    # By stratum: its lines, the blind ones among them, and the outcome that the model predicts.
    sizes: np.ndarray
    predicted: np.ndarray
    # By stratum and outcome: its blind lines; the sum of their weights; the sum of their squares.
    # A line's weight is its odds against being drawn, which is how many others it stands for.
    blind: np.ndarray
    weights: np.ndarray
    squares: np.ndarray
    # By outcome: the lines outside all strata, whose labels are counted exactly.
    counted: np.ndarray
    # By outcome: other lines within the strata that have a label. They only bound the share.
    labelled_later: np.ndarray
    # The lines are themselves a sample, and the figure is for what they were drawn from.
    is_sample: bool = False

    def counting(self, outcome: int, as_outcome: int) -> "Tally":
        moves = np.eye(len(OUTCOMES))
        moves[outcome] = moves[as_outcome]
        return self._moved(moves)

    def _moved(self, moves: np.ndarray) -> "Tally":
        moved = {name: getattr(self, name) @ moves for name in _BY_OUTCOME}
        return replace(self, predicted=moves.argmax(1)[self.predicted], **moved)

    def mirrored(self) -> "Tally":
        return self._moved(np.eye(len(OUTCOMES))[[NO, YES, NEITHER, UNSURE, OPEN]])

    def of_all_lines(self) -> "Tally":
        return self.counting(NEITHER, NO).counting(UNSURE, NO)


def stacked(tallies: Sequence[Tally]) -> Tally:
    """Single tallies as one with a leading axis. Empty strata pad the shorter ones."""
    arrays = {}
    for name in (each.name for each in fields(Tally) if each.name != "is_sample"):
        parts = [getattr(tally, name) for tally in tallies]
        shape = (len(parts), max(map(len, parts)), *parts[0].shape[1:])
        arrays[name] = np.zeros(shape, int if name == "predicted" else float)
        for row, part in zip(arrays[name], parts, strict=True):
            row[: len(part)] = part
    return Tally(**arrays, is_sample=tallies[0].is_sample)


class Limits(NamedTuple):
    value: np.ndarray
    low: np.ndarray
    high: np.ndarray


def stratum_rates(tally: Tally) -> np.ndarray:
    """By stratum and outcome. A stratum with no answer takes the model's word."""
    weights = tally.weights * _ANSWERED
    total = weights.sum(-1, keepdims=True)
    return np.where(total > 0, ratio(weights, total), np.eye(len(OUTCOMES))[tally.predicted])


def _lines_by_stratum(tally: Tally) -> np.ndarray:
    answers = tally.blind * _ANSWERED
    return answers + (tally.sizes - answers.sum(-1))[..., None] * stratum_rates(tally)


def totals(tally: Tally) -> np.ndarray:
    """By outcome, the estimated number of lines."""
    return tally.counted + _lines_by_stratum(tally).sum(-2)


def unsampled(tally: Tally) -> np.ndarray:
    """How many lines are in strata with no blind line."""
    return (tally.sizes * (tally.blind.sum(-1) == 0)).sum(-1)


def share_of(lines: np.ndarray) -> np.ndarray:
    """From numbers of lines by outcome. NaN where none counts in the share."""
    return ratio(lines[..., YES], lines[..., YES] + lines[..., NO], np.nan)


def _variance_factor(tally: Tally) -> np.ndarray:
    """By stratum, from a line's variance to its total's. With equal weights, N² f / n."""
    left = tally.sizes - tally.blind.sum(-1)
    one_over_n = ratio(tally.squares.sum(-1), tally.weights.sum(-1) ** 2)
    factor = (left + left**2 * one_over_n) * ratio(tally.sizes, tally.sizes - 1).clip(0, 2)
    return np.where(one_over_n > 0, factor, 0)


def _understated(tally: Tally, factor: np.ndarray) -> np.ndarray:
    """By stratum, how much of the variance seen in it is missed for having few blind lines.

    A stratum's rate is fitted to its own lines, which hides 1 / n of their variance (Bessel's
    correction). The share under test pins one rate down, so a lone stratum hides none.
    """
    size = ratio(tally.weights.sum(-1) ** 2, tally.squares.sum(-1))
    free = 1 - ratio(factor, factor.sum(-1, keepdims=True))
    return factor * free / (size - 1).clip(min=1)


def _variance(yes: np.ndarray, no: np.ndarray, share: np.ndarray) -> np.ndarray:
    """Of what a line adds to YES - share * (YES + NO), at these rates."""
    return yes * (1 - share) ** 2 + no * share**2 - (yes * (1 - share) - no * share) ** 2


def _lowered(rate: np.ndarray, pull: np.ndarray) -> np.ndarray:
    """The r for which rate - r = pull * r * (1 - r)."""
    return 2 * rate / (1 + pull + np.sqrt(np.maximum((1 + pull) ** 2 - 4 * pull * rate, 0)))


def _score_limit(tally: Tally) -> np.ndarray:
    """The lowest share that a score test at 95% does not reject.

    For each lower share, the likeliest rates of the strata follow from one Lagrange multiplier,
    which is found by bisection. A stratum has two rates: YES among all its lines, and NO among the
    others, since the number of lines that count in the share is estimated too.
    """
    lines, factor = _lines_by_stratum(tally), _variance_factor(tally)
    sizes, found = tally.sizes, tally.counted + lines.sum(-2)
    yes = ratio(lines[..., YES], sizes).clip(0, 1)
    left_out = ratio(lines[..., NEITHER] + lines[..., UNSURE], sizes - lines[..., YES]).clip(0, 1)
    no, missed = ratio(lines[..., NO], sizes), _understated(tally, factor)
    step, over_others = ratio(factor, sizes), ratio(1, 1 - yes)
    limit = share = np.nan_to_num(share_of(found))
    low, high, new_yes = np.full_like(limit, -25), np.full_like(limit, 12), yes
    for _ in range(_BISECTIONS):
        middle = (low + high) / 2
        pull = np.exp(middle)[..., None] * step
        # The rates and the share depend on each other, and settle in two passes.
        for _ in range(2):
            at = share[..., None]
            new_out = _lowered(left_out, pull * at * (1 - new_yes) * over_others)
            new_yes = _lowered(yes, pull * (1 - at * new_out))
            new_no = (1 - new_yes) * (1 - new_out)
            hits = tally.counted[..., YES] + (sizes * new_yes).sum(-1)
            share = hits / (hits + tally.counted[..., NO] + (sizes * new_no).sum(-1) + 1e-12)
        at = share[..., None]
        variance = (factor * _variance(new_yes, new_no, at) + missed * _variance(yes, no, at)).sum(
            -1
        )
        gap = found[..., YES] * (1 - share) - found[..., NO] * share
        # Without the allowance, rounding would leave a sample with no error no width.
        plausible = gap**2 <= Z**2 * variance.clip(min=0) + 1e-10 * (found.sum(-1) + 1)
        limit = np.where(plausible, share, limit)
        low, high = np.where(plausible, middle, low), np.where(plausible, high, middle)
    return limit


def _certain_share(tally: Tally) -> np.ndarray:
    """The share if every line with no answer were NO."""
    known = (tally.counted + tally.labelled_later + tally.blind.sum(-2)) * _ANSWERED
    unknown = tally.counted.sum(-1) + tally.sizes.sum(-1) - known.sum(-1)
    return ratio(known[..., YES], known[..., YES] + known[..., NO] + unknown)


def _lowest_share(tally: Tally) -> np.ndarray:
    # Every open answer, and every line that no blind line speaks for, counts against it.
    worst = replace(tally.counting(OPEN, NO), predicted=np.full_like(tally.predicted, NO))
    lines, drawn = totals(worst), worst.blind[..., YES].sum(-1)
    # As Wilson's does, the score limit lies too high for a count just above zero.
    sampled = lines[..., YES] - worst.counted[..., YES]
    fewest = worst.counted[..., YES] + sampled * ratio(poisson_low(drawn), drawn)
    for_few = np.where(drawn <= 3, ratio(fewest, lines[..., YES] + lines[..., NO]), 1)
    low = np.maximum(np.minimum(_score_limit(worst), for_few), _certain_share(tally))
    if not tally.is_sample:
        return low
    # The doubt about which lines are in the sample is added by MOVER. The worst case is a bound and
    # no chance error, so it is where both arms start.
    share, size = np.fmax(share_of(lines), low), lines[..., YES] + lines[..., NO]
    return (share - np.hypot(share - low, share - wilson_low(share * size, size))).clip(min=0)


def estimate_share(tally: Tally) -> Limits:
    """YES as a share of YES and NO."""
    mirrored = tally.mirrored()
    value = np.minimum(share_of(totals(tally)), 1 - _certain_share(mirrored))
    value = np.maximum(value, _certain_share(tally))
    low, high = _lowest_share(tally), 1 - _lowest_share(mirrored)
    return Limits(value, np.fmin(low, value), np.fmax(high, value))


def estimate_lines(tally: Tally) -> Limits:
    """How many of these lines are YES."""
    size = tally.counted.sum(-1) + tally.sizes.sum(-1)
    return Limits(*(limit * size for limit in estimate_share(tally.of_all_lines())))
