"""A language model's labels serve as predictions, and blind lines correct their count."""

from pathlib import Path

import numpy as np
import pytest
from books_helpers import NO, YES, Books, holds, sentence_of, share, width
from hypothesis import given
from hypothesis import strategies as st
from study_helpers import read_rows, write_rows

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
    (mended,) = after.language_models
    assert share(after) == share(part) and mended.accuracy is None
    assert mended.changed == sum(labels[x] != truth[x] for x in blind) > 0
    assert mended.counts[YES] == pytest.approx(0.55 - mended.changed / 300)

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
    # Labels with no error on the blind lines could be a copy of people's.
    slip = min(books.sample.blind)
    code(books, truth | {slip: OTHER[truth[slip]]})
    after = books.estimate()
    assert after.model == MODEL_LABELLED and holds(after, 0.5)
    assert width(after) < 0.8 * width(before)
    code(books, {line: OTHER[group] for line, group in truth.items()}, "second")
    both = books.estimate()
    assert share(both) == share(after) and not books.sample.labelling.disputed
    assert [(x.use, round(x.accuracy.value, 1)) for x in both.language_models] == [
        *(("predictions", 1), ("replaced", 0))
    ]


def test_a_copy_of_peoples_answers_serves_and_is_tested_only_in_later_draws(books):
    books.label(n=0, blind=60)
    before, truth, early = books.estimate(), books.truth, books.sample.blind
    code(books, dict.fromkeys(truth, YES) | {line: truth[line] for line in early})
    part = books.estimate()
    (check,) = part.language_models
    assert (share(part), check.use, check.accuracy) == (share(before), "like a copy", None)
    assert check.bias[YES].low > 0.25
    books.label(n=0, blind=60)
    part = books.estimate(snapshot="found.json")
    (check,) = part.language_models
    assert holds(part, 0.5) and check.use == "beaten"
    assert check.checked == 60 and check.accuracy.low < 0.5 < check.accuracy.high < 0.7
    assert sense_tagger.estimate("found.json").words[0].parts[0] == part


def test_a_copy_with_a_slip_is_known_by_how_it_differs_from_the_other_lines(books):
    books.label(n=0, blind=60)
    before, truth, (slip, *early) = books.estimate(), books.truth, sorted(books.sample.blind)
    code(
        books, dict.fromkeys(truth, YES) | {x: truth[x] for x in early} | {slip: OTHER[truth[slip]]}
    )
    part = books.estimate()
    assert (share(part), part.language_models[0].use) == (share(before), "like a copy")


def test_a_sample_that_was_chosen_by_the_labels_is_not_random(books):
    random = np.random.default_rng(0)
    code(books, labels := {line: random.choice([YES, NO]) for line in sorted(books.truth)})
    chosen = [line for line in labels if labels[line] == YES][:40]
    with pytest.raises(sense_tagger.SenseTaggerError, match="have the model-labelled label"):
        books.bring(books.rows_for(chosen), random=True)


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
    code(books, truth | {blind[1]: OTHER[truth[blind[1]]]}, "other")
    assert books.estimate().language_models[1].use == "second try"
    code(books, truth)
    after = books.estimate()
    assert (share(after), after.model) == (before, "bundled")


def test_labels_on_some_lines_serve_if_they_came_before_the_draw(books):
    some = dict(list(books.truth.items())[:100])
    code(books, some)
    books.label(n=0, blind=60)
    part = books.estimate()
    assert (part.lines.model_labelled, part.language_models[0].use) == (100, "predictions")
    assert holds(part, 0.5)


def test_labels_that_were_changed_on_the_blind_lines_do_not_serve(books):
    first, second, *_ = sorted(row["id"] for row in books.label(n=0, blind=40))
    before, truth = share(books.estimate()), books.truth
    code(books, truth | {line: OTHER[truth[line]] for line in (first, second)})
    code(books, {second: truth[second]})
    after = books.estimate()
    assert (share(after), after.language_models[0].use) == (before, "changed")


@given(st.floats(0, 1))
def test_disagreement_is_never_sampled_less_than_agreement(confidence):
    coded, ours = np.array([0, 0, -1]), np.array([0, 1, 1])
    pairs, both = with_second_opinion(coded, ours, np.full(3, confidence))
    assert len({*pairs}) == 3 and spread(both)[1] > spread(both)[0] and both[2] == confidence


def test_labels_in_a_new_column_of_tags_file(books):
    sense_tagger.tag(books.name, "ours.csv", "see")
    labels = too_many(books)
    rows = [row | {"gpt": labels[row["id"]]} for row in read_rows("ours.csv")]
    assert books.bring(rows, origin=MODEL_LABELLED, columns="sense=group").predictions == 300
    with pytest.raises(sense_tagger.SenseTaggerError, match="'gpt' sounds like a language model"):
        books.bring(rows, columns="sense=gpt")
    assert books.bring(rows, origin=MODEL_LABELLED, columns="sense=gpt").model_labelled == 300
    assert share(books.estimate()).value == 0.55
    assert "pre-annotate" in sense_tagger.status().next


def test_one_table_with_its_labels_and_peoples_sample(books):
    truth, labels, texts = books.truth, too_many(books), books.lines
    sample = {row["id"] for row in books.at_random(100)}
    rows = [
        {"text": sentence_of(line), "theirs": labels[x], "group": truth[x] * (x in sample)}
        for x, line in texts.items()
    ]
    file = write_rows(rows)
    sense_tagger.import_labels("table", file, "see", origin=MODEL_LABELLED, columns="sense=theirs")
    sense_tagger.import_labels("table", file, "see", random=True)
    (part,) = sense_tagger.estimate("table").words[0].parts
    assert (part.lines.blind, part.language_models[0].counts[YES]) == (100, 0.55)
    assert holds(part, 0.5) and part.model == MODEL_LABELLED
