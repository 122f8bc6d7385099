"""Ordinary sequences of commands that must not give a confident wrong figure."""

import logging
import random
from dataclasses import astuple
from pathlib import Path

import numpy as np
import pytest
from books_helpers import NO, YES, Books, holds, sentence_of, share, width
from study_helpers import read_rows, write_rows

import sense_tagger
from sense_tagger import SenseTaggerError
from sense_tagger.lines import MODEL_LABELLED
from sense_tagger.statistics.plan import density, stratify, take, top_up
from sense_tagger.statistics.randomness import why_not_random


@pytest.fixture
def books():
    return Books(a=(130, 20), b=(40, 210))


def test_a_second_coder_and_corrections_change_only_the_answers(books):
    rows = books.label(n=0, blind=60)
    before, roles = books.estimate(), books.sample.roles
    perceptual = [row["id"] for row in rows if row["your_sense"] == YES]
    books.bring(books.rows_for(perceptual), annotator="second")
    assert books.estimate().groups == before.groups and books.sample.roles == roles
    others = [row["id"] for row in rows if row["your_sense"] == NO]
    books.bring([{"id": line, "sense": "eyes"} for line in others[:5]])
    after = books.estimate()
    assert after.lines.blind == 60 and share(after).value > share(before).value + 0.03


def test_labels_that_come_after_a_draw_train_and_move_no_figure(books):
    drawn = {row["id"] for row in books.label(n=0, blind=60)}
    before = books.estimate()
    picked = [line for line, group in books.truth.items() if group == YES and line not in drawn]
    books.bring(books.rows_for(picked[:60]))
    assert sense_tagger.train("books").labels == {"see": 60}
    after = books.estimate()
    assert after.groups[0].share == before.groups[0].share and after.lines.labelled_later == 60
    books.bring(books.rows_for(books.lines), annotator="second")
    assert books.estimate().basis == "count" and share(books.estimate()).value == books.true_share


@pytest.mark.parametrize("growth", ["file", "form"])
def test_lines_that_come_after_a_random_import_are_unsampled(growth):
    books = Books(a=(180, 20))
    if growth == "form":
        sense_tagger.add_word("see", drop_forms=["saw", "seen"])
    rows, old = books.at_random(50), len(books.lines)
    books.bring(rows, random=True)
    books.write("b", 0, 200) if growth == "file" else sense_tagger.add_word("see", forms="saw")
    for _ in range(2):
        part = books.estimate()
        assert part.lines.unsampled >= (new := len(books.lines) - old) > 20
        assert holds(part, books.true_share) and width(part) > new / len(books.lines)
        books.bring(rows, random=True)
    books.label(n=0, blind=60)
    assert books.estimate().lines.unsampled < 10 and holds(books.estimate(), books.true_share)


@pytest.mark.parametrize("suffix", [".csv", ".xlsx"])
@pytest.mark.parametrize("with_corpus", [True, False])
def test_an_export_gives_the_same_figure_in_a_new_workspace(
    books, suffix, with_corpus, monkeypatch
):
    monkeypatch.setattr("sense_tagger.annotation.exported_draws._CELL_CHARACTERS", 60)
    books.label(n=10, blind=30)
    books.bring(
        books.answered(books.run(sense_tagger.teach, margin=7, where="doc=a.txt", blind=60))
    )
    books.run(sense_tagger.teach, margin=3)
    labels = sense_tagger.export_labels(output=f"all{suffix}").labels
    if with_corpus:
        books.add_to("new")
    for added in (labels, 0):
        imported = sense_tagger.import_labels("books", f"all{suffix}", workspace="new")
        assert (imported.added, imported.unused) == (added, [])
        for where in (None, "doc=a.txt"):
            here, there = (books.estimate(where=where, workspace=w) for w in ("workspace", "new"))
            assert there.lines == here.lines
            assert astuple(share(there)) == pytest.approx(astuple(share(here)))


