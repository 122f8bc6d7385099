import csv
import json
import subprocess
import sys
from contextlib import closing

import pytest
from hypothesis import given
from hypothesis import strategies as st

import sense_tagger
from sense_tagger import SenseTaggerError
from sense_tagger.words import Sense, Word, built_in_words
from sense_tagger.workspace.corpora import resolve_corpus
from sense_tagger.workspace.dataset import Dataset
from sense_tagger.workspace.inflections import propose_forms
from sense_tagger.workspace.labels import read_labelling
from sense_tagger.workspace.store import Workspace
from sense_tagger.workspace.word_edits import merge_senses, rename_sense

EXAMPLES = {
    "money": "She paid her wages into the bank.",
    "river": "We sat fishing on the muddy bank of the river.",
}


def run(*arguments):
    command = [sys.executable, "-m", "sense_tagger", *arguments]
    return subprocess.run(command, capture_output=True, encoding="utf-8")


def labelled_senses(corpus, word):
    with closing(Workspace()) as space:
        labelling = read_labelling(
            Dataset(space, resolve_corpus(space, corpus), space.words(word)[0])
        )
    return sorted(sense for label in labelling.in_force.values() for sense in label.senses)


@pytest.mark.parametrize(
    ("name", "some"),
    [
        ("feel", {"feels", "felt", "feeling"}),
        ("know", {"knew", "known"}),
        ("look at", {"looked at", "looks at", "looking at"}),
        ("point of view", {"points of view"}),
        ("river bank", {"river banks"}),
    ],
)
def test_inflections_are_proposed(name, some):
    forms = propose_forms(name)
    assert forms[0] == name and some <= set(forms)


@pytest.mark.parametrize("name", ["aware of", "Schloss"])
def test_no_form_is_invented(name):
    assert propose_forms(name) == [name.lower()]


def test_one_example_a_sense_is_enough_for_spacy_and_tag(tmp_path):
    sense_tagger.add_word("bank", examples=EXAMPLES)
    texts = ["He took a loan from the bank.", "Reeds grew along the banks of the stream."]
    nlp = sense_tagger.load(workspace="workspace")
    in_spacy = [token._.sense for doc in nlp.pipe(texts) for token in doc if token._.sense]
    assert in_spacy == ["money", "river"]
    (tmp_path / "text.txt").write_text("\n\n".join(texts))
    sense_tagger.tag("text.txt", "tagged.csv")
    with (tmp_path / "tagged.csv").open(encoding="utf-8-sig", newline="") as file:
        assert [row["sense"] for row in csv.DictReader(file)] == in_spacy


def test_a_later_sense_is_learned_and_a_repeat_changes_nothing():
    first = sense_tagger.add_word("bank", examples=EXAMPLES)
    assert sense_tagger.add_word("Bank", examples=EXAMPLES) == first
    tilt = "The plane banked steeply to the left."
    assert sense_tagger.add_word("bank", examples={"tilt": tilt}).model != first.model
    assert sense_tagger.load(workspace="workspace")(tilt)[2]._.sense == "tilt"


def test_renames_and_merges_lose_no_label(tmp_path):
    rows = ["text,sense", "The bank lent it.,a", "A bank of fog.,b", "The river bank fell.,c"]
    (tmp_path / "labels.csv").write_text("\n".join(rows))
    sense_tagger.import_labels("mine", "labels.csv", "bank")
    for _ in range(2):
        word = sense_tagger.add_word("bank", rename={"a": "money"}, merge={"slope": ["b", "c"]})
    assert [(sense.name, sense.group) for sense in word.senses] == [("money",) * 2, ("slope",) * 2]
    assert labelled_senses("mine", "bank") == ["money", "slope", "slope"]
    sense_tagger.add_word("bank", rename={"money": "a"})
    assert labelled_senses("mine", "bank") == ["a", "slope", "slope"]


def test_the_bundled_head_answers_in_the_new_names():
    word = sense_tagger.add_word(
        "see", rename={"eyes": "vision"}, merge={"grasp": ["understand", "find-out"]}
    )
    assert word.model == "bundled" and word.file
    nlp = sense_tagger.load(workspace="workspace")
    assert nlp("I saw a red bird on the fence.")[1]._.sense == "vision"
    assert nlp("I see what you mean.")[1]._.sense == "grasp"
    assert "eyes" in built_in_words()["see"].sense_names


