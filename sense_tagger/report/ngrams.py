"""The commonest phrases that end or begin with the word."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass

from sense_tagger.corpus.old_print import normalised
from sense_tagger.lines import Line
from sense_tagger.model.windows import sentence_window

# Named outright, since `\w` would cut words at the vowel signs of Indic scripts.
_PUNCTUATION = r"!-/:-@\[-`{-~¡«»¿।\u2010-\u205e\u3001-\u303f"
_WORD = rf"[^\s{_PUNCTUATION}]+"
_TOKEN = re.compile(rf"{_WORD}(?:['-]{_WORD})*|\S")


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
    return _TOKEN.findall(left.lower())[-n:], _TOKEN.findall(right.lower())[:n]


def is_word(token: str) -> bool:
    return token[0].isalpha()


def _commonest(wordings: dict[str, list[str]], top: int, fewest_wordings: int) -> list[Ngram]:
    counts = Counter(
        {text: len(each) for text, each in wordings.items() if len(set(each)) >= fewest_wordings}
    )
    ranked = sorted(counts.items(), key=lambda item: (-item[1], item[0]))
    return [Ngram(*item) for item in ranked[:top]]


def count_ngrams(
    lines: Iterable[Line], n: int, top: int, fewest_wordings: int = 1
) -> tuple[list[Ngram], list[Ngram]]:
    """Those before the word, and those after. Each holds the word, and `n` tokens beside it."""
    before, after = defaultdict(list), defaultdict(list)
    for line in lines:
        (left, right), target, wording = (
            neighbours(line, n),
            normalised(line.target).lower(),
            line.wording,
        )
        before[" ".join([*left, target])].append(wording)
        after[" ".join([target, *right])].append(wording)
    return _commonest(before, top, fewest_wordings), _commonest(after, top, fewest_wordings)
