import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import typer
from hypothesis import assume, given
from hypothesis import strategies as st
from safetensors.torch import load_file
from typer.testing import CliRunner

import sense_tagger
from sense_tagger import SenseTaggerError
from sense_tagger.cli import compare
from sense_tagger.similarity.pairs import read_pairs
from sense_tagger.similarity.paraphrase import BUNDLED_ADAPTER
from sense_tagger.similarity.training import train_adapter
from sense_tagger.similarity.uses import find_use
from sense_tagger.tables.table import read_table

SWAPPED = ("The dog bit the man.", "The man bit the dog.")
PASSIVE = ("The dog bit the man.", "The man was bitten by the dog.")
UNRELATED = ("It rains.", "Shares fell sharply in Tokyo.")
RIVER, LOAN = "We sat on the bank of the river.", "The bank refused me a loan."


def run(*arguments):
    app = typer.Typer()
    app.command()(compare.similarity)
    return CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)


def table(path, *rows):
    path.write_text("".join("\t".join(map(str, row)) + "\n" for row in rows), encoding="utf-8")
    return path


def records(path):
    return [record for _, record in read_table(path).records()]


def test_word_order_decides_a_paraphrase():
    journey = ("To England through Scotland", "to Scotland through England")
    reordered = ("To England through Scotland", "Through Scotland to England")
    found = sense_tagger.paraphrase_probabilities([journey, SWAPPED, UNRELATED, reordered, PASSIVE])
    assert (found >= 0.5).tolist() == [False, False, False, True, True]


def test_words_are_ranked_even_if_unknown():
    pairs = [("car", "automobile"), ("car", "banana"), ("blorft", "blorfts"), ("blorft", "zxqv")]
    near, far, unknown_near, unknown_far = sense_tagger.similarity_scores(pairs)
    assert near > far + 0.3 and unknown_near > unknown_far + 0.3


@pytest.mark.parametrize("name", ["similarity_scores", "paraphrase_probabilities"])
def test_scores_ignore_order_and_company(name):
    score = getattr(sense_tagger, name)
    pairs = [SWAPPED, PASSIVE, UNRELATED, ("same", "same")]
    together = score(pairs)
    assert together == pytest.approx([score([pair[::-1]])[0] for pair in pairs], abs=0.01)
    assert together[-1] == pytest.approx(1, abs=1e-5)
    assert len(score([])) == 0


def test_context_tells_senses_apart():
    other = sense_tagger.similarity("bank", context=(RIVER, LOAN))
    same = sense_tagger.similarity("bank", context=("My bank raised its fees.", LOAN))
    assert same.similarity > other.similarity + 0.1
    assert same.paraphrase is None


def test_a_substitute_must_fit_the_sense():
    contexts = [(text, text.replace("bank", "shore")) for text in (RIVER, LOAN)]
    fits, misfits = sense_tagger.paraphrase_probabilities([("bank", "shore")] * 2, contexts)
    assert fits > 0.5 > misfits


def test_finding_a_use():
    assert find_use("bank", "Banking at the Bank").start == 15
    assert find_use("saw", "I saw a [saw].") == ("I saw a saw.", 8, 11)
    assert find_use("look at", "Look\n at it").text == "Look\n at"
    assert find_use("C++", "I write C++.").text == "C++"


@pytest.mark.parametrize(
    ("texts", "options", "message"),
    [
        (["a"], {}, "give a second"),
        (["a", " "], {}, "no text"),
        (["a", "\udcff"], {}, "not valid Unicode"),
        (["a", "word " * 600], {}, "limit of 512"),
        (["a", "word " * 6000], {}, "limit of 5,000"),
        (["shore"], {"context": (RIVER, LOAN)}, "not in the sentence"),
        (["bank"], {"context": (RIVER, LOAN), "by": "paraphrase"}, "--by similarity"),
        (["a", "b"], {"threshold": float("nan")}, "from -1 to 1"),
        (["a", "b"], {"threshold": 0.5, "learn_from": "x.tsv"}, "only one"),
    ],
)
def test_mistakes_are_explained(texts, options, message):
    with pytest.raises(SenseTaggerError, match=message):
        sense_tagger.similarity(*texts, **options)


SCORES = st.floats(-1, 1) | st.sampled_from([0.0, 0.5, 1.0])


@given(st.lists(st.tuples(SCORES, st.booleans()), min_size=2, max_size=20))
def test_no_threshold_beats_the_learned_one(rows):
    scores, labels = map(np.array, zip(*rows, strict=True))
    assume(len(set(labels)) == 2)
    learned = sense_tagger.threshold_from_labels(scores, labels)
    best = max(np.sum((scores >= cut) == labels) for cut in [*scores, 2])
    assert np.sum((scores >= learned) == labels) == best


@given(st.lists(SCORES, min_size=1, max_size=20).map(np.array), st.floats(0, 1))
def test_no_threshold_is_nearer_to_the_share(scores, share):
    def miss(cut):
        return abs(np.mean(scores >= cut) - share)

    best = min(map(miss, [*scores, 2]))
    assert miss(sense_tagger.threshold_from_share(scores, share)) == pytest.approx(best)


