"""A word that starts from its senses' meanings, and is fitted to a corpus."""

from pathlib import Path

import numpy as np
import pytest
from bank_helpers import MEANINGS, bank_corpus, bring, right_share, tagged, true_sense
from hypothesis import given, settings
from hypothesis import strategies as st
from study_helpers import read_rows

import sense_tagger
from sense_tagger import SenseTaggerError
from sense_tagger.meanings import wordnet
from sense_tagger.meanings.fitting import fit_anchors
from sense_tagger.meanings.general import general_model, unit
from sense_tagger.model.tagger import Tagger
from sense_tagger.words import read_word

VERB_FILES = sorted((Path(__file__).parents[1] / "recipes" / "perception_verbs").glob("*.toml"))


@pytest.fixture(autouse=True)
def no_wordnet(monkeypatch):
    monkeypatch.setattr(wordnet, "_root", lambda: pytest.fail("her own meanings need no WordNet"))


def model_in_use():
    (word,) = sense_tagger.list_words("bank")
    return Tagger.load(Path("workspace/models", word.model, "bank"))


def test_meanings_alone_give_a_model_for_spacy_and_tag():
    sense_tagger.add_word("bank", meanings=MEANINGS)
    nlp = sense_tagger.load(workspace="workspace")
    assert nlp("The bank refused the mortgage.")._.sense == "money"
    assert nlp("otters live on the banks of this creek")._.sense == "river"
    assert right_share(bank_corpus()) >= 0.9


def test_train_fits_the_meanings_to_lines_that_have_no_label():
    sense_tagger.add_word("bank", meanings=MEANINGS)
    trained = sense_tagger.train(bank_corpus(), "bank")
    assert (trained.in_use, trained.labels) == (True, {"bank": 0})
    assert model_in_use().about["fitted"] == ["banks"] and right_share("banks") >= 0.95
    with pytest.raises(SenseTaggerError, match="no training labels"):
        sense_tagger.train("banks", "bank", from_nothing=True)


def test_a_sense_that_the_corpus_lacks_is_given_no_line_but_is_still_known():
    sense_tagger.add_word("bank", meanings=MEANINGS)
    sense_tagger.train(bank_corpus(senses=["money"]), "bank")
    assert {row["sense"] for row in tagged("banks")} == {"money"}
    nlp = sense_tagger.load(workspace="workspace")
    assert nlp("Reeds grew on the steep bank of the river.")._.sense == "river"


def test_the_first_round_is_fitted_once_and_one_wrong_label_does_no_harm():
    sense_tagger.add_word("bank", meanings=MEANINGS)
    options = {"output": "round.csv", "n": 10, "blind": 5}
    sense_tagger.pre_annotate(bank_corpus(), "bank", **options)
    first, before = model_in_use(), right_share("banks")
    sense_tagger.pre_annotate("banks", "bank", **options)
    assert first.about["fitted"] == ["banks"] and model_in_use().name == first.name
    rows = read_rows("round.csv")
    truth = {row["id"]: true_sense(row) for row in tagged("banks")}
    answers = {row["id"]: truth[row["id"]] for row in rows}
    slipped = next(row["id"] for row in rows if row["pre_label"])
    (answers[slipped],) = set(MEANINGS) - {answers[slipped]}
    bring("banks", answers)
    (lesson,) = sense_tagger.teach("banks", "bank").words
    assert lesson.retrained and len(model_in_use().trained_on) == 10
    assert right_share("banks") >= before - 1 / 72


def test_enough_labels_overrule_the_meanings():
    sense_tagger.add_word("bank", meanings=MEANINGS)
    other = dict(zip(MEANINGS, reversed(MEANINGS), strict=True))
    bring("banks", {row["id"]: other[true_sense(row)] for row in tagged(bank_corpus())[::2]})
    sense_tagger.train("banks", "bank")
    assert right_share("banks") <= 0.1
    assert sense_tagger.evaluate("banks", "bank", from_bundled=True).accuracy >= 0.8


def test_a_new_meaning_reaches_a_model_that_has_labels_and_a_rename_does_not_refit():
    sense_tagger.add_word("bank", meanings=MEANINGS)
    bring("banks", {row["id"]: true_sense(row) for row in tagged(bank_corpus())[::9]})
    name = sense_tagger.train("banks", "bank").model
    assert sense_tagger.add_word("bank", rename={"river": "shore"}).model == name
    sense_tagger.add_word("bank", meanings={"tilt": "of an aircraft: lean over in a turn"})
    assert len(model_in_use().trained_on) == 8 and model_in_use().about["fitted"] == ["banks"]
    nlp = sense_tagger.load(workspace="workspace")
    assert nlp("The pilot banked the jet sharply to the left.")._.sense == "tilt"


