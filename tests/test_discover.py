import csv
from itertools import product

import pytest
from doccano_helpers import Page, stored

import sense_tagger
from sense_tagger import SenseTaggerError
from sense_tagger.model.tagger import Tagger
from sense_tagger.workflows import discover as discover_module

PEOPLE = ("She", "The farmer", "My uncle", "A stranger")
ENDINGS = {
    "money": (
        "asked the bank for a loan of money.",
        "owed money to the bank after the loan.",
        "paid money into the bank to clear a loan.",
    ),
    "river": (
        "fished from the muddy bank of the river.",
        "swam across the river to the muddy bank.",
        "slid down the muddy bank into the river.",
    ),
}


def rows(people):
    return [(f"{p} {e}", sense) for sense in ENDINGS for p, e in product(people, ENDINGS[sense])]


def import_rows(name, people, folder):
    (folder / "rows.csv").write_text("\n".join(map(",".join, [("text", "sense"), *rows(people)])))
    sense_tagger.import_labels(name, "rows.csv", "bank")


@pytest.fixture
def banks(tmp_path):
    (tmp_path / "banks.txt").write_text("\n\n".join(text for text, _ in rows(PEOPLE)))
    return "banks.txt"


def by_river(lines):
    return {"muddy" in line.left.rpartition("\n")[2] for line in lines}


@pytest.mark.parametrize("options", [{}, {"preset": "centroid-2"}, {"substitutes": True}])
def test_clusters_follow_the_senses_of_a_new_word(banks, options):
    found = sense_tagger.discover(banks, "bank", k=2, n=12, **options)
    assert [cluster.size for cluster in found.clusters] == [12, 12]
    money, river = sorted(found.clusters, key=lambda cluster: True in by_river(cluster.typical))
    assert (by_river(money.typical), by_river(river.typical)) == ({False}, {True})
    assert "loan" in money.telling_words and "muddy _" in river.neighbours
    assert bool({"shore", "shores", "stream", "water"} & set(river.substitutes)) == (
        "substitutes" in options
    )
    assert found == sense_tagger.discover(banks, "bank", k=2, n=12, **options)


def test_one_label_names_a_cluster_and_test_lines_do_not_move_it(tmp_path):
    import_rows("train", PEOPLE, tmp_path)
    import_rows("test", ["The old miller"], tmp_path)
    found = sense_tagger.discover("train", k=2, test="test", output="clusters.csv")
    assert (found.test.lines, found.test.accuracy) == (6, 1)
    assert found.clusters == sense_tagger.discover("train", k=2).clusters
    with (tmp_path / "clusters.csv").open(encoding="utf-8-sig", newline="") as file:
        written = list(csv.DictReader(file))
    assert len(written) == 24 and written[0]["id"] == found.clusters[0].typical[0].id


def test_a_large_corpus_is_sampled(banks, monkeypatch):
    monkeypatch.setattr(discover_module, "MOST_LINES", 15)
    found = sense_tagger.discover(banks, "bank")
    assert found.suggested and found.lines == sum(c.size for c in found.clusters) == 15


@pytest.mark.parametrize("preset", [None, "centroid-6"])
@pytest.mark.parametrize("text", ["The bank.", "The bank.\n\nThe bank.\n\nThe bank."])
def test_too_few_uses_are_refused(tmp_path, text, preset):
    (tmp_path / "few.txt").write_text(text)
    with pytest.raises(SenseTaggerError, match="too few different uses"):
        sense_tagger.discover("few.txt", "bank", preset=preset)


def test_mistakes_leave_no_word_behind_and_spare_the_corpus(banks):
    with pytest.raises(SenseTaggerError, match="no use of 'bnak'"):
        sense_tagger.discover(banks, "bnak")
    assert all(word.file is None for word in sense_tagger.list_words())
    with pytest.raises(SenseTaggerError, match="-k from 2"):
        sense_tagger.discover(banks, "bank", k=1)
    with pytest.raises(SenseTaggerError, match="no labels"):
        sense_tagger.discover(banks, "bank", test=banks)


def test_clusters_are_named_in_doccano_and_start_the_loop(served, banks):
    options = {"k": 2, "n": 2, "send": True, "workspace": served}
    found = sense_tagger.discover(banks, "bank", **options)
    assert sense_tagger.discover(banks, "bank", **options).rounds == found.rounds
    page = Page(served, *found.rounds)
    assert len(page.waiting()) == 4 and not any(map(page.chosen, page.waiting()))
    sense_tagger.add_word("bank", rename={"cluster-1": "first"}, workspace=served)
    for number, example in enumerate(page.waiting()):
        page.answer([example], ("first", "cluster-2")[number % 2])
    (lesson,) = sense_tagger.teach(found.corpus, "bank", n=2, blind=2, workspace=served).words
    assert lesson.model and lesson.training_labels == 4
    # What is said of a cluster is no meaning, and must not outweigh the labels.
    assert Tagger.load(served / "models" / lesson.model / "bank").about["head"] == "mlp"
    labels = stored(served, found.corpus, "bank")[0].training.values()
    assert {sense for label in labels for sense in label.senses} == {"first", "cluster-2"}


def test_similar_lines_come_with_labels_or_predictions(banks, tmp_path):
    sense_tagger.add_word("bank")
    text = "The bank lent us a boat, and we rowed to the far [bank] of the stream."
    unnamed = sense_tagger.similar(text, banks, n=5)
    assert by_river(each.line for each in unnamed.lines) == {True}
    assert {each.sense for each in unnamed.lines} == {None}
    sense_tagger.add_word("bank", senses=list(ENDINGS))
    import_rows("labelled", PEOPLE, tmp_path)
    for corpus, source in (("labelled", "human"), (banks, "model")):
        found = sense_tagger.similar("The bank refused him credit.", corpus, n=5)
        assert {(each.sense, each.source) for each in found.lines} == {("money", source)}
        scores = [each.similarity for each in found.lines]
        assert found.sense == "money" and scores == sorted(scores, reverse=True)


def test_similar_needs_one_known_word(banks):
    with pytest.raises(SenseTaggerError, match="has no form of"):
        sense_tagger.similar("Nothing here.", banks)
    with pytest.raises(SenseTaggerError, match="--word"):
        sense_tagger.similar("I see that you are aware.", banks)
