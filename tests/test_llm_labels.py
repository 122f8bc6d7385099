"""A language model's labels serve as predictions, and blind lines correct their count."""

from pathlib import Path

import numpy as np
import pytest
from books_helpers import NO, YES, Books, holds, share, width
from hypothesis import given
from hypothesis import strategies as st
from study_helpers import read_rows

import sense_tagger
from sense_tagger.lines import MODEL_LABELLED
from sense_tagger.statistics.plan import spread, with_second_opinion
from sense_tagger.statistics.shares.snapshot import read_snapshot

OTHER = {YES: NO, NO: YES}


@pytest.fixture
def books():
    return Books(a=(150, 150))


def code(books, labels, name="llm"):
    rows = [{"id": line, "group": group} for line, group in labels.items()]
    books.bring(rows, origin=MODEL_LABELLED, annotator=name)


def too_many(books):
    """95% right, and every error is a yes."""
    truth = books.truth
    return truth | dict.fromkeys([line for line in sorted(truth) if truth[line] == NO][:15], YES)


def test_its_count_comes_at_once_and_blind_lines_correct_it(books):
    code(books, labels := too_many(books))
    part = books.estimate()
    assert (part.basis, share(part).value, part.language_models[0].bias) == ("model", 0.55, {})
    assert not any(row["pre_label"] for row in books.label(blind=120))
    part = books.estimate(output="table.csv", snapshot="found.json")
    (check,) = part.language_models
    assert holds(part, 0.5) and (check.use, check.checked) == ("predictions", 120)
    assert check.bias[YES].value == pytest.approx(0.55 - share(part).value)
    for found, truth in ((check.bias[YES], 0.05), (check.accuracy, 0.95), (check.kappa, 0.9)):
        assert found.low < truth < found.high < found.low + 0.25
    saved = {row["level"]: row["share"] for row in read_rows("table.csv")}
    assert float(saved["model-labelled kappa"]) == check.kappa.value
    assert sense_tagger.estimate("found.json").words[0].parts[0] == part

    # Mending its errors on the blind lines would hide those on the others.
    truth, blind = books.truth, books.sample.blind
    code(books, {line: truth[line] for line in blind})
    after = books.estimate()
    assert share(after) == share(part) and after.language_models[0].accuracy == check.accuracy
    assert after.language_models[0].changed == sum(labels[x] != truth[x] for x in blind) > 0

    sense_tagger.export_labels(output="all.csv")
    books.add_to("elsewhere")
    sense_tagger.import_labels(books.name, "all.csv", workspace="elsewhere")
    assert books.estimate(workspace="elsewhere") == after


def test_lines_on_which_the_models_disagree_are_drawn_more_densely(books):
    sense_tagger.tag(books.name, "ours.csv", "see")
    ours, labels = {row["id"]: row["group"] for row in read_rows("ours.csv")}, too_many(books)
    code(books, labels)
    # The model in use then agrees with every label, and must not be the second opinion.
    sense_tagger.train(books.name, "see")
    books.label(blind=40)
    books.estimate(snapshot="found.json")
    (((_, (evidence,)),), _) = read_snapshot(Path("found.json"))
    differing = [row.chance for row in evidence.rows if ours[row.id] != labels[row.id]]
    assert np.mean(differing) > 1.5 * np.median([row.chance for row in evidence.rows])


def test_later_labels_serve_where_they_beat_ours(books):
    books.label(n=0, blind=90)
    before, truth = books.estimate(), books.truth
    code(books, truth)
    after = books.estimate()
    assert after.model == MODEL_LABELLED and holds(after, 0.5)
    assert width(after) < 0.7 * width(before)
    code(books, {line: OTHER[group] for line, group in truth.items()}, "second")
    both = books.estimate()
    assert share(both) == share(after)
    assert [(x.use, x.accuracy.value) for x in both.language_models] == [
        *(("predictions", 1), ("replaced", 0))
    ]


def test_worse_labels_do_not_serve(books):
    books.label(n=0, blind=90)
    before, random = books.estimate(), np.random.default_rng(0)
    code(books, {line: random.choice([YES, NO]) for line in sorted(books.truth)})
    after = books.estimate()
    assert (after.model, after.language_models[0].use) == (before.model, "beaten")
    assert holds(after, 0.5) and width(after) < 1.1 * width(before)


def test_labels_that_were_tried_on_the_blind_lines_do_not_serve(books):
    blind = [row["id"] for row in books.label(n=0, blind=40)]
    before, truth = share(books.estimate()), books.truth
    code(books, {line: truth[line] for line in blind} | {blind[0]: OTHER[truth[blind[0]]]})
    (pilot,) = books.estimate().language_models
    assert (pilot.use, pilot.counts, pilot.checked) == ("partial", {}, 40)
    assert pilot.accuracy.low < pilot.accuracy.value < 1
    code(books, truth)
    after = books.estimate()
    assert (share(after), after.language_models[0].use) == (before, "changed")


def test_labels_on_some_lines_serve_if_they_came_before_the_draw(books):
    some = dict(list(books.truth.items())[:100])
    code(books, some)
    books.label(n=0, blind=60)
    part = books.estimate()
    assert (part.lines.model_labelled, part.language_models[0].use) == (100, "predictions")
    assert holds(part, 0.5)


@given(st.floats(0, 1))
def test_disagreement_is_never_sampled_less_than_agreement(confidence):
    coded, ours = np.array([0, 0, -1]), np.array([0, 1, 1])
    pairs, both = with_second_opinion(coded, ours, np.full(3, confidence))
    assert len({*pairs}) == 3 and spread(both)[1] > spread(both)[0] and both[2] == confidence
