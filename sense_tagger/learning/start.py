"""Where a word with no bundled head starts: the meanings and examples in its file."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import product

import numpy as np

from sense_tagger.learning.examples import Examples, word_file_labels
from sense_tagger.lines import Line, digest
from sense_tagger.meanings.features import Meaning
from sense_tagger.meanings.fitting import fit_anchors
from sense_tagger.meanings.general import general_model, unit
from sense_tagger.model.features import encode
from sense_tagger.model.grammar import not_ruled_out
from sense_tagger.model.tagger import Outputs, Tagger, allowed_outputs
from sense_tagger.words import Sense, Word

# How far examples pull a sense from its meaning, at the most, and with how many it is half that.
_EXAMPLES_PULL, _EXAMPLES_FOR_HALF = 1.5, 1.0
_MOST_LEMMAS = 8
LINES_TO_FIT = 2000
# Meanings that labels bear out tell about as much as this many labels.
_WORTH_IN_LABELS = 100
_TIE = 100.0
# With so many labels and so little trust, a head does better without the meanings.
_LABELS_TO_JUDGE_BY, _USELESS_BELOW = 30, 0.5


def starts_from_meanings(word: Word) -> bool:
    return not word.encoder and sum(sense.is_described for sense in word.senses) >= 2


def head_start(tagger: Tagger) -> float:
    """How many labels its meanings are worth."""
    return _WORTH_IN_LABELS * min(tagger.about.get("trust", 0), 1) ** 2


def tie_to(prior: Tagger, examples: Examples) -> float:
    """Retraining on labels that tell less than the meanings would add more noise than knowledge.

    A sense that has no meaning, though, must be learned from its labels, however few.
    """
    senses = (label.senses for label in examples.labels)
    all_known = allowed_outputs(prior.word, prior.outputs, senses).any(axis=1).all()
    return _TIE * (1 + all_known * (head_start(prior) / len(examples)) ** 2)


def is_refuted(prior: Tagger, examples: Examples) -> bool:
    """Whether the labels are codes of which the meanings say too little."""
    can_learn = (
        len(examples) >= _LABELS_TO_JUDGE_BY and len({x.senses for x in examples.labels}) > 1
    )
    return can_learn and prior.about["trust"] < _USELESS_BELOW


def description_digest(word: Word) -> str:
    """Changes with what a start is made from, but not with a sense's name or group."""
    senses = sorted((s.meaning, s.examples, s.wordnet) for s in word.senses if s.is_described)
    return digest(repr((senses, word.pos)), 16)


def _wordings(word: Word, sense: Sense) -> list[str]:
    """The meaning with its name and without, since "river" says something and "bank_2" does not.

    The word itself is left out of a name, as it would draw every use to that sense.
    """
    empty = {word.name.lower(), *map(str.lower, word.forms), "sense", "cluster"}
    names = re.findall(r"[^\W\d_]{3,}", sense.name.lower())
    name = " ".join(each for each in names if each not in empty)
    named = ", ".join(filter(None, (name, sense.meaning)))
    return [text for text in dict.fromkeys((named, sense.meaning)) if text]


def _lemmas(word: Word) -> Sequence[str]:
    """A word such as "modal" stands for its forms, and is none of them."""
    is_a_form = not word.forms or word.name.lower() in map(str.lower, word.forms)
    return [word.name] if is_a_form else word.forms[:_MOST_LEMMAS]


def _anchors(word: Word, sense: Sense, examples: Sequence[Line]) -> np.ndarray:
    """A point for each of its dictionary senses, or else one for its meaning."""
    model = general_model()
    points, known = model.of_dictionary(sense.wordnet)
    points, texts = points[known], _wordings(word, sense)
    if not (len(points) and known.all()) and (texts or not examples):
        meant = model.of_meanings([Meaning(*x) for x in product(_lemmas(word), texts or [""])])
        points = np.vstack([points, unit(meant.mean(axis=0))])
    if not examples:
        return points
    uses = model.of_uses(encode(model.settings, examples))
    if not len(points):
        return unit(uses.mean(axis=0, keepdims=True))
    nearest = np.eye(len(points), dtype=np.float32)[(uses @ points.T).argmax(axis=1)].T
    sizes = nearest.sum(axis=1, keepdims=True)
    return unit(points + _EXAMPLES_PULL * nearest @ uses / (sizes + _EXAMPLES_FOR_HALF))


@dataclass(frozen=True, eq=False)
class Start:
    word: Word
    # Points in the general model's space, and the sense that each stands for.
    anchors: np.ndarray
    outputs: Outputs
    examples: frozenset[str]
    # The vectors of lines that show how the corpus uses the word. Their labels play no part.
    unlabelled: np.ndarray
    corpora: tuple[str, ...] = ()

    @classmethod
    def of(cls, word: Word) -> "Start":
        labels = word_file_labels(word)
        points = {
            sense.name: _anchors(word, sense, [x.line for x in labels if sense.name in x.senses])
            for sense in word.senses
            if sense.is_described
        }
        return cls(
            word,
            np.vstack([*points.values()]),
            tuple((name,) for name, own in points.items() for _ in own),
            frozenset(label.line.id for label in labels),
            np.zeros((0, general_model().use_network.width), np.float32),
        )

    def with_lines(self, lines: Sequence[Line]) -> "Start":
        lines = not_ruled_out(self.word, lines)
        return replace(self, unlabelled=encode(general_model().settings, lines)) if lines else self

    def fitted(self, examples: Examples) -> Tagger:
        """Fitted to the unlabelled lines and the labelled ones."""
        allowed = allowed_outputs(self.word, self.outputs, (x.senses for x in examples.labels))
        labelled = examples.vectors.reshape(len(examples), self.unlabelled.shape[1])
        known = allowed.any(axis=1)
        lines = (self.unlabelled, labelled[known], allowed[known])
        network, trust = fit_anchors(self.anchors, len(set(self.outputs)), *lines)
        about = {
            "head": "meanings",
            "described": description_digest(self.word),
            "fitted": list(self.corpora),
            "trust": round(trust, 2),
        }
        settings = general_model().settings
        return Tagger(self.word, settings, network, self.outputs, self.examples, about)
