import csv

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.sparse import csr_matrix
from sklearn.feature_extraction.text import TfidfTransformer
from sklearn.metrics.pairwise import cosine_similarity

import sense_tagger
from sense_tagger.lines import Line
from sense_tagger.model.bags import WEIGHTINGS, BagSettings, bag_of, hash_bags
from sense_tagger.model.centroid import CentroidHead

CUES = {
    "vehicle": ["army", "soldiers", "armoured", "battle", "enemy", "gunner"],
    "container": ["water", "fuel", "leaking", "septic", "oil", "storage"],
}


def line(left, right):
    return Line("", "tank", "", 0, 0, left, "tank", right)


@pytest.fixture
def tanks(tmp_path):
    rows = [
        f"A report on the {first} tank mentioned {second} twice.,{sense}"
        for sense, cues in CUES.items()
        for first in cues
        for second in cues[:3]
    ]
    (tmp_path / "tanks.csv").write_text("\n".join(["text,sense", *rows]))
    sense_tagger.import_labels("tanks", "tanks.csv", "tank")
    return "tanks"


def test_a_bag_follows_its_settings():
    use = line("Another paragraph.\nThe _leaking_ ", " of fuels")
    assert bag_of(use, BagSettings()) == {"tank": 1, "leaking": 1, "fuels": 1}
    assert {"the", "of"} < bag_of(use, BagSettings(keep_stop_words=True)).keys()
    assert bag_of(use, BagSettings(stemmed=True, weighting="stepped", neighbours=2)) == {
        **{"tank": 1, "leak": 1, "fuel": 0.5},
        **{"leak _": 1, "the * _": 0.5, "_ of": 1, "_ * fuel": 0.5},
    }


@given(st.sampled_from(sorted(WEIGHTINGS)), st.integers(1, 200))
def test_no_word_outweighs_a_nearer_one(name, distance):
    assert 0 <= WEIGHTINGS[name](distance + 1) <= WEIGHTINGS[name](distance) <= 1


@given(st.text(max_size=30), st.text(max_size=30))
def test_a_bags_vector_does_not_depend_on_its_batch(left, right):
    settings, use = BagSettings(stemmed=True, neighbours=2), line(left, right)
    alone, among = hash_bags(settings, [use]), hash_bags(settings, [line("a fish ", ""), use])
    assert (alone != among[1]).nnz == 0


def test_the_head_picks_the_centroid_with_the_highest_cosine():
    random = np.random.default_rng(0)
    counts, y = csr_matrix(random.poisson(0.5, (90, 30)).astype(float)), random.integers(3, size=60)
    points = TfidfTransformer().fit(counts[:60]).transform(counts).toarray()
    centroids = [points[:60][y == sense].mean(axis=0) for sense in range(3)]
    head = CentroidHead().fit(counts[:60], y)
    assert (head.predict(counts) == cosine_similarity(points, centroids).argmax(axis=1)).all()
    # The labels are noise, and the probabilities should own up to it.
    assert head.predict_proba(counts[60:]).max() < 0.6


@pytest.mark.parametrize("preset", ["centroid", *(f"centroid-{n}" for n in range(1, 7))])
def test_a_preset_is_saved_and_tags_new_text(tanks, preset, tmp_path):
    trained = sense_tagger.train(tanks, preset=preset)
    assert not trained.in_use
    (tmp_path / "new.txt").write_text(
        "The enemy tank fired on soldiers.\n\nOil left the fuel tank."
    )
    sense_tagger.tag("new.txt", "tagged.csv", model=trained.model)
    with (tmp_path / "tagged.csv").open(encoding="utf-8-sig", newline="") as file:
        assert [row["sense"] for row in csv.DictReader(file)] == ["vehicle", "container"]


def test_bags_cross_validate_and_run_in_spacy(tanks):
    assert sense_tagger.evaluate(tanks, preset="centroid-6").accuracy > 0.9
    model = sense_tagger.train(tanks, preset="centroid-6").folder
    assert sense_tagger.load(model=model)("The septic tank")[2]._.sense == "container"


def test_markers_are_each_senses_own_words(tanks):
    found = {each.sense: set(each.words) for each in sense_tagger.markers(tanks, n=3)}
    assert found == {sense: set(cues[:3]) for sense, cues in CUES.items()}
    with pytest.raises(sense_tagger.SenseTaggerError, match="no bag of words"):
        sense_tagger.markers(tanks, preset="centroid")


def test_the_best_bag_reaches_its_figure(shared_data):
    for name in ("train", "test"):
        sense_tagger.import_labels(name, shared_data / f"yarowsky/tank-{name}.tsv", "tank")
    assert sense_tagger.evaluate("train", test="test", preset="centroid-6").accuracy >= 0.92