def test_a_sense_is_removed_only_while_no_label_has_it():
    sense_tagger.add_word("bank", meanings=MEANINGS | {"tilt": "lean over in a turn"})
    row = tagged(bank_corpus())[0]
    bring("banks", {row["id"]: "money"})
    for senses in (["money"], ["tilt", "money"], []):
        with pytest.raises(SenseTaggerError, match="stays, since"):
            sense_tagger.remove_word("bank", senses=senses)
    for _ in range(2):
        sense_tagger.remove_word("bank", senses="tilt")
    assert [sense.name for sense in sense_tagger.list_words("bank")[0].senses] == list(MEANINGS)
    assert sense_tagger.load(workspace="workspace")("The jet banked left.")._.sense in MEANINGS


def test_the_last_sense_is_not_removed():
    sense_tagger.add_word("bank", meanings=MEANINGS)
    with pytest.raises(SenseTaggerError, match="it is the last"):
        sense_tagger.remove_word("bank", senses=list(MEANINGS))
    assert len(sense_tagger.list_words("bank")[0].senses) == 2


def test_an_answer_with_a_sense_that_was_removed_meanwhile_is_not_lost():
    sense_tagger.add_word("bank", meanings=MEANINGS | {"tilt": "lean over in a turn"})
    sense_tagger.pre_annotate(bank_corpus(), "bank", output="round.csv", n=2, blind=2)
    sense_tagger.remove_word("bank", senses="tilt")
    assert bring("banks", {read_rows("round.csv")[0]["id"]: "tilt"}).added == 1
    assert "tilt" in [sense.name for sense in sense_tagger.list_words("bank")[0].senses]


def test_a_word_is_removed_once_its_round_is_withdrawn_and_its_name_is_free_again():
    sense_tagger.add_word("bank", meanings=MEANINGS)
    sense_tagger.pre_annotate(bank_corpus(), "bank", output="round.csv", n=2, blind=2)
    with pytest.raises(SenseTaggerError, match="withdraw"):
        sense_tagger.remove_word("bank")
    sense_tagger.withdraw("banks", "bank")
    assert read_word(Path(sense_tagger.remove_word("bank").file)).sense_names == tuple(MEANINGS)
    assert [word.name for word in sense_tagger.list_words()] == ["aware", "see"]
    sense_tagger.add_word("bank", meanings={"lender": "a lender", "slope": "a slope by water"})
    sense_tagger.pre_annotate("banks", "bank", output="again.csv", n=4, blind=2)
    assert {row["pre_label"] for row in read_rows("again.csv")} <= {"lender", "slope", ""}
    with pytest.raises(SenseTaggerError, match="built in"):
        sense_tagger.remove_word("see")


@pytest.mark.parametrize("file", VERB_FILES, ids=lambda file: file.stem)
def test_a_perception_verb_is_grouped_as_see_is(file):
    word = read_word(file)
    assert word.name == file.stem and {"perceptual", "non-perceptual"} <= word.groups.keys()


def test_a_word_file_is_taken_in_with_one_command():
    file = next(file for file in VERB_FILES if file.stem == "hear")
    assert sense_tagger.add_word(str(file)) == sense_tagger.add_word(str(file))
    nlp = sense_tagger.load(workspace="workspace")
    assert nlp("We heard the bells ringing across the valley.")._.perceptual is True
    assert nlp("The judge will hear the case on Monday.")._.perceptual is False


@settings(max_examples=15)
@given(st.integers(0, 12), st.integers(0, 5), st.integers(2, 6), st.booleans())
def test_fitting_gives_probabilities_however_few_and_alike_the_lines(lines, labels, senses, alike):
    random, tower = np.random.default_rng(lines), general_model().use_network
    noise = random.standard_normal((lines + labels + 1, tower.width), np.float32) * (not alike)
    vectors = tower.mean + tower.spread * noise
    anchors = unit(random.standard_normal((senses, len(tower.layers[-1][1])), np.float32))
    allowed = np.eye(senses, dtype=bool)[random.integers(senses, size=labels)]
    network, _ = fit_anchors(anchors, senses, vectors[:lines], vectors[lines:-1], allowed)
    assert np.allclose(network.predict_proba(vectors).sum(axis=1), 1, atol=1e-4)
