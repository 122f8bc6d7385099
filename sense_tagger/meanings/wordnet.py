"""WordNet 3.0, through NLTK: found by `NLTK_DATA`, or fetched once."""

import warnings
from bisect import bisect_left
from functools import cache, lru_cache
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

from sense_tagger.errors import SenseTaggerError
from sense_tagger.files import cache_folder
from sense_tagger.progress import log

# The digit after the "%" of a sense key. WordNet has two kinds of adjective.
_POS_OF_DIGIT = {"1": "NOUN", "2": "VERB", "3": "ADJ", "4": "ADV", "5": "ADJ"}
_LETTERS = {"NOUN": "n", "VERB": "v", "ADJ": "a", "ADV": "r"}
PARTS_OF_SPEECH = tuple(_LETTERS)


class Entry(NamedTuple):
    """One sense of one lemma."""

    key: str
    pos: str
    offset: int
    # Its place among the lemma's senses in that part of speech, from 1.
    rank: int
    # How often people tagged it in SemCor.
    tagged: int


def _installed() -> Any:
    import nltk

    # NLTK reads only from the folders on this list.
    if (ours := str(cache_folder("nltk"))) not in nltk.data.path:
        nltk.data.path.append(ours)
    for name in ("corpora/wordnet/", "corpora/wordnet.zip/wordnet/"):
        try:
            return nltk.data.find(name)
        except LookupError:
            continue
    return None


def _download() -> None:
    """Apart at first, as NLTK would leave half a file behind if it were stopped."""
    import nltk

    log.info("Downloading WordNet (11 MB), once.")
    (corpora := cache_folder("nltk") / "corpora").mkdir(exist_ok=True)
    with TemporaryDirectory(dir=corpora.parent) as draft:
        if nltk.download("wordnet", draft, quiet=True):
            Path(draft, "corpora", "wordnet.zip").replace(corpora / "wordnet.zip")


@cache
def _root() -> Any:
    if not (root := _installed()):
        _download()
        root = _installed()
    if not root:
        raise SenseTaggerError(
            "WordNet could not be downloaded. Check your network, or set NLTK_DATA to a folder "
            "that has corpora/wordnet.zip. Senses that you give with --meaning need no WordNet."
        )
    return root


@cache
def reader() -> Any:
    from nltk.corpus.reader.wordnet import WordNetCorpusReader

    class English(WordNetCorpusReader):
        def map_wn(self, version: str = "wordnet") -> None:
            """Mapping senses to other languages' wordnets takes seconds, and we use none."""

    with warnings.catch_warnings(action="ignore"):
        return English(_root(), None)


@cache
def _sense_index() -> list[str]:
    """Sorted rows. Listing a lemma's senses through NLTK would parse each synset, which is slow."""
    with _root().join("index.sense").open() as file:
        return sorted(file.read().decode().splitlines())


def _entry(row: str) -> Entry:
    key, offset, rank, tagged = row.split()
    return Entry(key, pos_of(key), int(offset), int(rank), int(tagged))


def pos_of(key: str) -> str:
    return _POS_OF_DIGIT[key.partition("%")[2][0]]


def lemma_of(key: str) -> str:
    return key.partition("%")[0].replace("_", " ")


def all_entries() -> list[Entry]:
    return [_entry(row) for row in _sense_index()]


@lru_cache(maxsize=100_000)
def entries(lemma: str, pos: str | None = None) -> tuple[Entry, ...]:
    """A lemma's senses, in WordNet's order. A multiword lemma may have spaces or underscores."""
    rows, name = _sense_index(), "_".join(lemma.lower().split())
    found = map(_entry, rows[bisect_left(rows, f"{name}%") : bisect_left(rows, f"{name}&")])
    return tuple(sorted((e for e in found if pos in (None, e.pos)), key=lambda e: (e.pos, e.rank)))


def synset_of(key: str) -> Any:
    """NLTK's `Synset`."""
    entry = next(each for each in entries(lemma_of(key)) if each.key == key)
    return reader().synset_from_pos_and_offset(_LETTERS[entry.pos], entry.offset)


def synonyms(key: str) -> list[str]:
    names = (name.replace("_", " ") for name in synset_of(key).lemma_names())
    return [name for name in names if name.lower() != lemma_of(key)]


def broader_terms(key: str) -> list[str]:
    """The names of its hypernyms; for an adjective, of those that it is like."""
    synset = synset_of(key)
    like = synset.similar_tos() if synset.pos() == "s" else []
    above = sorted([*synset.hypernyms(), *synset.instance_hypernyms(), *like])
    names = (name.replace("_", " ") for each in above for name in each.lemma_names())
    return [name for name in names if name.lower() != lemma_of(key)]


def definition(key: str) -> str:
    return synset_of(key).definition().strip("; ")
