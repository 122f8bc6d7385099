"""Agreement between annotators, and the sway of pre-labels."""

from pathlib import Path

import krippendorff
import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from sklearn.metrics import cohen_kappa_score
from study_helpers import Study, truth
from typer.testing import CliRunner

import sense_tagger
from sense_tagger import SenseTaggerError
from sense_tagger.cli.app import app
from sense_tagger.lines import MODEL_LABELLED, Label
from sense_tagger.statistics.agreement import cohens_kappa, measure
from sense_tagger.statistics.anchoring import Judgement, measure_sway
from sense_tagger.workspace.labels import add_labels

answers = st.dictionaries(st.sampled_from("ABC"), st.sampled_from("012"), min_size=2)


@given(st.lists(answers, min_size=3, max_size=30))
def test_the_coefficients_equal_other_implementations(lines):
    found = measure("answers", lines)
    assume(found.alpha)
    table = [[float(line.get(coder, "nan")) for line in lines] for coder in "ABC"]
    alpha = krippendorff.alpha(table, level_of_measurement="nominal")
    assert found.alpha.value == pytest.approx(alpha, abs=1e-9)
    assert found.alpha.low <= found.alpha.value <= found.alpha.high <= 1
    for pair in filter(lambda pair: pair.kappa, found.pairs):
        both = [(x[pair.first], x[pair.second]) for x in lines if {pair.first, pair.second} <= {*x}]
        kappa = cohen_kappa_score(*zip(*both, strict=True))
        assert pair.kappa.value == pytest.approx(kappa, abs=1e-9)


def test_kappas_interval_holds_the_truth():
    random, pairs = np.random.default_rng(0), [("a", "a"), ("a", "b"), ("b", "a"), ("b", "b")]
    samples = random.choice(4, (300, 40), p=[0.28, 0.02, 0.02, 0.68])
    found = [cohens_kappa([pairs[kind] for kind in sample]) for sample in samples]
    assert np.mean([each.low <= 1 - 0.04 / 0.42 <= each.high for each in found]) >= 0.93
    assert cohens_kappa([("a", "a")] * 9) is None


def test_the_studys_two_coders(shared_data):
    file = shared_data / "bnc-gold" / "aware.tsv"
    [direct] = sense_tagger.agreement(file).words
    assert not Path("workspace").exists()
    assert [each.lines for each in direct.measures] == [792, 773] and len(
        direct.disagreements
    ) == 30
    assert direct.measures[0].pairs[0].kappa.value == pytest.approx(0.897, abs=0.001)
    sense_tagger.import_labels("gold", file)
    assert sense_tagger.agreement("gold").words[0].measures == direct.measures


def test_columns_can_be_named():
    Path("t.csv").write_text("text,Ann,Bo\nI see.,No,no\nSee it.,yes,no\nWe saw.,yes,\n")
    [found] = sense_tagger.agreement("t.csv", coders=["ann", "bo"]).words
    assert found.measures[0].lines == 2 and [d.text for d in found.disagreements] == ["See it."]
    with pytest.raises(SenseTaggerError, match="text, Ann, Bo"):
        sense_tagger.agreement("t.csv", coders=["ann", "cy"])
    with pytest.raises(SenseTaggerError, match="--coders"):
        sense_tagger.agreement("t.csv")


def test_peoples_latest_own_labels_are_compared():
    study = Study(essays=3)
    sent = study.send(blind=40, team=("ann", "bo"), overlap=0.5)
    study.answer(sent)
    lines = [each.line for each in sent]
    twice = [line for line in dict.fromkeys(lines) if lines.count(line) == 2]
    changed = [line for line in twice if truth(line) == "eyes"][:2]
    add_labels(
        study.space,
        "essays",
        [
            Label(changed[0], frozenset(["regard"]), "bo"),
            Label(changed[0], frozenset(["eyes"]), "bo", settles=True),
            Label(changed[1], frozenset(["meet"]), "bo"),
            *(Label(line, frozenset(["bet"]), "llm", MODEL_LABELLED) for line in lines),
        ],
    )
    study.space.execute("UPDATE sendings SET predicted = 'perceptual', confidence = 0.9")
    [found] = sense_tagger.agreement("essays").words
    # Each line stands for as many as its chance of being drawn says.
    stands_for = 1 / study.sample.design([line.id for line in twice]).chance
    first, second = (stands_for[twice.index(line)] / stands_for.sum() for line in changed)
    assert {m.level: m.raw.value for m in found.measures} == pytest.approx(
        {"groups": 1 - first, "senses": 1 - first - second}
    )
    settled = {each.id: each.settled for each in found.disagreements}
    assert settled == {changed[0].id: "perceptual", changed[1].id: None}
    assert found.sway.difference is None

    study.space.execute("UPDATE sendings SET pre_label = 'x' WHERE answer LIKE 'perceptual%'")
    [band] = sense_tagger.agreement("essays").words[0].sway.bands
    assert band.shown + band.hidden == 40 and (band.shown_agree, band.hidden_agree) == (
        band.shown,
        0,
    )
    study.space.execute("UPDATE sendings SET pre_label = NULL WHERE rowid % 2")
    shown = CliRunner().invoke(app, ["agreement", "essays"], catch_exceptions=False).stdout
    assert "2 disagreements" in shown and "Too few" in shown


@pytest.mark.parametrize("pull", [0, 0.6])
def test_sway_is_told_apart_from_the_hardness_of_pre_labelled_lines(pull):
    random = np.random.default_rng(1)
    confidence = random.uniform(0.5, 1, 1500)
    shown = random.random(1500) < np.where(confidence < 0.8, 0.85, 0.15)
    agrees = (random.random(1500) < confidence) | (shown & (random.random(1500) < pull))
    found = measure_sway(list(map(Judgement, confidence, shown, agrees))).difference
    assert found.low > 0 if pull else found.low < 0 < found.high


def test_kappa_allows_for_agreement_on_an_answer_that_is_too_rare_to_have_shown_any():
    found = cohens_kappa([("no", "no")] * 38 + [("no", "yes")] * 2)
    assert found.value == pytest.approx(0) and found.high > 0.5
