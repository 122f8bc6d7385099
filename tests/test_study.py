"""The study's steps: vectors, tuning, cross-validation, training, transfer and tagging."""

import csv
import json
import os
import shlex
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from typer.testing import CliRunner

import sense_tagger
from sense_tagger import SenseTaggerError
from sense_tagger.cli.app import app
from sense_tagger.learning.examples import Examples
from sense_tagger.learning.folds import make_folds
from sense_tagger.learning.scores import calibration_error
from sense_tagger.lines import Label, Line
from sense_tagger.words import built_in_words


def cli(*arguments):
    result = CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result.stdout


def table(path):
    with Path(path).open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def bring(name, rows):
    Path(f"{name}.jsonl").write_text("".join(f"{json.dumps(row)}\n" for row in rows))
    sense_tagger.import_labels(name, f"{name}.jsonl")


def test_evaluate_reports_consistent_figures_and_its_errors(labelled):
    found = json.loads(cli("evaluate", labelled, "--errors", "wrong.csv", "--json"))
    (see,) = found["words"]
    assert found["baseline"] + 0.15 < found["accuracy"] < 1
    assert see["low"] < found["accuracy"] < see["high"]
    assert np.sum(see["confusion"]) == see["lines"] == 320
    assert len(table("wrong.csv")) == 320 - np.trace(see["confusion"])
    assert "majority baseline" in cli("evaluate", labelled, "--epochs", 1)


@pytest.mark.parametrize("file", ["v.npz", "v.txt"])
def test_a_feature_file_gives_the_figure_of_its_corpus(labelled, file):
    assert sense_tagger.vectors(labelled, file).labelled == 320
    on_file, on_corpus = (sense_tagger.evaluate(each, epochs=3) for each in (file, labelled))
    assert on_file.accuracy == pytest.approx(on_corpus.accuracy, abs=0.01)


def test_shuffled_labels_score_no_better_than_chance(synthetic_rows):
    coins = np.random.default_rng(0).choice(["eyes", "regard"], 120).tolist()
    rows = [row | {"sense": coin} for row, coin in zip(synthetic_rows, coins, strict=False)]
    bring("noise", [row | {"doc": f"{copy}-{n}"} for copy in "ab" for n, row in enumerate(rows)])
    assert sense_tagger.evaluate("noise").accuracy < 0.65


@given(st.lists(st.tuples(st.integers(0, 40), st.integers(0, 400)), min_size=40, max_size=60))
def test_folds_keep_documents_and_repeated_texts_together(pairs):
    pairs += [(100 + n, 1000 + n) for n in range(6)]
    labels = [
        Label(Line(f"w{wording}-{n}", "see", f"d{doc}", 0, 0, "", "", ""), frozenset([sense]), "")
        for n, (doc, wording) in enumerate(pairs)
        for sense in [("eyes", "regard")[n % 2]]
    ]
    folds = make_folds(Examples(built_in_words()["see"], labels, np.zeros((len(labels), 1))), 0)
    assert sorted(row for _, test in folds for row in test) == list(range(len(pairs)))
    for training, test in folds:
        for column in (0, 1):
            assert not {pairs[n][column] for n in training} & {pairs[n][column] for n in test}


def test_calibration_error_weighs_each_bins_gap():
    confidence, right = np.array([0.95] * 3 + [0.55]), np.array([1, 1, 1, 0])
    assert calibration_error(confidence, right, np.ones(4)) == pytest.approx((0.15 + 0.55) / 4)


def test_tuning_resumes_as_if_unbroken_and_evaluate_leaves_its_lines_out(labelled):
    sense_tagger.optimise(labelled, iterations=2)
    resumed = sense_tagger.optimise(labelled, iterations=4, output="resumed.json")
    next(Path("workspace/tuning").iterdir()).unlink()
    sense_tagger.optimise(labelled, iterations=4, output="unbroken.json")
    assert Path("resumed.json").read_text("utf-8") == Path("unbroken.json").read_text("utf-8")
    assert (resumed.trials, resumed.set_aside) == (4, 106)
    command = cli("best-params", "resumed.json").splitlines()[-1]
    assert json.loads(cli(*shlex.split(command)[1:], "--json"))["words"][0]["lines"] == 320 - 106


