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
_NEWTON_STEPS = 4
# With no more lines than this left unread, as in a short period, one line can decide the coverage.
_FEW_UNREAD = 50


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
    factor = (left + left**2 * one_over_n) / (1 - 1 / tally.sizes.clip(min=2))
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


def _likeliest(
    yes: np.ndarray, no: np.ndarray, pull: np.ndarray, share: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Each stratum's likeliest rates of YES and NO, when a Lagrange multiplier lowers the share.

    YES, the lines left out and NO have their rates divided by u + pull, u + pull * share and u,
    for the u that makes them add up to 1. Where no NO was seen u may be 0, and NO takes the rest.
    """
    out, out_pull = (1 - yes - no).clip(min=0), pull * share
    u = least = np.maximum(np.maximum(no, 1 - yes - out_pull), 1 - pull).clip(min=1e-12)
    # Newton's method on the reciprocal of the sum, which is concave and nearly straight.
    for _ in range(_NEWTON_STEPS):
        of_yes, of_out, of_no = yes / (u + pull), out / (u + out_pull), no / u
        total, slope = of_yes + of_out + of_no, of_yes / (u + pull) + of_out / (u + out_pull)
        u = np.maximum(u + total * (total - 1) / (slope + of_no / u), least)
    new_yes = yes / (u + pull)
    return new_yes, (1 - new_yes - out / (u + out_pull)).clip(min=0)


def _score_limit(tally: Tally) -> np.ndarray:
    """The lowest share that a score test at 95% does not reject, by bisection.

    At the likeliest rates that make a share, the variance is the gap to that share over their
    Lagrange multiplier. So the test sets a largest multiplier, and a share passes if that one
    lowers the rates far enough.
    """
    lines, factor = _lines_by_stratum(tally), _variance_factor(tally)
    sizes, counted = tally.sizes, tally.counted
    yes, no = (ratio(lines[..., outcome], sizes).clip(0, 1) for outcome in (YES, NO))
    step, missed = ratio(factor, sizes), _understated(tally, factor)

    def gap_to(share: np.ndarray, yes: np.ndarray, no: np.ndarray) -> np.ndarray:
        hits = counted[..., YES] + (sizes * yes).sum(-1)
        return hits * (1 - share) - (counted[..., NO] + (sizes * no).sum(-1)) * share

    passes = np.nan_to_num(share_of(counted + lines.sum(-2)))
    fails = np.zeros_like(passes)
    for _ in range(_BISECTIONS):
        share = (passes + fails) / 2
        gap, at = gap_to(share, yes, no), share[..., None]
        variance_needed = (gap / Z) ** 2 - (missed * _variance(yes, no, at)).sum(-1)
        pull = ratio(gap, variance_needed).clip(min=0)[..., None] * step
        plausible = (variance_needed <= 0) | (gap_to(share, *_likeliest(yes, no, pull, at)) <= 0)
        passes, fails = np.where(plausible, share, passes), np.where(plausible, fails, share)
    return passes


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
    low, size = np.minimum(_score_limit(worst), for_few), lines[..., YES] + lines[..., NO]
    if not tally.is_sample:
        unread = tally.sizes.sum(-1) - tally.blind.sum((-2, -1))
        low = np.where(unread <= _FEW_UNREAD, ratio(np.floor(low * size + 1e-6), size), low)
        return np.maximum(low, _certain_share(tally))
    low = np.maximum(low, _certain_share(tally))
    # The doubt about which lines are in the sample is added by MOVER. The worst case is a bound and
    # no chance error, so it is where both arms start.
    share = np.fmax(share_of(lines), low)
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
