"""The grammar of lines, and what a word's parts of speech do to its model's answers."""

import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import compress

import numpy as np

from sense_tagger.errors import SenseTaggerError
from sense_tagger.grammar.fields import Sentence, read_fields
from sense_tagger.grammar.pipelines import find_pipeline
from sense_tagger.lines import GRAMMAR_FIELDS, Label, Line
from sense_tagger.model.encoder import chunks
from sense_tagger.model.windows import sentence_window
from sense_tagger.progress import progress_bar
from sense_tagger.words import OTHER_WORD, Word

# A line's context has about 70 words a side, so this takes all of the sentence that it has.
_WORDS_A_SIDE = 200
_PARSED_AT_ONCE = 256
_NOTE_MARK = re.compile(r"\[\d+\]")
# How far the pipeline is trusted when it rules a line out.
RULED_OUT = 0.95


def _sentence(line: Line) -> Sentence:
    """Its parts join to the same text for each hit in it, so that it is parsed once."""
    line = replace(line, left=_NOTE_MARK.sub("", line.left), right=_NOTE_MARK.sub("", line.right))
    left, target, right = sentence_window(line, _WORDS_A_SIDE, _WORDS_A_SIDE)
    touches = left.endswith(tuple("([\"'")) and not line.left.endswith(" ")
    return left + " " * (bool(left) and not touches), target, right


def _parsed(word: Word, lines: Sequence[Line], cached: bool) -> Iterator[dict[str, str]]:
    pipeline, shown = find_pipeline(word), cached and len(lines) > _PARSED_AT_ONCE
    with progress_bar(f"Parsing '{word.name}'", len(lines), shown) as advance:
        for chunk in chunks(lines, _PARSED_AT_ONCE):
            yield from read_fields(pipeline, list(map(_sentence, chunk)), cached)
            advance(len(chunk))


def describe(
    word: Word, lines: Sequence[Line], needed: Collection[str] = ("pos",), cached: bool = True
) -> list[dict[str, str]]:
    """Each line's GRAMMAR_FIELDS, with at least those `needed`. `form` alone takes no parser."""
    described = [{"form": " ".join(line.target.lower().split())} for line in lines]
    if not set(needed) - {"form"}:
        return described
    for fields, parsed in zip(described, _parsed(word, lines, cached), strict=True):
        fields |= parsed
    known = {name for fields in described for name in fields}
    if described and (lacking := set(needed) - known):
        has = [name for name in GRAMMAR_FIELDS if name in known]
        raise SenseTaggerError(
            f"The pipeline {find_pipeline(word).label} gives only {' and '.join(has)}, and no "
            f"{min(lacking)}; pos takes a tagger, and the others a parser of English."
        )
    return described


def ruled_out(word: Word, lines: Iterable[Line], cached: bool = True) -> np.ndarray:
    """For each line, whether its target is tagged as a part of speech that is not under study."""
    lines = list(lines)
    if not (word.pos and lines):
        return np.zeros(len(lines), bool)
    tags = (fields.get("pos") for fields in describe(word, lines, cached=cached))
    return np.array([tag not in (None, *word.pos) for tag in tags], bool)


def not_ruled_out(word: Word, lines: Sequence[Line]) -> list[Line]:
    return list(compress(lines, ~ruled_out(word, lines)))


def overtaken(word: Word, labels: Iterable[Label]) -> dict[Label, frozenset[str]]:
    """The labels that a later change of --pos puts in doubt, and the senses that it leaves open."""
    then = {label: set(label.guideline.split("/")[1:]) for label in labels if label.senses}
    older = [label for label, tags in then.items() if tags != set(word.pos)]
    other, found = word.groups.get(OTHER_WORD, frozenset()), {}
    for label, out in zip(older, ruled_out(word, (x.line for x in older)), strict=True):
        is_wider = then[label] and not (word.pos and then[label].issuperset(word.pos))
        if out and not label.senses <= other:
            found[label] = label.senses | other
        elif is_wider and not out and label.senses <= other:
            found[label] = frozenset(word.sense_names)
    return found


def with_parts_of_speech(
    word: Word, lines: Sequence[Line], probabilities: np.ndarray, cached: bool = True
) -> np.ndarray:
    """A model's probabilities for each sense, with the lines that are ruled out as other-word."""
    other = np.array([sense.group == OTHER_WORD for sense in word.senses])
    if not (other.any() and (out := ruled_out(word, lines, cached)).any()):
        return probabilities
    mixed = (1 - RULED_OUT) * probabilities + RULED_OUT * other / other.sum()
    return np.where(out[:, None], mixed, probabilities).astype(probabilities.dtype)
