from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from sense_tagger.learning.examples import Examples, encode_labels
from sense_tagger.learning.methods import PRESETS, Method, tied_to
from sense_tagger.learning.retraining import (
    clearly_worse,
    has_stopped_paying,
    held_out_probabilities,
    likely_slips,
)
from sense_tagger.learning.selection import STRATEGIES, Pool, select
from sense_tagger.lines import Label, Line
from sense_tagger.model.mlp import MLPHead
from sense_tagger.model.tagger import Tagger
from sense_tagger.words import DATA, Sense, Word

BANK = Word("bank", ("bank",), tuple(Sense(name, name) for name in ("money", "river", "tilt")))
METHOD = Method()
WIDTH = 768
CENTRES = np.random.default_rng(0).normal(size=(3, WIDTH)) * 0.2


def examples(counts, seed=0):
    random = np.random.default_rng(seed)
    senses = random.permutation(np.repeat(range(len(counts)), counts))
    lines = (
        Line(f"{seed}x{n}-0", "bank", f"{n}", 0, 4, "", "bank", "") for n in range(sum(counts))
    )
    labels = [
        Label(line, frozenset([BANK.sense_names[sense]]), "")
        for line, sense in zip(lines, senses, strict=True)
    ]
    return Examples(
        BANK, labels, np.float32(CENTRES[senses] + random.normal(size=(len(senses), WIDTH)))
    )


def senses_of(found):
    return np.array([found.word.sense_names.index(*label.senses) for label in found.labels])


def relabelled(found, rows, sense):
    labels = [
        replace(label, senses=frozenset([sense])) if row in rows else label
        for row, label in enumerate(found.labels)
    ]
    return replace(found, labels=labels)


def accuracy(tagger, found):
    return np.mean(tagger.probabilities_of(found.vectors).argmax(axis=1) == senses_of(found))


def taught(method, pool, labelled, rounds):
    """The model and the labelled rows after so many more rounds of 30."""
    for seed in range(rounds):
        free = np.setdiff1d(range(len(pool)), labelled)
        vectors = pool.vectors[free]
        found = method.fit(pool[labelled]).probabilities_of(vectors)
        labelled = [*labelled, *free[select(Pool(len(free), vectors.__getitem__, found), 30, seed)]]
    return method.fit(pool[labelled]), labelled


@pytest.mark.parametrize("has_model", [False, True])
def test_a_round_has_no_near_duplicates(has_model):
    random = np.random.default_rng(0)
    original = np.r_[np.repeat(range(4), 150), 4:100]
    vectors = random.normal(size=(100, 64))[original] + random.normal(size=(696, 64)) * 0.03
    # The copies are also what the model doubts most.
    first = np.where(original < 4, 0.5, random.uniform(0.6, 1, 696))
    pool = Pool(696, vectors.__getitem__, np.c_[first, 1 - first] if has_model else None)
    assert len(set(original[select(pool, 20)])) == 20


@given(
    size=st.integers(0, 40),
    n=st.integers(0, 50),
    distinct=st.integers(1, 40),
    classes=st.integers(0, 4),
    strategy=st.sampled_from(list(STRATEGIES)),
)
def test_a_round_is_full_or_takes_the_whole_pool(size, n, distinct, classes, strategy):
    random = np.random.default_rng(size)
    vectors = random.normal(size=(distinct, 8))[random.integers(distinct, size=size)]
    found = random.dirichlet(np.ones(classes), size).round(1) if classes else None
    pool = Pool(size, vectors.__getitem__, found)
    rows = select(pool, n, 3, strategy).tolist()
    assert len(rows) == len(set(rows) & set(range(size))) == min(n, size)
    assert rows == select(pool, n, 3, strategy).tolist()


def test_a_round_is_of_uncertain_lines():
    pool = examples([400, 400, 400])
    found = METHOD.fit(examples([10, 10, 10], 1)).probabilities_of(pool.vectors)
    rows = select(Pool(len(pool), pool.vectors.__getitem__, found), 20)
    assert found[rows].max() < np.median(found.max(axis=1))


def test_the_first_round_covers_every_sense():
    pool = examples([500, 60, 40])
    assert set(senses_of(pool)[select(Pool(600, pool.vectors.__getitem__), 12)]) == {0, 1, 2}


@pytest.mark.parametrize("known", [1, 8])
def test_one_sense_so_far(known):
    pool = examples([200, 200])
    tagger, _ = taught(METHOD, pool, np.flatnonzero(senses_of(pool) == 0)[:known], 1)
    assert accuracy(tagger, examples([100, 100], 1)) > 0.9