def test_thresholds_need_a_share_or_both_labels():
    with pytest.raises(SenseTaggerError, match="not a share"):
        sense_tagger.threshold_from_share([0.1, 0.2], 40)
    with pytest.raises(SenseTaggerError, match="one of each"):
        sense_tagger.threshold_from_labels([0.1, 0.2], [1, 1])


@pytest.mark.parametrize(
    ("top", "rest", "is_header"),
    [
        (["sentence1", "sentence2"], [], True),
        (["Old wording", "New wording", "rating"], [2.5], True),
        (["x", "y", "label"], ["yes"], True),
        (["first", "initial"], [], False),
        (["old", "new", 1.5], [2.5], False),
    ],
)
def test_a_header_is_told_from_a_pair(tmp_path, top, rest, is_header):
    path = table(tmp_path / "pairs.tsv", top, ["car", "bus", *rest])
    assert len(read_pairs(path).pairs) == 2 - is_header
    assert len(read_pairs(path, header=not is_header).pairs) == 1 + is_header


def test_a_table_keeps_every_row_and_column(tmp_path):
    rows = [[7, *SWAPPED, "low"], [8, "alone", "", "none"], [9, *PASSIVE, "high"]]
    source = table(tmp_path / "in.tsv", ["id", "text1", "text2", "similarity"], *rows)
    result = sense_tagger.similarity_table(source, tmp_path / "out.csv", share=0.5)
    written = records(tmp_path / "out.csv")
    assert list(written[0])[3:] == ["similarity (input)", "similarity", "paraphrase", "similar"]
    assert [list(row.values())[:4] for row in written] == [list(map(str, row)) for row in rows]
    assert [row["similar"] for row in written] == ["false", "", "true"]
    assert (result.pairs, result.rows_without_pair, result.similar) == (2, 1, 1)


def test_a_threshold_is_learned_on_the_better_score(tmp_path):
    rows = [[*SWAPPED, 0], [*UNRELATED, "no"], [*PASSIVE, 1], ["I see.", "I understand.", "yes"]]
    labelled = table(tmp_path / "labelled.tsv", *rows)
    result = sense_tagger.similarity("from Oslo to Rome", "from Rome to Oslo", learn_from=labelled)
    assert (result.threshold.by, result.threshold.accuracy) == ("paraphrase", 1)
    assert result.similar is False
    with pytest.raises(SenseTaggerError, match="different scales"):
        sense_tagger.similarity("bank", context=(RIVER, LOAN), learn_from=labelled)
    with pytest.raises(SenseTaggerError, match="Row 5 .* 'maybe'"):
        sense_tagger.similarity("a", "b", learn_from=table(labelled, *rows, ["c", "d", "maybe"]))


def test_the_command_scores_a_pair_and_a_table_in_context_alike(tmp_path):
    alone = json.loads(run("bank", "--context", RIVER, LOAN, "--json").stdout)
    source = table(tmp_path / "in.tsv", ["bank", RIVER, LOAN])
    columns = "first=1,second=1,first_context=2,second_context=3"
    printed = run("--pairs", source, "-o", tmp_path / "out.jsonl", "--columns", columns).stdout
    assert "1 scored pair" in printed
    assert float(records(tmp_path / "out.jsonl")[0]["similarity"]) == alone["similarity"]
    assert "similar     no" in run(*SWAPPED, "--threshold", 0.5).stdout


@pytest.mark.parametrize("arguments", [[], ["--pairs", "x.tsv"], ["a", "b", "--share", "0.5"]])
def test_the_command_refuses_mixed_forms(arguments):
    assert run(*arguments).exit_code == 2


def test_training_makes_an_adapter_like_the_bundled_one(tmp_path):
    train_adapter([(*SWAPPED, False), (*PASSIVE, True)], tmp_path / "adapter")
    trained, bundled = load_file(tmp_path / "adapter"), load_file(BUNDLED_ADAPTER)
    assert {name: weight.shape for name, weight in trained.items()} == {
        name: weight.shape for name, weight in bundled.items()
    }
    assert all(weight.any() for name, weight in trained.items() if name.endswith(".up"))


def test_unseen_paws_pairs(shared_data):
    source = read_pairs(shared_data / "similarity" / "paws-wiki-dev.tsv", labelled=True)
    pairs = [(pair.first, pair.second) for pair in source.pairs.values()][-60:]
    found = sense_tagger.paraphrase_probabilities(pairs) >= 0.5
    assert np.mean(found == source.labels()[-60:]) >= 0.85


def test_the_recipe_runs_without_word_vectors(tmp_path):
    rows = ["A car,An automobile,5", "A red car,A red bus,2", "A red car,Bananas,0"]
    (tmp_path / "stsb-test.csv").write_text("\n".join(rows))
    recipe = Path(__file__).parents[1] / "recipes" / "similarity.py"
    arguments = ["--data", tmp_path, "--only", "stsb", "--vectors", "absent", "--json"]
    done = subprocess.run([sys.executable, recipe, *arguments], capture_output=True, text=True)
    assert "absent" in done.stderr
    assert json.loads(done.stdout) == {"TF-IDF cosine": {"stsb": 0}, "sense-tagger": {"stsb": 1}}
