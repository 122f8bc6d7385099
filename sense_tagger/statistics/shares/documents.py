"""Is it just one book? What each document contributes to a share."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy.special import expit, logit, stdtrit

from sense_tagger.statistics.intervals import LEVEL, Interval
from sense_tagger.statistics.shares.estimator import Tally, share_of, stratum_rates, totals
from sense_tagger.statistics.shares.sheet import SheetDocument

FEWEST_FOR_AN_INTERVAL = 5


@dataclass(frozen=True)
class Contribution:
    doc: str
    title: str
    lines: int
    # Its labels, and the model's count for its other lines, corrected at the whole part's rates.
    share: float | None
    share_without: float | None


@dataclass(frozen=True)
class DocumentCheck:
    """For one group. The documents come with the most lines first."""

    group: str
    documents: list[Contribution]
    # The lowest and highest share, with each document left out in turn.
    lowest: float
    highest: float
    # For other documents like these. Only on request.
    over_documents: Interval | None = None


def _or_none(share: float) -> float | None:
    return None if np.isnan(share) else float(share)


def leave_one_out(each: Tally) -> np.ndarray:
    """From a tally a document, the share without each."""
    parts = {name: getattr(each, name) for name in ("sizes", "blind", "counted")}
    return share_of(totals(replace(each, **{n: a.sum(0) - a for n, a in parts.items()})))


def over_documents(share: Interval, without: np.ndarray) -> Interval | None:
    """A jackknife t interval on the logit scale, never narrower than the share's own."""
    if (count := len(without)) < FEWEST_FOR_AN_INTERVAL or np.isnan(without).any():
        return None
    centre, *others = logit(np.clip([share.value, *without], 0.001, 0.999))
    arm = stdtrit(count - 1, (1 + LEVEL) / 2) * np.sqrt((count - 1) * np.var(others))
    own = [limit for limit in (share.value, share.low, share.high) if limit is not None]
    limits = [float(expit(centre - arm)), float(expit(centre + arm)), *own]
    return Interval(share.value, min(limits), max(limits))


def check_documents(
    group: str,
    share: Interval,
    each: Tally,
    keys: Sequence[str],
    documents: Mapping[str, SheetDocument],
    with_interval: bool,
) -> DocumentCheck | None:
    """`each` has a tally for each of `keys`."""
    without = leave_one_out(each)
    if np.isnan(without).all():
        return None
    rates = stratum_rates(replace(each, blind=each.blind.sum(0)))
    unlabelled = each.sizes - each.blind.sum(-1)
    lines = each.counted + each.blind.sum(-2) + unlabelled @ rates
    contributions = [
        Contribution(key, documents[key].meta.get("title", key), round(size), *map(_or_none, pair))
        for key, size, *pair in zip(keys, lines.sum(-1), share_of(lines), without, strict=True)
    ]
    return DocumentCheck(
        group,
        sorted(contributions, key=lambda each: -each.lines),
        float(np.nanmin(without)),
        float(np.nanmax(without)),
        over_documents(share, without) if with_interval else None,
    )
