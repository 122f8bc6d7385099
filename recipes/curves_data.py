"""The words on which label curves are replayed, with their labels and vectors."""

from collections.abc import Sequence
from pathlib import Path

from bundled_data import BNC, SYNTHETIC, bnc_labels, book_labels, read_tsv, training_rows
from bundled_models import HEAD

from sense_tagger.corpus.concordance import find_lines
from sense_tagger.learning.examples import Examples, encode_labels
from sense_tagger.learning.methods import Method
from sense_tagger.lines import Document, Label
from sense_tagger.model.settings import EncoderSettings
from sense_tagger.model.tagger import Tagger
from sense_tagger.words import Sense, Word, built_in_words

BNC_WORDS = ("see", "aware")
SENSEVAL_WORDS = ("hard", "interest", "line", "serve")


def encoded(word: Word, labels: Sequence[Label]) -> Examples:
    """Each wording once, as a round's pool has it, on the default encoder with no adapter."""
    one_each = {label.line.wording: label for label in labels}
    return encode_labels(word, list(one_each.values()), EncoderSettings())


def bnc_examples(data: Path, name: str) -> Examples:
    word = built_in_words()[name]
    return encoded(word, list(bnc_labels(data, word)))


def senses_examples(data: Path, name: str) -> Examples:
    """A file of senses/, as a word in which every sense is its own group."""
    rows = read_tsv(data / "senses" / f"{name}.tsv")
    senses = tuple(Sense(sense, sense) for sense in sorted({row["sense"] for row in rows}))
    word, labels = Word(name, (), senses, marked=True), []
    for row in rows:
        target = (int(row["start"]), int(row["end"]))
        document = Document(row["doc"], row["text"], cells={"word": name}, targets=(target,))
        labels += [Label(x, frozenset([row["sense"]]), "") for x in find_lines(document, word)]
    return encoded(word, labels)


def book_examples(data: Path, name: str) -> Examples:
    word = built_in_words()[name]
    return encoded(word, book_labels(data, word, "philo.tsv"))


def reported_words(data: Path) -> dict[str, Examples]:
    bnc = {name: bnc_examples(data, name) for name in BNC_WORDS}
    return bnc | {name: senses_examples(data, name) for name in SENSEVAL_WORDS}


def development_words(data: Path) -> dict[str, Examples]:
    return {"books": book_examples(data, "see"), "SemCor": senses_examples(data, "semcor_see")}


def head_without_philosophy(data: Path, word: Word) -> Tagger:
    """Trained as the bundled heads are, on the BNC and on synthetic lines of everyday kinds."""
    everyday = ("-general", "-written", "-spoken")
    labels = [
        label
        for kind, label in training_rows(data, word)
        if kind == BNC or (kind == SYNTHETIC and any(name in label.line.doc for name in everyday))
    ]
    return Method(EncoderSettings(), options=HEAD).fit(encoded(word, labels))


def unseen_by(tagger: Tagger, data: Path) -> Examples:
    """The lines of the test-only books, on this head's own encoder."""
    labels = book_labels(data, tagger.word, "philo-test-books.tsv")
    one_each = {x.line.wording: x for x in labels if not tagger.has_learned(x.line)}
    return encode_labels(tagger.word, list(one_each.values()), tagger.settings)
