"""Measure the `sense_tagger_wordnet` component: its accuracy on ALL, and its speed."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
import spacy
from benchmark import seconds
from benchmark_peers import TorchBert
from general_data import Sentence, Target, read_sentences, semcor
from nltk import wsd
from spacy.tokens import Doc

from sense_tagger.component import WordNetTagger
from sense_tagger.meanings import wordnet

_TIMED_SENTENCES = 300


def as_doc(nlp: spacy.Language, sentence: Sentence, rough: bool) -> Doc:
    """Each target is one token, with the data's lemma and part of speech, as the task has it."""
    pattern, tokens, done = r"[\w'-]+" if rough else r"\S+", list[tuple[str, str, str, bool]](), 0

    def add_words(end: int) -> None:
        for word in re.finditer(pattern, sentence.text[done:end]):
            tokens.append((word[0], word[0], "X", is_spaced(done + word.end())))

    def is_spaced(end: int) -> bool:
        return rough or sentence.text[end : end + 1] == " "

    for start, end, lemma, pos, _ in sentence.targets:
        add_words(start)
        tokens.append((sentence.text[start:end], lemma, pos, is_spaced(done := end)))
    add_words(len(sentence.text))
    words, lemmas, parts, spaces = map(list, zip(*tokens, strict=True))
    words = [word.lower() for word in words] if rough else words
    starts: list[bool | int | None] = [place == 0 for place in range(len(words))]
    return Doc(nlp.vocab, words, spaces, lemmas=lemmas, pos=parts, sent_starts=starts)


def _ours(sentences: Sequence[Sentence], rough: bool) -> list[str]:
    nlp = spacy.blank("en")
    nlp.add_pipe("sense_tagger_wordnet")
    docs = nlp.pipe(as_doc(nlp, sentence, rough) for sentence in sentences)
    return [token._.sense_key for doc in docs for token in doc if token.pos_ != "X"]


def _lesk(sentence: Sentence, target: Target) -> str:
    keys = {wordnet.synset_of(e.key): e.key for e in wordnet.entries(target.lemma, target.pos)}
    return keys[wsd.lesk(re.findall(r"\w+", sentence.text), target.lemma, synsets=list(keys))]


def accuracy_rows(data: Path) -> Iterator[Sequence[object]]:
    """Every item gets an answer, so F1 is the share that is right."""
    sentences = read_sentences(data / "wordnet" / "raganato-all.jsonl.gz")
    items = [(sentence, target) for sentence in sentences for target in sentence.targets]
    first = [wordnet.entries(target.lemma, target.pos)[0].key for _, target in items]
    answers = {
        "ours": _ours(sentences, rough=False),
        "ours, in lower case with no punctuation": _ours(sentences, rough=True),
        "WordNet's first sense": first,
        "NLTK's Lesk": [_lesk(*item) for item in items],
    }
    counts = Counter(key for x in semcor(data) for target in x.targets for key in target.senses)
    lemmas = {wordnet.lemma_of(key) for key in counts}
    subsets = [
        [True] * len(items),
        ["semeval2007" not in sentence.doc for sentence, _ in items],
        [key not in target.senses for key, (_, target) in zip(first, items, strict=True)],
        [not any(counts[key] for key in target.senses) for _, target in items],
        [target.lemma not in lemmas for _, target in items],
    ]
    yield "F1 on", "ALL", "less SemEval-2007", "not the first sense", "new senses", "new words"
    yield "items", *map(sum, subsets)
    for name, keys in answers.items():
        right = np.array([k in target.senses for k, (_, target) in zip(keys, items, strict=True)])
        yield name, *(f"{100 * right[rows].mean():.1f}" for rows in subsets)


def speed_ratio(data: Path) -> float:
    """Of the component alone, on every content word that `en_core_web_sm` finds."""
    sentences = read_sentences(data / "wordnet" / "raganato-all.jsonl.gz")
    texts = [sentence.text for sentence in sentences[:: len(sentences) // _TIMED_SENTENCES]]
    nlp, bert, warming = spacy.load("en_core_web_sm"), TorchBert("cpu"), "The bank lent a hand."
    docs, component = list(nlp.pipe(texts)), WordNetTagger(nlp, "timed", "cpu")
    bert([warming])
    component(nlp(warming))
    return seconds(bert, texts) / seconds(lambda: list(component.pipe(docs)))
