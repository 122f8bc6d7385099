"""What the general model learns from: SemCor, and WordNet's definitions and example sentences."""

import gzip
import json
import random
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

from lemminflect import getAllInflections

from sense_tagger.lines import digest
from sense_tagger.meanings import wordnet
from sense_tagger.model.windows import Passage, passage_of

# The words whose figures are published. The model sees none of their uses or definitions.
REPORTED = frozenset({"line", "hard", "serve", "interest", "see", "aware", "tank", "plant"})
POS = {"n": "NOUN", "v": "VERB", "a": "ADJ", "r": "ADV"}


class Target(NamedTuple):
    start: int
    end: int
    lemma: str
    pos: str
    senses: tuple[str, ...]


class Sentence(NamedTuple):
    doc: str
    text: str
    targets: tuple[Target, ...]

    @property
    def passage(self) -> Passage:
        return passage_of(self.text, [target.start for target in self.targets])


def read_sentences(file: Path) -> list[Sentence]:
    with gzip.open(file, "rt", encoding="utf-8") as rows:
        return [
            Sentence(row["doc"], row["text"], tuple(sorted(map(_target, row["targets"]))))
            for row in map(json.loads, rows)
            if row["targets"]
        ]


def _target(fields: dict) -> Target:
    lemma = wordnet.lemma_of(fields["senses"][0])
    return Target(
        fields["start"], fields["end"], lemma, POS[fields["pos"]], tuple(fields["senses"])
    )


def semcor(data: Path) -> list[Sentence]:
    return read_sentences(data / "wordnet" / "semcor.jsonl.gz")


def development_lemmas(sentences: Sequence[Sentence]) -> frozenset[str]:
    """An eighth of those with two well-attested senses, kept out of training to choose settings."""
    counts = Counter(t.senses[0] for sentence in sentences for t in sentence.targets)
    attested = Counter(wordnet.lemma_of(key) for key, count in counts.items() if count >= 12)
    lemmas = (lemma for lemma, senses in attested.items() if senses >= 2)
    chosen = {lemma for lemma in lemmas if digest(lemma, 1) < "6"}
    return frozenset(chosen - REPORTED - {"be", "have"})


@cache
def ambiguous_keys() -> list[str]:
    """The senses of lemmas that have several in one part of speech."""
    senses = defaultdict(list)
    for entry in wordnet.all_entries():
        senses[wordnet.lemma_of(entry.key), entry.pos].append(entry.key)
    return [key for keys in senses.values() if len(keys) > 1 for key in keys]


def wordnet_examples() -> Iterator[Sentence]:
    """A synset's example, for each of its ambiguous lemmas that stands in it."""
    for key in ambiguous_keys():
        lemma, pos = wordnet.lemma_of(key), wordnet.pos_of(key)
        if not (examples := wordnet.synset_of(key).examples()):
            continue
        first, space, rest = lemma.partition(" ")
        inflected = (form for forms in getAllInflections(first).values() for form in forms)
        forms = "|".join(re.escape(form + space + rest) for form in {first, *inflected})
        for text in examples:
            if hit := re.search(
                rf"\b(?:{forms}|{re.escape(lemma)}(?:s|es|d|ed|ing))\b", text, re.I
            ):
                yield Sentence("wordnet", text, (Target(*hit.span(), lemma, pos, (key,)),))


def as_users_write(key: str, chance: random.Random) -> str:
    """A meaning in few words: near-synonyms, the start of the definition, or both."""
    names = [*wordnet.synonyms(key)[:3], *wordnet.broader_terms(key)[:2]]
    names = chance.sample(names, min(len(names), chance.choice((1, 2, 2, 3))))
    clauses = re.sub(r"\(.*?\)", "", wordnet.definition(key)).split(";")
    opening = " ".join(chance.choice(clauses).split()[:9]) or wordnet.definition(key)
    return ", ".join(chance.choice((names or [opening], [opening], [*names[:1], opening])))


def roughened(sentence: Sentence, chance: random.Random) -> Iterator[Sentence]:
    """As concordances and transcripts have it: at times short, in lower case or unpunctuated."""
    text, draw = sentence.text, chance.random()
    if draw < 0.4 and text.isascii():
        text = text.lower()
    if draw < 0.2:
        text = re.sub(r"[^\w\s'-]", " ", text)
    words = chance.choice((7, 12, 18)) if chance.random() < 0.2 else 60
    cuts = [word.start() for word in re.finditer(r"\S+", text)][words:-3:words]
    for start, end in zip((0, *cuts), (*cuts, len(text)), strict=True):
        inside = (t for t in sentence.targets if start <= t.start < end)
        if targets := tuple(t._replace(start=t.start - start, end=t.end - start) for t in inside):
            yield Sentence(sentence.doc, text[start:end], targets)
