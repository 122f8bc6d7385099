"""Senses from WordNet: proposed for a word, as names for clusters, and for every word of a text."""

import hashlib
import os
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest
import spacy
from bank_helpers import bank_corpus, tagged, true_sense
from spacy.tokens import Doc, DocBin
from study_helpers import read_rows
from typer.testing import CliRunner

import sense_tagger
from sense_tagger import SenseTaggerError
from sense_tagger.cli.app import app
from sense_tagger.words import DATA

pytestmark = pytest.mark.usefixtures("shared_data")
KEYS = {"money": "bank%1:14:00::", "river": "bank%1:17:01::"}


def test_a_new_word_goes_to_a_round_in_one_command():
    arguments = ["pre-annotate", bank_corpus(), "--word", "bank", "-o", "round.csv", "-n", "5"]
    printed = CliRunner().invoke(app, arguments, catch_exceptions=False).stdout
    (word,) = sense_tagger.list_words("bank")
    assert 2 <= len(word.senses) <= 8
    assert all(sense.meaning in printed and len(sense.name) <= 18 for sense in word.senses)
    named = {
        s: next(x.name for x in word.senses[:2] if key in x.wordnet) for s, key in KEYS.items()
    }
    assert len(set(named.values())) == 2
    rows = tagged("banks")
    assert sum(row["sense"] == named[true_sense(row)] for row in rows) >= 0.85 * len(rows)
    assert sum(bool(row["pre_label"]) for row in read_rows("round.csv")) == 5
    assert "WordNet" not in CliRunner().invoke(app, arguments, catch_exceptions=False).stdout


@pytest.mark.parametrize("sense", KEYS)
def test_the_corpus_decides_which_sense_leads(sense):
    word = sense_tagger.add_word("bank", wordnet=True, corpus=bank_corpus(senses=[sense]))
    assert KEYS[sense] in word.senses[0].wordnet and word.proposed[0].share > 0.5
    assert sense_tagger.add_word("bank", wordnet=True).senses == word.senses


@pytest.mark.parametrize("name", ["take", "perceive", "give up"])
def test_with_no_corpus_a_word_gets_at_most_eight_senses_that_cover_the_dictionary(name):
    from sense_tagger.meanings import wordnet

    word = sense_tagger.add_word(name, wordnet=True)
    assert 2 <= len(word.senses) <= 8 and word.model
    keys = sorted(key for sense in word.senses for key in sense.wordnet)
    assert keys == sorted(entry.key for entry in wordnet.entries(name))


@pytest.mark.parametrize(("name", "cause"), [("bnak", "bnak"), ("the", "no sense of 'the'")])
def test_a_word_that_gets_no_senses_is_not_kept(name, cause):
    with pytest.raises(SenseTaggerError, match=cause):
        sense_tagger.pre_annotate(bank_corpus(), name, output="round.csv")
    assert [word.name for word in sense_tagger.list_words()] == ["aware", "see"]


def test_clusters_are_named_and_one_that_no_sense_fits_is_marked():
    sky = ("A dark cloud hid the sun", "Rain fell from a low cloud", "A white cloud drifted by")
    online = ("We keep our files in the cloud", "Our servers run in the cloud")
    times = ("today", "on Monday", "last week", "again", "in May", "this morning")
    texts = (f"{text} {time}." for text in (*sky, *online) for time in times)
    Path("clouds.txt").write_text("\n\n".join(texts), encoding="utf-8")
    weather, computing = sense_tagger.discover("clouds.txt", "cloud", k=2).clusters
    assert (weather.size, weather.nearest.key) == (18, "cloud%1:17:00::")
    assert weather.nearest.fits and not computing.nearest.fits


@pytest.fixture(scope="module")
def nlp():
    if not spacy.util.is_package("en_core_web_sm"):
        pytest.skip("install en_core_web_sm")
    nlp = spacy.load("en_core_web_sm")
    nlp.add_pipe("sense_tagger_wordnet")
    return nlp


def test_each_content_word_gets_a_sense_that_survives_saving(nlp):
    text = "The bank quickly approved my large loan. We sat on the bank of the river."
    (doc,) = DocBin(docs=[nlp(text)]).get_docs(nlp.vocab)
    senses = [(token.text, token._.sense_key) for token in doc if token._.sense_key]
    assert " ".join(word for word, _ in senses) == "bank quickly approved large loan sat bank river"
    assert [key for word, key in senses if word == "bank"] == list(KEYS.values())
    assert doc[1]._.synset.definition() == doc[1]._.definition and "deposits" in doc[1]._.definition
    assert 0.5 < doc[1]._.sense_key_probability < 1 and doc[-2]._.sense_key_probability == 1
    assert doc[0]._.synset is None and not nlp("").spans["wordnet"]


def test_a_text_has_the_same_senses_alone_and_in_a_batch(nlp):
    texts = (DATA / "calibration.txt").read_text(encoding="utf-8").split(". ")[:8]
    texts.append("the banks " * 350)
    alone, together = (
        [[(span.start, span.label_) for span in doc.spans["wordnet"]] for doc in docs]
        for docs in (map(nlp, texts), nlp.pipe(texts))
    )
    assert alone == together and all(alone)


def test_a_multiword_lemma_is_looked_up_whole_and_lemmas_are_required():
    nlp = spacy.blank("en")
    nlp.add_pipe("sense_tagger_wordnet")
    words, lemmas = ["He", "gave up", "ice cream"], ["he", "give up", "ice_cream"]
    doc = nlp(Doc(nlp.vocab, words, lemmas=lemmas, pos=["PRON", "VERB", "NOUN"]))
    assert [token._.sense_key.partition("%")[0] for token in doc[1:]] == ["give_up", "ice_cream"]
    with pytest.raises(SenseTaggerError, match="lemmas and parts of speech"):
        nlp("No tagger ran.")


def test_wordnet_is_fetched_once_and_a_failure_says_what_to_do(shared_data, tmp_path):
    """From an index of our own on disk, in the form of NLTK's."""
    package = shared_data / "wordnet" / "corpora" / "wordnet.zip"
    content, index = package.read_bytes(), tmp_path / "index.xml"
    sums = {"checksum": "md5", "sha256_checksum": "sha256"}
    fields = {name: hashlib.new(kind, content).hexdigest() for name, kind in sums.items()}
    fields |= {"id": "wordnet", "url": "memory:wordnet.zip", "subdir": "corpora", "unzip": "0"}
    with zipfile.ZipFile(package) as zipped:
        unzipped = sum(member.file_size for member in zipped.infolist())
    fields |= {"size": len(content), "unzipped_size": unzipped}
    row = " ".join(f'{name}="{value}"' for name, value in fields.items())
    script = f"""
import nltk.downloader
nltk.data.path.clear()
files = {{"memory:wordnet.zip": {str(package)!r}}}
nltk.downloader.urlopen = lambda url, **options: open(files.get(url, "index.xml"), "rb")
from sense_tagger.meanings import wordnet
print(wordnet.definition("bank%1:17:01::"))
"""

    def run():
        own_cache = os.environ | {"SENSE_TAGGER_CACHE": str(tmp_path / "cache")}
        command = [sys.executable, "-c", script]
        return subprocess.run(command, env=own_cache, capture_output=True, text=True)

    assert "NLTK_DATA" in run().stderr
    index.write_text(f"<nltk_data><packages><package {row}/></packages><collections/></nltk_data>")
    assert "sloping land" in run().stdout
    index.unlink()
    assert "sloping land" in run().stdout
