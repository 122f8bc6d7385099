"""A random sample of lines that is the same every time, with no seed and no stored order."""

from collections.abc import Iterable
from heapq import nsmallest

from sense_tagger.lines import Line


def steady_sample(lines: Iterable[Line], size: int) -> list[Line]:
    """An id is a hash, so the lowest ids are as good as any drawn by lot."""
    return nsmallest(size, lines, key=lambda line: line.id)
