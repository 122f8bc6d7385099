"""The WordNet senses that a word's lines may have, and how much a corpus uses each."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from lemminflect import getAllLemmas

from sense_tagger.lines import Line
from sense_tagger.meanings import wordnet
from sense_tagger.meanings.features import dictionary_meaning
from sense_tagger.meanings.general import SHARPNESS, general_model
from sense_tagger.model.features import encode
from sense_tagger.model.network import softmax
from sense_tagger.words import Word

# Rules out, for "feels", the senses of the noun "feeling".
_IMPOSSIBLE = -1e4


def _lemmas(form: str, pos: str) -> set[str]:
    """The form itself and its base forms, as "saw" has "see"."""
    return {form.lower(), *getAllLemmas(form.lower()).get(pos, ())}


@dataclass(frozen=True, eq=False)
class Dictionary:
    word: Word
    entries: Sequence[wordnet.Entry]
    points: np.ndarray

    @classmethod
    def of(cls, word: Word, lines: Sequence[Line]) -> "Dictionary | None":
        """The senses of the word's name, and of each form in `lines` that is a lemma itself."""
        if word.encoder:
            return None
        forms = sorted({line.target.lower() for line in lines})
        allowed = [pos for pos in wordnet.PARTS_OF_SPEECH if pos in word.pos or not word.pos]
        lemmas = [(form, pos) for form in (word.name, *forms) for pos in allowed]
        if not any(wordnet.entries(word.name, pos) for pos in allowed):
            lemmas += [(base, pos) for pos in allowed for base in sorted(_lemmas(word.name, pos))]
        entries = list(dict.fromkeys(each for pair in lemmas for each in wordnet.entries(*pair)))
        if not entries:
            return None
        points, known = (model := general_model()).of_dictionary([each.key for each in entries])
        if lacking := [entries[row].key for row in np.flatnonzero(~known)]:
            points[~known] = model.of_meanings([*map(dictionary_meaning, lacking)])
        return cls(word, entries, points)

    def _possible(self, form: str) -> list[bool]:
        """A form that WordNet cannot place may have any sense."""
        lemmas = {pos: _lemmas(form, pos) for pos in wordnet.PARTS_OF_SPEECH}
        fits = [wordnet.lemma_of(each.key) in lemmas[each.pos] for each in self.entries]
        return fits if any(fits) else [True] * len(fits)

    def cosines(self, lines: Sequence[Line]) -> np.ndarray:
        """A row a line and a column a sense."""
        model, forms = general_model(), [line.target.lower() for line in lines]
        possible = {form: self._possible(form) for form in set(forms)}
        found = model.of_uses(encode(model.settings, lines)) @ self.points.T
        return np.where([possible[form] for form in forms], found, _IMPOSSIBLE)

    def probabilities(self, lines: Sequence[Line]) -> np.ndarray:
        return softmax(SHARPNESS * self.cosines(lines))