def test_an_export_that_has_lost_its_draws_measures_nothing(books, caplog):
    books.label(n=0, blind=30)
    sense_tagger.export_labels(output="all.csv")
    books.add_to("new")
    cut = write_rows([row | {"draws": row["draws"][:-9]} for row in read_rows("all.csv")])
    assert sense_tagger.import_labels("books", cut, workspace="new").added == 30
    assert "cannot measure" in caplog.text and books.estimate(workspace="new").basis == "model"
    sense_tagger.import_labels("books", "all.csv", workspace="new")
    assert books.estimate(workspace="new").groups == books.estimate().groups


@pytest.mark.parametrize("name", ["books", "copy"])
@pytest.mark.parametrize("added_first", [True, False])
def test_two_exported_corpora_each_go_to_their_own(books, name, added_first):
    other = Books("other", a=(10, 10), c=(30, 60))
    books.label(n=0, blind=30)
    other.label(n=0, blind=25)
    sense_tagger.export_labels(output="all.csv")
    books.add_to("new")
    if added_first:
        other.add_to("new")
    imported = sense_tagger.import_labels(name, "all.csv", workspace="new")
    assert imported.by_corpus == {"books": {"see": 30}, "other": {"see": 25}}
    other.add_to("new")
    for each in (books, other):
        assert each.estimate(workspace="new").groups == each.estimate().groups


@pytest.mark.parametrize("trained_first", [True, False])
def test_a_line_that_measures_trains_under_no_other_name(books, trained_first):
    table = as_table(books, rows := books.at_random(60))
    sense_tagger.import_labels("table", write_rows([*table, {"text": "I see.", "group": NO}]))
    if trained_first:
        sense_tagger.train("table")
    books.bring(rows, random=True)
    part = books.estimate()
    assert (part.model, part.lines.blind) == ("bundled", 60) and holds(part, books.true_share)
    assert sense_tagger.train("table").labels == {"see": 1}
    assert (
        sense_tagger.teach("books", "see", n=0, blind=0, output="r.csv").words[0].training_labels
        == 1
    )
    assert sense_tagger.evaluate("table").words[0].lines == 61


def test_blanks_in_a_tagged_sample_are_skipped_or_not_reached(books):
    sense_tagger.tag("books", "sample.csv", "see", sample=100)
    rows = books.answered(read_rows("sample.csv"))
    hard = [row["id"] for row in rows[:59] if row["your_sense"] == YES][:12]
    blank = {*hard, *(row["id"] for row in rows[60:])}
    half = [row | {"your_sense": ""} if row["id"] in blank else row for row in rows]
    books.bring(sorted(half, key=lambda row: row["doc"]), random=True)
    part = books.estimate()
    assert (part.lines.blind, part.lines.skipped, part.lines.waiting) == (48, 12, 40)
    assert holds(part, books.true_share)
    again = [row["id"] for row in books.run(sense_tagger.pre_annotate, n=0, blind=5)]
    assert again == hard + [row["id"] for row in rows[60:65]]
    books.bring(rows, random=True)
    assert books.estimate().lines.blind == 100 and len(books.sample.measuring) == 100


def test_stopping_half_way_through_a_sorted_sample_leaves_the_rest_open(books):
    sense_tagger.tag("books", "sample.csv", "see", sample=100)
    rows = sorted(books.answered(read_rows("sample.csv")), key=lambda row: row["doc"])
    books.bring(rows[:40] + [row | {"your_sense": ""} for row in rows[40:]], random=True)
    assert books.estimate().lines.skipped > 50 and holds(books.estimate(), books.true_share)


@pytest.mark.parametrize(
    ("chosen", "reason"),
    [
        (lambda line: line.doc.startswith("a"), "have the document"),
        (lambda line: line.target == "see", "have the form"),
        (lambda line: line.start < 2500, "bunched|have the document"),
    ],
)
def test_rows_that_no_random_draw_would_give_are_refused(books, chosen, reason):
    ids = [key for key, line in books.lines.items() if chosen(line)]
    with pytest.raises(SenseTaggerError, match=f"No random draw.*({reason})"):
        books.bring(books.rows_for(random.Random(0).sample(ids, 50)), random=True)
    assert not books.sample.labelling.history


def test_a_random_sample_is_hardly_ever_refused():
    generator = np.random.default_rng(0)
    documents, forms = (np.sort(generator.geometric(p, 600)).astype(str) for p in (0.2, 0.6))
    samples = (generator.permutation(600) < size for size in generator.integers(1, 200, 150))
    assert not any(why_not_random(taken, documents, forms) for taken in samples)


