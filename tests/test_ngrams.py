"""N-grams and collocates."""

import csv
import json
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import chi2_contingency
from typer.testing import CliRunner

import sense_tagger
from sense_tagger.cli.app import app
from sense_tagger.lines import Line, digest
from sense_tagger.report.collocates import find_collocates, log_likelihood
from sense_tagger.report.ngrams import count_ngrams, neighbours
from sense_tagger.report.uses import Use


def line(left, right=""):
    return Line(f"{digest(left + right, 10)}-a", "see", "doc", 0, 3, left, "see", right)


@pytest.mark.parametrize(
    ("left", "right", "before", "after"),
    [
        ("But as we shall ", " in due course.", "as we shall", "in due course"),
        ("It rained. I don’t ", ". Then we left.", "i don't", "."),
        ("A heading\n", ", for example, this", "", ", for example"),
        ("they do n't _really_ ", " p. 3", "they don't really", "p . 3"),
        ("मैं किताब ", "", "मैं किताब", ""),
    ],
)
def test_tokens_stay_within_the_sentence(left, right, before, after):
    assert neighbours(line(left, right), 3) == (before.split(), after.split())


@given(st.lists(st.tuples(st.text(max_size=40), st.text(max_size=40))), st.integers(1, 10))
def test_an_ngram_has_up_to_n_tokens_beside_the_word(contexts, n):
    for found in count_ngrams([line(*each) for each in contexts], n, 10**6):
        assert all(1 < len(each.text.split(" ")) <= n + 1 for each in found)
        assert all(0 < each.count <= len(contexts) for each in found)


WORDS = st.lists(st.sampled_from(["we", "as", "see", ","]), max_size=5)


@given(st.lists(st.tuples(WORDS, WORDS)), st.integers(1, 4), st.integers(1, 30))
def test_a_count_is_of_the_lines_that_have_the_phrase(contexts, n, top):
    def has(left, right, phrase):
        ends = ((a, b) for a in range(len(left) + 1) for b in range(len(right) + 1))
        return any([*left[a:], "see", *right[:b]] == phrase for a, b in ends)

    lines = [line(" ".join([*left, ""]), " ".join(["", *right])) for left, right in contexts]
    for found in count_ngrams(lines, n, top):
        counts = [sum(has(*each, x.text.split()) for each in contexts) for x in found]
        assert [each.count for each in found] == counts == sorted(counts, reverse=True)


def test_a_phrase_that_begins_a_sentence_counts_in_the_middle_of_one_too():
    lines = [line("So. We shall ")] * 2 + [line("But as we shall ")] * 3 + [line("", " p. 3")]
    before, _ = count_ngrams(lines, 3, 10)
    assert [(x.text, x.count) for x in before] == [("we shall see", 5), ("as we shall see", 3)]


def test_a_repeated_passage_is_no_common_phrase():
    lines = [line("one secret that I ")] * 5 + [line("as we shall ", f" {n}") for n in range(3)]
    before, _ = count_ngrams(lines, 3, 10, fewest_wordings=3)
    assert [(each.text, each.count) for each in before] == [("as we shall see", 3)]


def test_corpora_stand_side_by_side_and_need_no_model():
    Path("a.txt").write_text("As we have seen, it is so. As we have seen it. I saw her.")
    Path("b.txt").write_text("I saw him. I saw him.")
    printed = CliRunner().invoke(app, ["ngrams", "a.txt", "b.txt", "-o", "out.csv"]).stdout
    assert "as we have seen 2 i saw 2" in " ".join(printed.split())
    rows = list(csv.reader(Path("out.csv").read_text("utf-8").splitlines()))
    assert ["see", "b", "after", "saw him .", "2", "2"] in rows
    done = CliRunner().invoke(app, ["ngrams", "a.txt", "-n", "1", "--top", "1", "--json"])
    assert json.loads(done.stdout)["tables"][0]["before"] == [{"text": "have seen", "count": 2}]


def test_labels_divide_the_lines(labelled, synthetic_rows):
    found = sense_tagger.ngrams(labelled, "see", by="sense")
    sizes = {table.answer: table.lines for table in found.tables}
    assert sizes["eyes"] == sum(row["sense"] == "eyes" for row in synthetic_rows)
    assert found.predicted == 0


@pytest.mark.parametrize("options", [{"n": 0}, {"n": 11}, {"by": "author"}, {"output": "x.doc"}])
def test_bad_options_are_refused(options):
    with pytest.raises(sense_tagger.SenseTaggerError):
        sense_tagger.ngrams("PHILO-sample", **options)


def test_log_likelihood_is_scipys():
    expected = chi2_contingency([[12, 18], [5, 165]], False, "log-likelihood").statistic
    assert log_likelihood(np.array([12]), np.array([17]), 30, 200) == pytest.approx([expected])


def test_collocates_are_what_one_sense_has_and_the_others_lack():
    endings = {"eyes": " the bird", "understand": " the point"}
    uses = [
        Use(line(f"{n} we ", ending), "group", sense, "human")
        for sense, ending in endings.items()
        for n in range(8)
    ]
    found = {each.sense: [word.text for word in each.words] for each in find_collocates(uses, 5)}
    assert found == {"eyes": ["bird"], "understand": ["point"]}
    assert find_collocates(uses[:8], 5) == []
