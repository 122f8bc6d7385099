"""Propose a word's senses from WordNet's: merged where they are close, the most used first."""

from collections.abc import Sequence

import numpy as np
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.spatial.distance import squareform

from sense_tagger.corpus.concordance import find_hits
from sense_tagger.lines import UNSURE, Line
from sense_tagger.meanings import wordnet
from sense_tagger.meanings.dictionary import Dictionary
from sense_tagger.meanings.naming import sense_name
from sense_tagger.model.windows import sentence_window
from sense_tagger.words import OTHER_WORD, Proposal, Sense, Word

MOST_SENSES = 8
# The sense that takes in all those that are too rare for a key of their own.
REST = "other"
_RARE_BELOW, _FEWEST_NAMED = 0.02, 3
# Cosines above which two senses are one to an annotator; the second, if there are too many.
_CLOSE, _NEAR = 0.72, 0.62
# A definition of a merged sense is quoted if it has this much of the lines of the leading one.
_WORTH_QUOTING = 0.4
_TYPICAL_AMONG, _TYPICAL_WORDS, _WORDS_A_SIDE = 60, 14, 30


def _merged(dictionary: Dictionary, shares: np.ndarray, most: int) -> list[list[int]]:
    """Agglomerative clustering within each part of speech. The commonest come first."""
    pos = np.array([entry.pos for entry in dictionary.entries])
    cosines = np.where(pos[:, None] == pos, dictionary.points @ dictionary.points.T, -1)
    tree = linkage(squareform((1 - cosines).clip(min=0), checks=False), "average")
    by_share = np.argsort(-shares, kind="stable")
    for cosine in np.linspace(_CLOSE, _NEAR, 6):
        # However alike they are, two senses stay, or there would be nothing to ask.
        numbers = fcluster(tree, min(1 - cosine, tree[-1, 2] - 1e-6), "distance")
        sizes = np.bincount(numbers, shares)
        if (sizes >= _RARE_BELOW).sum() < most:
            break
    ranked = sorted(set(numbers), key=lambda number: -sizes[number])
    return [by_share[numbers[by_share] == number].tolist() for number in ranked]


def _gloss(key: str) -> str:
    return wordnet.definition(key).partition(";")[0].strip(" :")


def _has_one_use(word: Word, text: str) -> bool:
    return len(list(find_hits(text, word))) == 1


def _typical(word: Word, lines: Sequence[Line], probabilities: np.ndarray) -> str | None:
    """Among the lines that most surely have the sense, the nearest to a short sentence."""
    rows = [row for row in np.argsort(-probabilities)[:_TYPICAL_AMONG] if probabilities[row] > 0.5]
    texts = []
    for row in rows[: max(3, len(rows) // 2)]:
        left, target, right = sentence_window(lines[row], _WORDS_A_SIDE, _WORDS_A_SIDE)
        texts.append(f"{left} {target}{right}".strip())
    usable = (text for text in texts if _has_one_use(word, text))
    return min(usable, key=lambda text: abs(len(text.split()) - _TYPICAL_WORDS), default=None)


def _dictionary_example(word: Word, keys: Sequence[str]) -> str | None:
    examples = (text for key in keys for text in wordnet.synset_of(key).examples())
    return next((text for text in examples if _has_one_use(word, text)), None)


def propose(dictionary: Dictionary, lines: Sequence[Line], may_quote: bool) -> list[Proposal]:
    """With no `lines`, WordNet's own counts say which senses are common.

    A sense's example is WordNet's, which is sure to be right; where that has none, it is the
    corpus's typical line, if we `may_quote` the corpus in a word file.
    """
    word, entries = dictionary.word, dictionary.entries
    counts = np.array([each.tagged + 1 / each.rank for each in entries])
    found = dictionary.probabilities(lines) if lines else np.zeros((0, len(entries)))
    shares = found.mean(axis=0) if lines else counts / counts.sum()
    most = MOST_SENSES - bool(word.pos)
    clusters = _merged(dictionary, shares, most)
    common = max(sum(shares[rows].sum() >= _RARE_BELOW for rows in clusters), _FEWEST_NAMED)
    # One sense that is left over may as well have its own name.
    kept = len(clusters) if len(clusters) <= min(common + 1, most) else min(common, most - 1)
    rest = [row for rows in clusters[kept:] for row in rows]
    proposals, taken = [], {UNSURE, OTHER_WORD, REST}
    has_several_pos = len({entries[rows[0]].pos for rows in clusters[:kept]}) > 1
    for rows in filter(None, (*clusters[:kept], rest)):
        keys = [entries[row].key for row in rows]
        if rows is rest:
            quoted = [_gloss(entries[each[0]].key) for each in clusters[kept : kept + 2]]
            name, meaning = REST, f"any other sense, such as: {'; '.join(quoted)}"
        else:
            name = sense_name(dictionary, rows, taken)
            leading = (row for row in rows[:2] if shares[row] >= _WORTH_QUOTING * shares[rows[0]])
            meaning = "; ".join(_gloss(entries[row].key) for row in leading)
            meaning = f"({entries[rows[0]].pos.lower()}) " * has_several_pos + meaning
        taken.add(name)
        typical = _typical(word, lines, found[:, rows].sum(axis=1))
        example = _dictionary_example(word, keys[:1] if typical and may_quote else keys)
        examples = tuple(filter(None, [example or (typical if may_quote else None)]))
        sense = Sense(name, name, meaning, examples=examples, wordnet=tuple(keys))
        share = float(shares[rows].sum()) if lines else None
        proposals.append(Proposal(sense, share, typical or example))
    return proposals
