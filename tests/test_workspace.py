"""The store: labels in force, and corpora that change."""

import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest
from hypothesis import given
from hypothesis import strategies as st

import sense_tagger
from sense_tagger import SenseTaggerError
from sense_tagger.lines import HUMAN, MODEL_LABELLED, Label, Line
from sense_tagger.workspace.dataset import datasets_of
from sense_tagger.workspace.labels import (
    add_labels,
    decisions,
    label_in_force,
    read_labelling,
)
from sense_tagger.workspace.opening import open_corpus
from sense_tagger.workspace.sample import training_labels
from sense_tagger.workspace.store import open_workspace

LINE = Line("a-b", "see", "d", 0, 3, "", "see", "")


def label(senses, who="one", origin=HUMAN, settles=False):
    return Label(LINE, frozenset(senses), who, origin, settles=settles)


@pytest.mark.parametrize(
    ("history", "expected"),
    [
        ([label("a"), label("b")], "b"),
        ([label("a"), label("b", origin=MODEL_LABELLED)], "a"),
        ([label("ab"), label("bc", "two")], "b"),
        ([label("a"), label("", "two")], "a"),
        ([label("a"), label("")], ""),
        ([label("a"), label("b", "two")], None),
        ([label("a"), label("b", "two"), label("c", "three", settles=True)], "c"),
    ],
)
def test_the_label_in_force(history, expected):
    found = label_in_force(history)
    assert (found and "".join(found.senses)) == expected


@given(
    st.lists(st.builds(label, st.sets(st.sampled_from("abc")), st.sampled_from("xy")), min_size=1)
)
def test_a_models_label_never_changes_what_people_decided(history):
    assert label_in_force([*history, label("z", "x", MODEL_LABELLED)]) == label_in_force(history)


def test_editing_renaming_and_moving_keep_labels_and_read_only_what_changed(essays, tmp_path):
    kept, renamed, deleted = sorted(essays.iterdir())
    read = []

    def counting(scan, sources):
        read.extend(source.key for source in sources)
        return map(scan, sources)

    with open_workspace(None) as space:
        (dataset,) = open_corpus(space, essays, "see")
        firsts = {line.doc: line for line in dataset.lines()}
        add_labels(
            space, essays.name, (Label(x, frozenset(["eyes"]), "one") for x in firsts.values())
        )
        renamed.rename(essays / "renamed.txt")
        deleted.unlink()
        open_corpus(space, essays, scan_all=counting)
        assert read == ["renamed.txt"]
        kept.write_text("A new title\n\n" + kept.read_text(encoding="utf-8"), encoding="utf-8")
        (tmp_path / "elsewhere").mkdir()
        dataset, *_ = open_corpus(space, essays.rename(tmp_path / "elsewhere" / essays.name))
        labels = read_labelling(dataset).in_force
        present = {line.id for line in dataset.lines()}
    assert (len(labels), len(labels.keys() & present)) == (3, 2)
    assert "no longer has" in sense_tagger.status().words[0].notices[0]


def test_a_store_from_a_newer_release_is_refused_untouched(labelled, tmp_path):
    store = tmp_path / "workspace" / "store.sqlite3"
    with closing(sqlite3.connect(store)) as db:
        db.execute("PRAGMA user_version = 99")
    before = store.read_bytes()
    for command in (sense_tagger.status, lambda: sense_tagger.train(labelled)):
        with pytest.raises(SenseTaggerError, match="upgrade"):
            command()
    assert store.read_bytes() == before


def test_a_second_command_waits_its_turn(essays, tmp_path):
    with open_workspace(None):
        command = [sys.executable, "-m", "sense_tagger", "corpus", "add", "mine", essays]
        second = subprocess.Popen(
            command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True
        )
        assert "waiting" in second.stderr.readline()
        assert not sense_tagger.status().words
    second.communicate(timeout=60)
    assert sense_tagger.status().words[0].corpus == "mine"
    assert (tmp_path / "workspace" / ".gitignore").read_text() == "*\n"


def test_a_dispute_is_between_the_answers_that_still_count():
    settled = [label("a"), label("b", "two"), label("c", "three", settles=True)]
    history = [label("z", "model", MODEL_LABELLED), *settled, label("b", "four"), label("", "five")]
    assert label_in_force(history) is None
    assert [each.annotator for each in decisions(history)] == ["three", "four"]


def test_a_persons_label_trains_where_another_corpus_has_a_models_for_the_line(tmp_path):
    for name, sense, origin in (("ours", "eyes", HUMAN), ("theirs", "regard", MODEL_LABELLED)):
        (tmp_path / "labels.csv").write_text(f"text,sense\nI see it,{sense}\n")
        sense_tagger.import_labels(name, "labels.csv", origin=origin)
    with open_workspace(None) as space:
        labels = training_labels(datasets_of(space, space.words("see")[0]))
    assert [each.senses for each in labels] == [{"eyes"}]


def test_a_document_outlives_one_of_the_concordances_that_quote_it(tmp_path):
    (folder := tmp_path / "kwic").mkdir()
    for name, hit in (("a", "aware"), ("b", "see")):
        (folder / f"{name}.csv").write_text(f"doc,left,hit,right\nmill,so we,{hit},of it\n")
    added = sense_tagger.add_corpus("kwic", folder)
    assert (added.documents, added.rows) == (1, 2)
    (folder / "a.csv").unlink()
    parts = sense_tagger.estimate("kwic", by="doc").words[0].parts
    assert [part.part for part in parts] == [None, "mill"]
