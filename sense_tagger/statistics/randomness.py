"""Could a simple random draw have given these lines? Only a plain no is reported."""

from collections.abc import Sequence

import numpy as np
from scipy.stats import hypergeom, kstest

# Of samples that are random, fewer than one in a thousand fail any of the checks.
_TOO_UNLIKELY = 2e-4


def most_uneven(values: Sequence[str], taken: np.ndarray, what: str) -> str | None:
    """An exact test of each value's count, with Bonferroni's correction."""
    names, codes = np.unique(values, return_inverse=True)
    sizes, drawn = np.bincount(codes), np.bincount(codes[taken], minlength=len(names))
    pairs, which = np.unique(np.column_stack([sizes, drawn]), axis=0, return_inverse=True)
    law = hypergeom(len(taken), pairs[:, 0], taken.sum())
    tails = np.minimum(law.cdf(pairs[:, 1]), law.sf(pairs[:, 1] - 1))[which.ravel()]
    if 2 * len(names) * tails[worst := tails.argmin()] >= _TOO_UNLIKELY:
        return None
    return (
        f"{drawn[worst]:,} of its {taken.sum():,} lines have the {what} '{names[worst]}', where "
        f"chance would give about {taken.mean() * sizes[worst]:,.0f}"
    )


def why_not_random(
    taken: Sequence[bool], documents: Sequence[str], forms: Sequence[str]
) -> str | None:
    """Each argument has an entry for every line, in the order of the corpus."""
    marks = np.array(taken, bool)
    if marks.all() or not marks.any():
        return None
    if why := most_uneven(documents, marks, "document") or most_uneven(forms, marks, "form"):
        return why
    if kstest((np.flatnonzero(marks) + 0.5) / len(marks), "uniform").pvalue < _TOO_UNLIKELY:
        return "its lines are bunched in one stretch of the corpus"
    return None


def likely_chances(
    taken: Sequence[bool], documents: Sequence[str], forms: Sequence[str]
) -> np.ndarray:
    """For a sample whose draws were not kept, as in format 1.

    If it is uneven, lines were drawn for some documents or added later. Each document, or each form
    in it, is then taken as sampled by itself, and one with no line in the sample as unsampled.
    """
    marks, cells = np.array(taken, bool), np.zeros(len(taken), int)
    if why_not_random(taken, documents, forms):
        cells = np.unique(documents, return_inverse=True)[1]
        if most_uneven(forms, marks, "form"):
            cells = cells + len(marks) * np.unique(forms, return_inverse=True)[1]
        cells = np.unique(cells, return_inverse=True)[1]
    return (np.bincount(cells, marks) / np.bincount(cells))[cells]
