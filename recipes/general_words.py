"""Words with labelled lines, on which the general model's settings are chosen or measured."""

import json
import tomllib
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from bundled_data import bnc_labels, read_tsv
from coverage_loop import Row
from general_data import semcor

from sense_tagger.corpus.concordance import find_hits, find_lines
from sense_tagger.lines import Document, Label
from sense_tagger.words import OTHER_WORD, Sense, Word, built_in_words, read_word
from sense_tagger.workspace.word_edits import new_word

HERE = Path(__file__).parent
# The data's names for the senses, in the order of the word's file.
SENSEVAL = {
    "line": ("cord", "division", "formation", "phone", "product", "text"),
    "hard": ("HARD1", "HARD2", "HARD3"),
    "serve": ("SERVE10", "SERVE12", "SERVE2", "SERVE6"),
    "interest": tuple(f"interest_{number}" for number in range(1, 7)),
}


class Labelled(NamedTuple):
    word: Word
    labels: list[Label]


def word_file(name: str) -> Path:
    return HERE / "measured_words" / f"{name}.toml"


def measured_word(name: str) -> Word:
    return read_word(word_file(name))


def _labelled(word: Word, rows: Iterable[Row]) -> Labelled:
    documents = (
        (Document(str(number), text, cells={"word": word.name}, targets=((start, end),)), sense)
        for number, (text, start, end, sense) in enumerate(rows)
    )
    lines = ((x, sense) for document, sense in documents for x in find_lines(document, word))
    return Labelled(word, [Label(line, frozenset([sense]), "") for line, sense in lines])


def senseval_rows(data: Path, name: str) -> list[Row]:
    ours = dict(zip(SENSEVAL[name], measured_word(name).sense_names, strict=True))
    rows = read_tsv(data / "senses" / f"{name}.tsv")
    return [(row["text"], int(row["start"]), int(row["end"]), ours[row["sense"]]) for row in rows]


def senseval(data: Path, name: str) -> Labelled:
    return _labelled(measured_word(name), senseval_rows(data, name))


def yarowsky(data: Path, word: Word) -> Labelled:
    def rows() -> Iterator[Row]:
        for file in sorted((data / "yarowsky").glob(f"{word.name}-*.tsv")):
            for row in file.read_text(encoding="utf-8").splitlines():
                _, sense, marked = row.split("\t")
                words = (x for x in marked.split() if x.lower() not in ("<s>", "</s>"))
                left, _, right = " ".join(words).partition(".X-")
                target, space, right = right.partition(" ")
                text, end = left + target + space + right, len(left + target)
                yield text, len(left), end, word.sense_names[int(sense) - 1]

    return _labelled(word, rows())


def bnc(data: Path, name: str) -> Labelled:
    """With the built-in word's meanings, and one example a sense. The lines have no other word."""
    word = built_in_words()[name]
    senses = (replace(s, examples=s.examples[:1]) for s in word.senses if s.name != OTHER_WORD)
    return Labelled(replace(word, senses=tuple(senses)), list(bnc_labels(data, word)))


def each_sense_a_group(labelled: Labelled) -> Labelled:
    senses = tuple(replace(sense, group=sense.name) for sense in labelled.word.senses)
    labels = [replace(label, group=None) for label in labelled.labels]
    return Labelled(replace(labelled.word, senses=senses), labels)


def motion_verbs(data: Path) -> Labelled:
    codes = {"yes": "metaphor", "no": "other"}
    rows = (
        (" ".join(parts), len(parts[0]) + 1, len(parts[0] + parts[1]) + 1, codes[code])
        for row in read_tsv(data / "studies" / "motion-verbs.csv", quoted=True)
        if (code := row["METAPHOR.MUSIC"]) in codes
        for parts in [[row[column].strip() for column in ("PRE", "KWIC", "POST")]]
    )
    return _labelled(measured_word("motion"), rows)


def modal_verbs(data: Path) -> Labelled:
    """The uses on which most coders agree, by Palmer's scheme, where a line has the verb once."""
    word = measured_word("modal")

    def rows() -> Iterator[Row]:
        text = (data / "studies" / "modal-verbs.jsonl").read_text(encoding="utf-8")
        for row in map(json.loads, text.splitlines()):
            hits = list(find_hits(row["utt"], replace(word, forms=(row["mv"].lower(),))))
            ((sense, votes),) = Counter(row["annotations"]["palmer"]).most_common(1)
            if len(hits) == 1 and votes > 1 and sense in word.sense_names:
                yield row["utt"], *hits[0], sense

    return _labelled(word, rows())


def person_or_place(data: Path) -> Labelled:
    meanings = {"person": "the name of a person", "place": "the name of a town or country"}
    senses = tuple(Sense(name, name, meaning) for name, meaning in meanings.items())
    return yarowsky(data, Word("perplace", (), senses, marked=True))


def development_words(data: Path) -> Iterator[Labelled]:
    sentences = semcor(data)
    table: Mapping = tomllib.loads((HERE / "development_words.toml").read_text(encoding="utf-8"))
    for name, described in table.items():
        senses = (Sense(n, n, meaning, examples=(x,)) for n, (meaning, x, _) in described.items())
        sense_of = {f"{name}%{k}": n for n, (*_, keys) in described.items() for k in keys.split()}
        rows = (
            (sentence.text, target.start, target.end, sense_of[target.senses[0]])
            for sentence in sentences
            for target in sentence.targets
            if target.senses[0] in sense_of
        )
        yield _labelled(replace(new_word(name), senses=tuple(senses)), rows)
