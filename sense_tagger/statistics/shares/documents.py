"""Is it just one book? What each document contributes to a share."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import expit, logit, stdtrit

from sense_tagger.statistics.intervals import LEVEL, Interval
from sense_tagger.statistics.shares.estimator import Tally, estimate_share, stacked, unsampled
from sense_tagger.statistics.shares.evidence import DocumentFacts, LineFacts
from sense_tagger.statistics.shares.questions import Question
from sense_tagger.statistics.shares.tallying import Tallier

FEWEST_FOR_AN_INTERVAL = 5
# With more of its lines unsampled, a figure would be the model's word and not an estimate.
_MOST_UNSAMPLED = 0.05


@dataclass(frozen=True)
class Contribution:
    doc: str
    title: str
    lines: int
    # Its own share, and that of the other documents. Each rests on its own lines' labels alone,
    # and is None where blind lines do not speak for them.
    share: float | None
    share_without: float | None
    interval: Interval | None
    interval_without: Interval | None


@dataclass(frozen=True)
class DocumentCheck:
    """For one group. The documents come with the most lines first."""

    group: str
    documents: list[Contribution]
    # The lowest and highest share with each document left out in turn, if each has a figure.
    lowest: float | None
    highest: float | None
    # For other documents like these. Only on request.
    over_documents: Interval | None = None


def over_documents(share: Interval, without: np.ndarray) -> Interval | None:
    """A jackknife t interval on the logit scale, never narrower than the share's own."""
    if (count := len(without)) < FEWEST_FOR_AN_INTERVAL or np.isnan(without).any():
        return None
    centre, *others = logit(np.clip([share.value, *without], 0.001, 0.999))
    arm = stdtrit(count - 1, (1 + LEVEL) / 2) * np.sqrt((count - 1) * np.var(others))
    own = [limit for limit in (share.value, share.low, share.high) if limit is not None]
    limits = [float(expit(centre - arm)), float(expit(centre + arm)), *own]
    return Interval(share.value, min(limits), max(limits))


def _sound_figures(tallies: Sequence[Tally]) -> Iterator[Interval | None]:
    tally = stacked(tallies)
    lines = tally.counted.sum(-1) + tally.sizes.sum(-1)
    sound = unsampled(tally) <= _MOST_UNSAMPLED * lines
    for is_sound, *limits in zip(sound, *estimate_share(tally), strict=True):
        yield Interval(*map(float, limits)) if is_sound and not np.isnan(limits[0]) else None


def check_documents(
    question: Question,
    share: Interval,
    rows: Sequence[LineFacts],
    tallier: Tallier,
    documents: Mapping[str, DocumentFacts],
    with_interval: bool,
) -> DocumentCheck | None:
    """None for one document, and where each row of a table is its own."""
    kinds = defaultdict(list)
    for row, kind in zip(rows, tallier.kind_of_row, strict=True):
        kinds[row.doc].append(kind)
    if not 1 < len(kinds) < len(rows):
        return None
    own, others = [], []
    for each in kinds.values():
        lines = np.bincount(each, minlength=len(tallier.lines))
        own.append(tallier.tally(question, lines))
        others.append(tallier.tally(question, tallier.lines - lines))
    found = [
        Contribution(
            key,
            documents[key].meta.get("title", key),
            len(kinds[key]),
            its.value if its else None,
            without.value if without else None,
            its,
            without,
        )
        for key, its, without in zip(
            kinds, _sound_figures(own), _sound_figures(others), strict=True
        )
    ]
    values = np.array([each.share_without for each in found], float)
    whole = not np.isnan(values).any()
    return DocumentCheck(
        question.name,
        sorted(found, key=lambda each: -each.lines),
        float(values.min()) if whole else None,
        float(values.max()) if whole else None,
        over_documents(share, values) if with_interval else None,
    )