@pytest.mark.parametrize("group", [NO, "figurative"])
def test_labels_from_before_a_sense_was_added_are_too_coarse_for_it(books, group):
    rows = books.label(n=0, blind=40, senses=False)
    sense_tagger.add_word("see", senses={"foresee": group})
    part = books.estimate()
    assert next(each for each in part.senses if each.name == "foresee").share is None
    assert (share(part) is None) == (group == "figurative")
    sense_tagger.export_labels(output="all.csv")
    sense_tagger.add_word("see", senses={"foresee": group}, workspace="new")
    sense_tagger.import_labels("books", "all.csv", workspace="new")
    assert [s.share for s in books.estimate(workspace="new").senses] == [
        s.share for s in part.senses
    ]
    if group == "figurative":
        again = books.run(sense_tagger.teach)
        assert {row["id"] for row in again if row["remark"]} == {row["id"] for row in rows}
        senses = {YES: "eyes", NO: "understand"}
        books.bring([r | {"your_sense": senses[r["your_sense"]]} for r in books.answered(again)])
        part = books.estimate()
        assert share(part) and (part.lines.blind, part.groups[0].coarse_labels) == (len(again), 0)


def test_model_labelled_lines_give_a_models_count(books):
    books.bring(books.at_random(200), origin=MODEL_LABELLED, random=True)
    table = write_rows(
        [{"text": f"On day {n} I see it.", "group": [YES, NO][n < 3]} for n in range(12)]
    )
    sense_tagger.import_labels("table", table, origin=MODEL_LABELLED, random=True)
    part, whole = sense_tagger.estimate(["books", "table"], "see").words[0].parts
    assert part.basis == whole.basis == "model" and share(part).low is share(whole).low is None
    assert (part.lines.model_labelled, share(whole).value) == (200, 0.75)


def test_documents_get_a_sound_figure_or_none_and_only_when_asked():
    books = Books(a=(70, 5), b=(20, 130), c=(20, 130), d=(2, 2))
    books.label(n=0, blind=40)
    assert books.estimate().documents is None
    found = {each.doc: each for each in books.estimate(documents=True).documents.documents}
    for doc, each in found.items():
        assert each.interval_without == share(books.estimate(where=f"doc!={doc}"))
    first, *_, last = sorted(found)
    assert found[first].interval_without.low < 42 / 304 < found[first].interval_without.high
    assert found[last].share is None


def bank_rows(sense, size):
    texts = {"money": "The bank lent {} pounds.", "river": "We sat {} hours on the river bank."}
    return [{"text": texts[sense].format(n + 2), "sense": sense} for n in range(size)]


def test_reading_installs_no_model_and_none_goes_stale_unnoticed(caplog):
    caplog.set_level(logging.INFO)
    sense_tagger.add_word("bank", forms=["bank"], senses=["money", "river"])
    sense_tagger.import_labels("few", write_rows(bank_rows("money", 3)))
    sense_tagger.ngrams("few", by="group")
    assert not sense_tagger.train("few").in_use
    sense_tagger.import_labels("many", write_rows(bank_rows("money", 30) + bank_rows("river", 30)))
    Path("new.txt").write_text("Reeds grew along the muddy bank of the river.")
    sense_tagger.tag("new.txt", "new.csv", "bank")
    assert read_rows("new.csv")[0]["sense"] == "river"
    assert sense_tagger.list_words("bank")[0].model is None
    sense_tagger.train(["few", "many"])
    assert not any(word.stale_model for word in sense_tagger.status().words)
    sense_tagger.import_labels("more", write_rows(bank_rows("river", 40)))
    sense_tagger.tag("new.txt", "new.csv", "bank")
    assert "sense-tagger train few many more --word bank" in caplog.text
    assert all(word.stale_model for word in sense_tagger.status().words)