@given(
    st.lists(st.tuples(st.sets(st.sampled_from("abcd"), min_size=1), st.sampled_from("abcdxyz")))
)
def test_every_name_that_a_sense_ever_had_still_resolves(merges):
    word = Word("w", ("w",), tuple(Sense(name, name) for name in "abcd"))
    ever = set("abcd")
    for names, new in merges:
        word = merge_senses(word, sorted(names), new)
        ever.add(new)
        assert word.resolve(names) == {new}
        assert word.resolve(ever) == set(word.sense_names)


def test_a_rename_never_merges_by_accident():
    with pytest.raises(SenseTaggerError, match="--merge"):
        rename_sense(built_in_words()["aware"], "sensing", "knowing")


def test_a_merge_across_groups_needs_the_group():
    merge = {"all": ["sensing", "knowing"]}
    with pytest.raises(SenseTaggerError, match="--sense all=GROUP"):
        sense_tagger.add_word("aware", merge=merge)
    word = sense_tagger.add_word("aware", merge=merge, senses={"all": "perceptual"})
    assert {sense.group for sense in word.senses} == {"perceptual"}


@pytest.mark.parametrize(
    ("name", "changes", "cause"),
    [
        ("../up", {}, "cannot name a word"),
        ("bank", {"examples": {"money": "An embankment."}}, "has no form"),
        ("bank", {"senses": ["unsure"]}, "cannot name a sense"),
        ("bank", {"senses": {"money": "Unsure"}}, "another group"),
        ("bank", {"contested": "mony"}, "no sense 'mony'"),
        ("bank", {"forms": "banks", "drop_forms": ["bank", "banks"]}, "empty form"),
        ("bank", {"encoder": "."}, "config.json"),
    ],
)
def test_a_mistake_writes_nothing(name, changes, cause):
    with pytest.raises(SenseTaggerError, match=cause):
        sense_tagger.add_word(name, **changes)
    assert all(word.file is None for word in sense_tagger.list_words())


def test_another_encoder_gets_no_english_forms(tmp_path):
    (folder := tmp_path / "model").mkdir()
    for file in ("config.json", "tokenizer.json", "model.safetensors"):
        (folder / file).touch()
    word = sense_tagger.add_word("Bank", encoder="model")
    assert (word.forms, word.encoder) == (("Bank",), str(folder.resolve()))


def test_the_command_line_makes_and_lists_a_phrase():
    senses = ("--sense", "gaze=perceptual", "--sense", "consider", "--contested", "consider")
    made = run("word", "add", "look at", *senses, "--meaning", "gaze=a = b, or so")
    assert "looked at" in made.stdout
    (word,) = json.loads(run("word", "list", "look at", "--json").stdout)
    assert [(s["group"], s["meaning"], s["contested"]) for s in word["senses"]] == [
        ("perceptual", "a = b, or so", False),
        ("consider", "", True),
    ]
    refused = run("word", "add", "look at", "--example", "Look at it.")
    assert refused.returncode == 1 and "SENSE=TEXT" in refused.stderr


def test_a_word_is_saved_to_the_file_that_it_was_read_from(tmp_path):
    sense_tagger.add_word("bank", senses="shore")
    folder = tmp_path / "workspace" / "words"
    own = (folder / "bank.toml").rename(folder / "river.toml")
    assert sense_tagger.add_word("bank", senses="money").file == str(own)
    with pytest.raises(SenseTaggerError, match="holds another word"):
        sense_tagger.add_word("river")
    assert [sense.name for sense in sense_tagger.list_words("bank")[0].senses] == ["shore", "money"]


@pytest.mark.parametrize("form", ["fe(el|lt)", "feel*", "feels?", r"feel\w+", "[fF]eel"])
def test_a_form_that_is_a_pattern_is_refused(form):
    with pytest.raises(SenseTaggerError, match="regular expression"):
        sense_tagger.add_word("feel", forms=form)


def test_parts_of_speech_are_kept_as_typed_and_can_be_lifted(parser):
    sense_tagger.add_word("feel", pos=["verb, Adjective"])
    assert sense_tagger.list_words("feel")[0].pos == ("VERB", "ADJ")
    with pytest.raises(SenseTaggerError, match="not a part of speech"):
        sense_tagger.add_word("feel", pos="VB")
    assert sense_tagger.add_word("feel", pos="any").pos == ()
