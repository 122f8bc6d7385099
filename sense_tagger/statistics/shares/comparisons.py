"""Differences: between corpora or parts, between neighbouring periods, and between words."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import combinations, pairwise

from sense_tagger.statistics.intervals import difference
from sense_tagger.statistics.shares.parts import OTHERS
from sense_tagger.statistics.shares.records import Basis, Difference, PartEstimate, WordEstimate

_MOST_COMPARED = 6


def _differences(first: PartEstimate, second: PartEstimate) -> Iterator[Difference]:
    """For each group that both have a figure for. A model's count is compared with nothing."""
    if Basis.MODEL in (first.basis, second.basis):
        return
    for own in first.groups:
        if not (own.share and (other := second.group(own.name)) and other.share):
            continue
        # A word with no contested sense is the same without them.
        a, b = (
            part.uncontested(own.name) if part.without_contested else share
            for part, share in ((first, own), (second, other))
        )
        plain = None
        if (first.without_contested or second.without_contested) and a and b:
            plain = difference(a.share, b.share) if a.share and b.share else None
        whole = difference(own.share, other.share)
        yield Difference(own.name, first.name, second.name, whole, plain)


def between_parts(parts: Sequence[PartEstimate]) -> list[Difference]:
    """Each period less the one before; else pairwise, among the parts with the most blind lines."""
    if periods := [part for part in parts if part.period]:
        pairs = [(later, earlier) for earlier, later in pairwise(periods)]
    else:
        measured = [part for part in parts if part.basis != Basis.MODEL]
        best = sorted(measured, key=lambda part: -part.lines.blind)[:_MOST_COMPARED]
        pairs = list(combinations([part for part in measured if part in best], 2))
    return [each for pair in pairs for each in _differences(*pair)]


def between_words(words: Sequence[WordEstimate]) -> list[Difference]:
    """For each pair of words, in each corpus and part that has both."""
    found = []
    for first, second in combinations(words, 2):
        others = {(part.corpus, part.part): part for part in second.parts}
        for part in first.parts:
            # Each word has other values left over.
            if part.part != OTHERS and (other := others.get((part.corpus, part.part))):
                found += [
                    replace(each, first=first.word, second=second.word, within=part.name)
                    for each in _differences(part, other)
                ]
    return found


def _groups(word: WordEstimate) -> set[str]:
    return {each.name for each in word.parts[0].groups}


def families(words: Sequence[WordEstimate]) -> list[list[WordEstimate]]:
    """Words that share a group go together, in the order given."""
    found: list[list[WordEstimate]] = []
    for word in words:
        kin = [each for each in found if any(_groups(word) & _groups(other) for other in each)]
        found = [each for each in found if each not in kin]
        found.append([each for each in words if each is word or any(each in some for some in kin)])
    return sorted(found, key=lambda family: words.index(family[0]))


def telling_groups(family: Sequence[WordEstimate]) -> list[str]:
    """The groups to show for these words. The first is the one of interest to most of them."""
    names = dict.fromkeys(name for word in family for name in word.telling)
    having = {name: sum(name in _groups(word) for word in family) for name in names}
    if max(having.values()) == 1 < len(family):
        # They have only the rest in common.
        having |= Counter(each.name for word in family for each in word.parts[0].groups)
    leading = Counter(word.group for word in family)
    return sorted(having, key=lambda name: (having[name] == 1, -leading[name]))