def test_a_second_file_with_no_name_says_what_it_replaces(books, caplog):
    first = books.at_random(20)
    second = [row | {"group": YES} for row in first]
    assert books.bring(first).replaced == 0 and not caplog.text
    assert books.bring(second).replaced == (differing := sum(row["group"] == NO for row in first))
    assert "--annotator" in caplog.text
    for name, rows in (("ann", first), ("bo", second)):
        assert books.bring(rows, annotator=name).replaced == 0
    (found,) = sense_tagger.agreement("books").words
    assert len(found.disagreements) == differing and len(found.measures[0].pairs) == 1
    books.bring(first, annotator="bo")
    assert not books.sample.labelling.disputed


@pytest.mark.parametrize("between", [None, "round", "train"])
def test_a_forgotten_random_is_mended_unless_a_model_has_learned_the_lines(books, between):
    books.bring(rows := books.at_random(60))
    if between == "train":
        sense_tagger.train("books")
        with pytest.raises(SenseTaggerError, match="has learned 60"):
            books.bring(rows, random=True)
        assert books.estimate().basis == "model"
        return
    if between:
        books.label(n=0, blind=20)
    assert books.bring(rows, random=True).added == 0
    part = books.estimate()
    assert (part.lines.blind, part.lines.counted) == (80 if between else 60, 0)
    assert holds(part, books.true_share) and not books.sample.training


def test_her_earlier_picks_stay_out_of_a_random_sample_that_meets_them(books):
    picked = [line for line, group in books.truth.items() if group == YES][:120]
    books.bring(books.rows_for(picked))
    books.label(n=0, blind=10)
    books.bring(rows := books.at_random(100), random=True)
    part = books.estimate()
    assert {row["id"] for row in rows} & {*picked} and books.sample.measuring.isdisjoint(picked)
    assert part.lines.counted == 120 and holds(part, books.true_share)


def test_a_margin_for_a_word_with_no_model_is_a_plain_random_draw(books):
    sense_tagger.add_word("plain", forms=["see", "saw", "seen"], senses=["one", "two"])
    found = sense_tagger.pre_annotate("books", "plain", margin=20, output="round.csv")
    assert 15 <= found.rounds[0].lines <= 25 and found.progress[0].reachable
    assert not any(row["pre_label"] for row in read_rows("round.csv"))


def test_a_complete_concordance_is_not_widened_as_a_sample():
    rows = [{"left": f"At mile {n} we", "hit": "saw", "right": "a heron."} for n in range(30)]
    file, parts = write_rows(rows), []
    for complete in (None, True, None, False):
        sense_tagger.add_corpus("kwic", file, complete=complete)
        sense_tagger.tag("kwic", "all.csv")
        ids = [{"id": row["id"], "sense": "eyes"} for row in read_rows("all.csv")]
        sense_tagger.import_labels("kwic", write_rows(ids))
        parts.append(sense_tagger.estimate("kwic").words[0].parts[0])
    assert [part.basis for part in parts] == ["estimate", "count", "count", "estimate"]


def test_each_line_is_drawn_with_the_chance_that_is_stored_for_it():
    generator = np.random.default_rng(0)
    confidence, groups = 1 - generator.beta(0.4, 4, 300) / 2, generator.integers(2, size=300)
    strata = stratify(groups, confidence)
    drawn, stored = np.zeros((2, 300))
    for _ in range(1500):
        free, so_far = np.ones(300, bool), np.zeros(300)
        for size, rows in ((15, np.arange(100)), (45, np.arange(300))):
            wanted = density(strata[rows], confidence[rows])
            chances = top_up(wanted, so_far[rows], free[rows], size)
            taken = take(chances * free[rows], strata[rows], generator)
            assert len(taken) == size
            free[taken], so_far[rows] = False, so_far[rows] + (1 - so_far[rows]) * chances
        drawn, stored = drawn + ~free, stored + so_far
    assert np.abs((drawn - stored) / np.sqrt(stored)).max() < 4
    assert drawn[confidence < 0.8].mean() > 1.4 * drawn[confidence > 0.98].mean()


def test_accuracy_weights_blind_lines_by_their_chances(books):
    books.label(n=0, blind=40)
    rows = books.run(sense_tagger.pre_annotate, where="doc=a.txt", n=0, blind=100)
    wrong = {YES: NO, NO: YES}
    books.bring([row | {"your_sense": wrong[row["your_sense"]]} for row in books.answered(rows)])
    # Seven in ten blind lines are now errors, all from a book with under two fifths of the lines.
    figures = (
        sense_tagger.teach("books", "see", n=0, blind=0).words[0].after,
        sense_tagger.evaluate("books", model="bundled").words[0],
    )
    assert all(each.lines == 140 and 0.55 < each.accuracy < 0.8 for each in figures)
    assert all(each.high - each.low > 0.2 for each in figures)