def test_too_few_labels_are_refused(synthetic_rows):
    bring("few", synthetic_rows[:4])
    for step in (sense_tagger.optimise, sense_tagger.evaluate):
        with pytest.raises(SenseTaggerError, match="too few"):
            step("few")


def test_transfer_agrees_with_evaluate_and_never_trains_on_a_test_line(synthetic_rows):
    bring("one", synthetic_rows[:200])
    bring("two", synthetic_rows[190:])
    (see,) = sense_tagger.evaluate("one", test="two", epochs=5).words
    (matrix,) = sense_tagger.transfer(["one", "two"], epochs=5).words
    assert (matrix.accuracy[0][1], matrix.baseline[1]) == (see.accuracy, see.baseline)
    assert see.lines == 130 and "10 training lines are left out" in see.notes[0]


def test_a_trained_model_is_used_but_a_preset_is_not_and_neither_scores_its_own_lines(
    labelled, essays
):
    trained = sense_tagger.train(labelled, "see")
    experiment = sense_tagger.train(labelled, preset="centroid")
    assert sense_tagger.tag(essays, "t.csv").models == {"see": trained.model, "aware": "bundled"}
    assert sense_tagger.tag(essays, "t.csv", model=experiment.model).models == {
        "see": experiment.model
    }
    with pytest.raises(SenseTaggerError, match="trained on every labelled line"):
        sense_tagger.evaluate(labelled, model=trained.model)


def test_tag_gives_labels_before_predictions_and_repeatable_samples(
    labelled, synthetic_rows, essays
):
    cli("tag", labelled, "-o", "all.csv")
    assert [(r["sense"], r["source"]) for r in table("all.csv")] == [
        (row["sense"], "human") for row in synthetic_rows
    ]
    for name, seed in (("a", 1), ("b", 1), ("c", 2)):
        cli("tag", essays, "-o", f"{name}.csv", "--sample", 15, "--seed", seed, "--word", "see")
    assert table("a.csv") == table("b.csv") != table("c.csv") and len(table("c.csv")) == 15
    assert {row["source"] for row in table("a.csv")} == {"model"}


def test_tag_does_not_write_over_its_corpus(essays):
    with pytest.raises(SenseTaggerError, match="overwrite the corpus"):
        sense_tagger.tag(essays, essays / "out.csv")


@pytest.mark.parametrize("word", ["see", "aware"])
def test_the_bundled_heads_trained_on_the_bnc_lines_and_on_no_test_only_book(shared_data, word):
    sense_tagger.import_labels("gold", shared_data / "bnc-gold" / f"{word}.tsv")
    with pytest.raises(SenseTaggerError, match="trained on every labelled line"):
        sense_tagger.evaluate("gold", model="bundled")
    test_books = Path(__file__).parents[1] / "corpora" / "labels" / "philo-test-books.tsv"
    ids = {row.split("\t")[1] for row in test_books.read_text("utf-8").splitlines()}
    assert not ids & sense_tagger.load().get_pipe("sense_tagger").taggers[word].trained_on


@pytest.mark.parametrize(
    "write",
    [
        lambda file: sense_tagger.evaluate("table", errors=file),
        lambda file: sense_tagger.optimise("table", output=file),
        lambda file: sense_tagger.export_labels(output=file),
    ],
)
def test_no_result_replaces_the_table_that_is_a_corpus(write):
    Path("table.csv").write_text(rows := "text,sense\nI see it,eyes\n")
    sense_tagger.add_corpus("table", "table.csv")
    with pytest.raises(SenseTaggerError, match="overwrite the corpus"):
        write("table.csv")
    assert Path("table.csv").read_text("utf-8") == rows


def test_a_tilde_means_home_for_every_file(labelled, tmp_path, monkeypatch):
    expand = os.path.expanduser
    home = str(tmp_path / "home")
    monkeypatch.setattr(os.path, "expanduser", lambda path: home if path == "~" else expand(path))
    sense_tagger.vectors(labelled, "~/see.npz", "see")
    sense_tagger.estimate(labelled, snapshot="~/see.json")
    assert sense_tagger.estimate("~/see.json").frozen and not Path("~").exists()
    assert Path(home, "see.npz").exists()