@pytest.mark.parametrize("tied", [False, True])
@pytest.mark.parametrize("first_labels", [0, 1])
def test_a_rare_sense_that_comes_in_round_three_is_found_and_learned(tied, first_labels):
    method = tied_to(METHOD.fit(examples([300, 300], 2))) if tied else METHOD
    pool = examples([480, 480, 40])
    common, rare = (np.flatnonzero((senses_of(pool) == 2) == wanted) for wanted in (False, True))
    tagger, labelled = taught(method, pool, [*common[:60], *rare[:first_labels]], 4)
    assert np.isin(labelled, rare).sum() > 1.5 * len(labelled) * len(rare) / len(pool)
    assert accuracy(tagger, examples([0, 0, 100], 1)) > 0.6
    assert accuracy(tagger, examples([100, 100], 1)) > 0.9


def test_a_rare_choice_has_a_place_among_more_doubtful_lines():
    vectors = np.random.default_rng(0).normal(size=(1000, 64))
    found = np.tile([0.5, 0.499, 0.001], (1000, 1))
    found[::2, :2] = 0.499, 0.5
    found[7] = 0.8, 0.0, 0.2
    assert 7 in select(Pool(1000, vectors.__getitem__, found), 30)


def test_a_bundled_head_learns_a_new_sense_and_keeps_the_others():
    bundled = Tagger.load(DATA / "bundled" / "aware")
    word = replace(bundled.word, senses=(*bundled.word.senses, Sense("brand", "brand")))
    prior = replace(bundled, word=word)

    def lines(sense, left, rights):
        found = [Line(f"{text}-0", "aware", text, 0, 5, left, "aware", text) for text in rights]
        labels = [Label(line, frozenset([sense]), "") for line in found]
        return Examples(word, labels, prior.encode(found, cached=False))

    devices = [f" {name}." for name in ("phones", "sensors", "routers", "apps", "cameras", "cars")]
    new = lines("brand", "The firm sells location-", devices)
    old = lines("knowing", "The minister is well ", [" of the risks.", " that costs have risen."])
    usual = lines("knowing", "Few voters are ", [" of the law.", " that it exists.", " of this."])
    vectors = np.vstack([new.vectors[:3], usual.vectors])
    tagger = tied_to(prior).fit(Examples(word, [*new.labels[:3], *usual.labels], vectors))
    assert accuracy(tagger, new[range(3, 6)]) == accuracy(tagger, old) == 1


def test_a_tied_head_takes_a_correction_and_outlasts_slips():
    prior, pool = METHOD.fit(examples([300, 300], 2)), examples([200, 200])
    belief = prior.probabilities_of(pool.vectors)[:, 0]
    near = abs(belief - 0.8).argmin()
    rows = [near, *range(49)]
    corrected = tied_to(prior).fit(relabelled(pool, [near], "river")[rows])
    assert corrected.probabilities_of(pool.vectors[[near]]).argmax() == 1
    slipped = tied_to(prior).fit(relabelled(pool, range(10), "river")[rows])
    assert accuracy(slipped, pool) > accuracy(prior, pool) - 0.02


def test_a_model_is_clearly_worse_only_when_it_is():
    cues = {"money": " lent cash", "river": " flooded badly"}
    labels = [
        Label(Line(f"{sense}{n}-0", "bank", f"{n}", 0, 4, "", "bank", cue), frozenset([sense]), "")
        for n in range(20)
        for sense, cue in cues.items()
    ]
    method = PRESETS["centroid-1"]
    found = encode_labels(BANK, labels, method.settings)
    current, fresh = method.fit(found[range(4)]), found[range(4, 40)]
    held_out = held_out_probabilities(method, fresh)
    assert not clearly_worse(current, fresh, held_out)
    held_out[:2] = held_out[:2, [1, 0, 2]]
    assert not clearly_worse(current, fresh, held_out)
    assert clearly_worse(current, fresh, held_out[:, [1, 0, 2]])


def test_slips_are_found():
    sound = examples([100, 100])
    rows = np.flatnonzero(senses_of(sound) == 0)[:12]
    slipped = relabelled(sound, rows, "river")
    doubted = {
        label.line for label in likely_slips(slipped, held_out_probabilities(METHOD, slipped))
    }
    found = len(doubted & set(sound[rows].lines))
    assert found >= 8
    assert found >= 0.6 * len(doubted)


def test_too_few_labels_are_not_cross_validated():
    assert held_out_probabilities(METHOD, examples([1, 1])) is None


def test_paying_stops_after_two_quiet_rounds():
    assert has_stopped_paying([0.2, 0.004, 0.002])
    assert not any(map(has_stopped_paying, ([], [0.0], [0.0, 0.1], [0.0, 0.1, 0.0])))


def test_coarse_and_fine_labels_train_one_head():
    found = examples([60, 60, 60])
    allowed = np.eye(3, dtype=bool)[senses_of(found)]
    allowed[30:, 1:] = allowed[30:, 1:].any(axis=1, keepdims=True)
    test = examples([100, 100, 100], 1)
    assert MLPHead().fit(found.vectors, allowed).score(test.vectors, senses_of(test)) > 0.85
