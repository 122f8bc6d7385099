"""How many more blind lines a margin would take."""

from dataclasses import replace

import numpy as np

from sense_tagger.statistics.intervals import ratio
from sense_tagger.statistics.shares.estimator import (
    NO,
    OPEN,
    OUTCOMES,
    YES,
    Tally,
    estimate_share,
    stratum_rates,
)

# What one imagined line says in a stratum, which keeps a small sample from promising too much.
_DOUBT = 0.2
_STEPS = 400


def lines_for_margin(tally: Tally, is_outside: np.ndarray, margin: float) -> int | None:
    """Until the interval is at most twice `margin` wide; None if all lines would not do.

    It takes skipped lines, and the cells that no draw is open to, as answered by then.
    """
    cells, rates = len(is_outside), stratum_rates(tally)
    answers = tally.blind * (np.array(OUTCOMES) != OPEN)
    drawn = answers.sum(-1)
    prior = (1 - 2 * _DOUBT) * rates + _DOUBT * np.isin(OUTCOMES, (YES, NO))
    rates = (answers + prior) / (drawn[:, None] + 1)
    left = (tally.sizes - drawn).reshape(cells, -1)
    size, done = tally.sizes.reshape(cells, -1).sum(-1), drawn.reshape(cells, -1).sum(-1)
    # A draw follows the random order, so it first evens out the cells that are behind.
    fractions = np.append(0, np.geomspace(1 / max(size.sum(), 1), 1, _STEPS))
    more = np.where(is_outside, size, (fractions[:, None] * size - done).clip(min=0))
    added = (ratio(more, size - done)[..., None] * left).reshape(len(fractions), -1)
    # Less than one line is no sample.
    added = np.where(drawn + added < 1, 0, added)
    limits = estimate_share(replace(tally, blind=answers + added[..., None] * rates))
    enough = np.flatnonzero(limits.high - limits.low <= 2 * margin)
    return int(np.ceil(more[enough[0], ~is_outside].sum())) if len(enough) else None
