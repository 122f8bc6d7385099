"""The commonest phrases that end or begin with the word."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from sense_tagger.lines import Line
from sense_tagger.model.windows import plain_spelling, sentence_window
from sense_tagger.report.tokens import tokenise


@dataclass(frozen=True)
class Ngram:
    text: str
    count: int


@dataclass(frozen=True)
class Ngrams:
    """Of one word in one corpus; with `answer`, of one group or sense there."""

    word: str
    corpus: str
    answer: str | None
    lines: int
    before: list[Ngram]
    after: list[Ngram]


def neighbours(line: Line, n: int) -> tuple[list[str], list[str]]:
    """Up to `n` tokens on each side, in lower case and within the sentence."""
    # One word more, so that a sentence that ends at the edge is seen to end.
    left, _, right = sentence_window(line, n + 1, n + 1)
    return tokenise(left)[-n:], tokenise(right)[:n]


def is_word(token: str) -> bool:
    return token[0].isalpha()


_Phrase = tuple[str, ...]


class _Context(NamedTuple):
    left: _Phrase
    target: _Phrase
    right: _Phrase


def _context(line: Line, n: int) -> _Context:
    left, right = neighbours(line, n)
    return _Context(tuple(left), tuple(tokenise(plain_spelling(line.target))), tuple(right))


def _across_sentences(line: Line, own: _Context, n: int) -> _Context:
    """A line has a phrase also where a part of it, such as a quotation mark, ends a sentence."""
    left, target, right = own
    if len(left) < n:
        left = tuple(tokenise(plain_spelling(line.left.rpartition("\n")[2][-40 * n :]))[-n:])
    if len(right) < n:
        right = tuple(tokenise(plain_spelling(line.right.partition("\n")[0][: 40 * n]))[:n])
    return _Context(left, target, right)


def _commonest(wordings: dict[_Phrase, list[str]], top: int, fewest: int) -> list[_Phrase]:
    common = (phrase for phrase, each in wordings.items() if len(set(each)) >= fewest)
    return sorted(common, key=lambda phrase: (-len(wordings[phrase]), phrase))[:top]


def _lines_having(phrases: Collection[_Phrase], contexts: Counter[_Context]) -> Counter[_Phrase]:
    """A line has a phrase that covers its target, whatever comes before and after the phrase."""
    targets = {context.target for context in contexts}
    reaches = {
        (start, len(phrase) - start - size)
        for phrase in phrases
        for size in set(map(len, targets))
        for start in range(len(phrase) - size + 1)
        if phrase[start : start + size] in targets
    }
    counts = Counter[_Phrase]()
    for (left, target, right), lines in contexts.items():
        for phrase in {left[max(len(left) - a, 0) :] + target + right[:b] for a, b in reaches}:
            if phrase in phrases:
                counts[phrase] += lines
    return counts


def _ranked(phrases: Sequence[_Phrase], counts: Counter[_Phrase]) -> list[Ngram]:
    found = (Ngram(" ".join(phrase), counts[phrase]) for phrase in phrases)
    return sorted(found, key=lambda each: (-each.count, each.text))


def count_ngrams(
    lines: Iterable[Line], n: int, top: int, fewest_wordings: int = 1
) -> tuple[list[Ngram], list[Ngram]]:
    """Those before the word, and those after. Each holds the word, and up to `n` tokens beside it.

    A shorter one wins its place only by the sentences that begin or end with it, or "to see" and
    its like would fill every list. Its count is still of all the lines that have it.
    """
    contexts, before, after = Counter[_Context](), defaultdict(list), defaultdict(list)
    for line in lines:
        left, target, right = context = _context(line, n)
        contexts[_across_sentences(line, context, n)] += 1
        if left:
            before[left + target].append(line.wording)
        if right:
            after[target + right].append(line.wording)
    ending, beginning = (_commonest(side, top, fewest_wordings) for side in (before, after))
    counts = _lines_having({*ending, *beginning}, contexts)
    return _ranked(ending, counts), _ranked(beginning, counts)
