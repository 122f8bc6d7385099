"""How many more blind lines a margin would take."""

from dataclasses import replace

import numpy as np

from sense_tagger.statistics.intervals import ratio
from sense_tagger.statistics.plan import spread
from sense_tagger.statistics.shares.estimator import (
    NO,
    OPEN,
    OUTCOMES,
    YES,
    Tally,
    estimate_share,
    stratum_rates,
)
from sense_tagger.statistics.shares.tallying import Prospects

# The model's own confidence counts as so many lines, which keeps a small sample from promising
# too much. However sure it is, it is expected to err on this share of them.
_IMAGINED_LINES = 4
_FEWEST_ERRORS = 0.02
_STEPS = 24


def _expected_rates(tally: Tally, confidence: np.ndarray, answered: np.ndarray) -> np.ndarray:
    outcomes = np.eye(len(OUTCOMES))
    errors = (1 - confidence).clip(_FEWEST_ERRORS, 0.5)[:, None]
    either = (outcomes[YES] + outcomes[NO]) / 2
    said = np.where(tally.predicted[:, None] == OPEN, either, outcomes[tally.predicted])
    imagined = (1 - 2 * errors) * said + 2 * errors * either
    seen = answered[:, None] * stratum_rates(tally)
    return (seen + _IMAGINED_LINES * imagined) / (answered[:, None] + _IMAGINED_LINES)


def lines_for_margin(tally: Tally, prospects: Prospects, margin: float) -> int | None:
    """Until the interval is at most twice `margin` wide; None if all lines would not do.

    It takes skipped lines, and those that no draw is open to, as answered by then.
    """
    has_answer = np.array(OUTCOMES) != OPEN
    answers, weights, squares = (
        x * has_answer for x in (tally.blind, tally.weights, tally.squares)
    )
    answered = answers.sum(-1)
    rates = _expected_rates(tally, prospects.confidence, answered)
    effective, wanted = ratio(weights.sum(-1) ** 2, squares.sum(-1)), spread(prospects.confidence)
    left = tally.sizes - answered

    def project(levels: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """At each level of sampling: the lines that it adds, and whether they are enough."""
        added = (levels[:, None] * wanted * tally.sizes - answered).clip(0, left)
        added = np.where(prospects.outside, left, added)
        # Less than one line is no sample.
        coming = np.where(answered + added < 1, 0, added)[..., None] * rates
        sample = effective[:, None] * stratum_rates(tally) + coming
        grown = replace(tally, blind=answers + coming, weights=sample, squares=sample)
        limits = estimate_share(grown)
        return added[:, ~prospects.outside].sum(-1), limits.high - limits.low <= 2 * margin

    fullest = 1 / wanted.min(initial=1)
    levels = np.append(0, np.geomspace(1 / max(tally.sizes.sum(), 1), fullest, _STEPS))
    enough = np.flatnonzero(project(levels)[1])
    if not len(enough):
        return None
    if not enough[0]:
        return 0
    more, enough = project(np.linspace(levels[enough[0] - 1], levels[enough[0]], _STEPS))
    return int(np.ceil(more[enough.argmax()]))
