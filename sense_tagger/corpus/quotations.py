"""Find the lines of a corpus that a row quotes with less context than they have."""

from collections import defaultdict
from collections.abc import Iterable

from sense_tagger.corpus.concordance import letters_round
from sense_tagger.lines import Line

# A row must quote this many letters and digits on one side, or it could be any line.
_ENOUGH = 15


class Quotations:
    def __init__(self, lines: Iterable[Line]) -> None:
        self._by_side: dict[str, list[tuple[str, str, str]]] = defaultdict(list)
        for line in lines:
            before, target, after = letters_round(line.left, line.target, line.right)
            for side in _sides(before, target, after):
                self._by_side[side].append((line.id, before, after))

    def ids_quoted_by(self, quotation: Line) -> list[str]:
        before, target, after = letters_round(quotation.left, quotation.target, quotation.right)
        candidates = (c for side in _sides(before, target, after)[:1] for c in self._by_side[side])
        return [
            identifier
            for identifier, left, right in candidates
            if left.endswith(before) and right.startswith(after)
        ]

    def ids_overlapping(self, line: Line) -> set[str]:
        """The lines that are the same use, whichever of the two has less context."""
        before, target, after = letters_round(line.left, line.target, line.right)
        return {
            identifier
            for side in _sides(before, target, after)
            for identifier, left, right in self._by_side[side]
            if left.endswith(before) or before.endswith(left)
            if right.startswith(after) or after.startswith(right)
        }


def _sides(before: str, target: str, after: str) -> list[str]:
    sides = (f"{before[-_ENOUGH:]}|{target}|", f"|{target}|{after[:_ENOUGH]}")
    return [side for side in sides if len(side) == _ENOUGH + len(target) + 2]
