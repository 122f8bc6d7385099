"""The words that keep company with one sense more than with the others."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from scipy.special import xlogy

from sense_tagger.report.ngrams import is_word, neighbours
from sense_tagger.report.uses import UNDECIDED, Use

SPAN = 4
FEWEST_LINES = 3
# G² at p = 0.01 with one degree of freedom. It ranks, and is no test: many words are tried.
_WEAKEST = 6.63


@dataclass(frozen=True)
class Collocate:
    text: str
    log_likelihood: float
    # The ids of the distinct lines that have it.
    lines: list[str]


@dataclass(frozen=True)
class Collocates:
    sense: str
    lines: int
    words: list[Collocate]


def log_likelihood(inside: np.ndarray, everywhere: np.ndarray, size: int, total: int) -> np.ndarray:
    """G² for words found in `inside` of a sense's `size` lines, and `everywhere` of `total`."""
    outside = everywhere - inside
    cells = (inside, size - inside, outside, total - size - outside, total)
    margins = (size, total - size, everywhere, total - everywhere)
    return np.asarray(2 * (sum(map(xlogy, cells, cells)) - sum(map(xlogy, margins, margins))))


def find_collocates(uses: Iterable[Use], top: int) -> list[Collocates]:
    """Commonest sense first. A repeated passage counts once, and so does a word within a line."""
    distinct = {use.line.wording: use for use in uses if use.sense not in UNDECIDED}.values()
    sizes = Counter(use.sense for use in distinct)
    near: dict[str, dict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
    overall, total, found = Counter[str](), len(distinct), []
    for use in distinct:
        left, right = neighbours(use.line, SPAN)
        for text in set(filter(is_word, left + right)):
            near[use.sense][text].append(use.line.id)
            overall[text] += 1
    for sense, size in sizes.most_common():
        own = {text: len(lines) for text, lines in near[sense].items()}
        keener = sorted(
            text
            for text, lines in own.items()
            if lines >= FEWEST_LINES and lines * total > overall[text] * size
        )
        inside, everywhere = (np.array([c[t] for t in keener]) for c in (own, overall))
        scores = log_likelihood(inside, everywhere, size, total)
        best = [row for row in np.argsort(-scores, kind="stable")[:top] if scores[row] >= _WEAKEST]
        if words := [Collocate(keener[n], float(scores[n]), near[sense][keener[n]]) for n in best]:
            found.append(Collocates(sense, size, words))
    return found