def as_table(books, rows):
    lines = books.lines
    return [{"text": sentence_of(lines[row["id"]]), "group": row["group"]} for row in rows]


@pytest.mark.parametrize("answer", ["", "percetpual"])
def test_a_sampled_table_allows_its_blank_and_unreadable_rows_any_sense(books, answer):
    rows = as_table(books, books.at_random(200))
    hard = [row for row in rows if row["group"] == YES][::3]
    figures = []
    for table in ([row | {"group": answer} if row in hard else row for row in rows], rows):
        sense_tagger.import_labels("table", write_rows(table), random=True)
        figures.append(share(sense_tagger.estimate("table").words[0].parts[0]))
    with_gaps, whole = figures
    assert with_gaps.low < whole.low and with_gaps.high == pytest.approx(whole.high, abs=0.005)
    assert sense_tagger.train("table").labels == {"see": 200}


def test_a_measuring_line_does_not_train_through_its_lost_copy(books):
    file = write_rows(as_table(books, books.at_random(80)))
    sense_tagger.import_labels("late", file, random=True)
    sense_tagger.train("late")
    sense_tagger.add_corpus("late", books.folder)
    sense_tagger.import_labels("late", file, random=True)
    part = sense_tagger.estimate("late", "see").words[0].parts[0]
    assert part.model == "bundled" and part.lines.blind > 70
    assert (
        sense_tagger.teach("late", output="r.csv").words[0].training_labels <= 80 - part.lines.blind
    )


def test_giving_one_row_a_new_sense_leaves_the_others_too_coarse(books):
    senses = {YES: "eyes", NO: "understand"}
    rows = [{"id": row["id"], "sense": senses[row["group"]]} for row in books.at_random(60)]
    books.bring(rows, random=True)
    sense_tagger.add_word("see", senses={"foresee": NO})
    assert books.bring([rows[0] | {"sense": "foresee"}, *rows[1:]]).added == 1
    assert books.estimate().senses[-1].share is None
    books.bring([rows[0] | {"sense": "foresee"}, *rows[1:]], annotator="read again")
    assert books.estimate().senses[-1].share.value > 0


def test_an_imported_sample_keeps_its_figure_when_models_change_or_labels_move(books):
    books.bring(books.at_random(80), random=True)
    before = books.estimate().groups
    table = [{"text": f"At mile {n} we saw a heron.", "group": NO} for n in range(60)]
    sense_tagger.import_labels("table", write_rows(table))
    sense_tagger.train("table")
    sense_tagger.export_labels("books", output="all.csv")
    sense_tagger.import_labels("books", "all.csv", workspace="new")
    for workspace in ("workspace", "new"):
        assert astuple(share(books.estimate(workspace=workspace))) == pytest.approx(
            astuple(before[0].share)
        )


def test_rows_picked_by_the_models_answer_are_no_sample():
    books = Books(a=(150, 150))
    sense_tagger.tag("books", "all.csv", "see")
    ids = [row["id"] for row in read_rows("all.csv") if row["group"] == YES]
    with pytest.raises(SenseTaggerError, match="No random draw.*prediction"):
        books.bring(books.rows_for(random.Random(0).sample(ids, 30)), random=True)
    assert not books.sample.draws and not books.sample.labelling.history


def test_an_adjudicators_unsure_keeps_the_agreed_group_in_the_figure(books):
    rows = books.run(sense_tagger.pre_annotate, n=0, blind=20, annotators=["ann", "bo"], overlap=1)
    senses = {"ann": YES, "bo": "meet"}
    books.bring([row | {"your_sense": senses[row["annotator"]]} for row in rows])
    books.bring([row | {"your_sense": "unsure"} for row in books.run(sense_tagger.teach, blind=0)])
    part = books.estimate()
    assert (part.lines.blind, part.lines.unsure, part.lines.disputed) == (20, 0, 0)
