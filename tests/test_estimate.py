"""`estimate` on workspaces in each state that the loop can leave them in."""

import csv
import json
import shutil
import subprocess
import sys
from dataclasses import astuple, replace
from pathlib import Path

import pytest
from doccano_helpers import Page, stored
from study_helpers import ESSAYS, Study, truth
from typer.testing import CliRunner

import sense_tagger
from sense_tagger import SenseTaggerError
from sense_tagger.cli.app import app
from sense_tagger.lines import MODEL_LABELLED, Label
from sense_tagger.statistics.shares.parts import matching
from sense_tagger.workspace.labels import add_labels
from sense_tagger.workspace.rounds import Kind, read_sendings


@pytest.fixture
def study():
    made = Study()
    yield made
    made.space.close()


def share(part):
    return part.groups[0].share


def holds(part, value):
    return share(part).low <= value <= share(part).high


def printed(*arguments):
    result = CliRunner().invoke(app, ["estimate", *arguments], catch_exceptions=False)
    return " ".join(result.stdout.split())


def write_labels(name, senses):
    with Path(name).open("w", newline="") as file:
        rows = ((f"On day {n} we see the point.", s, "AB"[n % 2]) for n, s in enumerate(senses))
        csv.writer(file).writerows([("text", "sense", "Shelf mark"), *rows])
    return name


def test_with_no_blind_line_it_is_the_models_count(study):
    study.answer(study.send(uncertain=list(study.lines)[:10]))
    part = study.whole()
    assert part.basis == "model" and share(part).low is None and part.more_blind_lines > 0
    assert share(part).value == part.groups[0].model_share
    assert "the model's count" in printed("essays", "-w", "see")


def test_blind_lines_correct_the_model_and_all_lines_give_the_truth(study):
    study.answer(study.send(blind=30))
    first = study.whole()
    study.answer(study.send(blind=70))
    second = study.whole()
    assert first.preliminary and not second.preliminary
    assert holds(first, study.true_share()) and holds(second, study.true_share())
    assert share(second).high - share(second).low < share(first).high - share(first).low
    study.answer(study.send(blind=1000))
    last = study.whole()
    assert last.basis == "count" and share(last).value == pytest.approx(study.true_share())
    rate = 1e6 * study.true_share() * len(study.lines) / last.words
    assert last.groups[0].per_million.value == pytest.approx(rate)


def test_a_round_that_nobody_has_begun_changes_no_figure(study):
    study.answer(first := study.send(blind=60))
    before, were_blind = study.whole(), [each.line.id for each in first]
    others = [line for line in study.lines if line not in were_blind]
    second = study.send(uncertain=were_blind[:8] + others[:30], blind=20)
    after = study.whole()
    assert after.groups == before.groups
    assert (after.lines.blind, after.lines.waiting, after.lines.skipped) == (60, 28, 0)

    study.answer(second[:20])
    begun = study.whole()
    left = sum(each.kind == Kind.UNCERTAIN for each in second[20:])
    assert begun.lines.counted == 38 - left and begun.lines.unsampled >= left
    assert holds(begun, study.true_share())


def test_a_round_gives_back_just_the_blind_lines_that_it_took_until_it_is_begun(study):
    blind = [each.line.id for each in study.send(blind=60)]
    others = [line for line in study.lines if line not in blind]
    study.answer(read_sendings(study.dataset)[:55])
    # The model in use learns none of this round, as when `teach` keeps a retrained one aside.
    study.answer(study.send(uncertain=blind[:5] + others[:5]))
    before, roles = study.whole(), study.sample.roles
    sent = study.send(
        uncertain=blind[5:10] + blind[-2:] + [x for x in others if x not in roles][:5]
    )
    after = study.whole()
    assert after.groups == before.groups and after.lines.blind == before.lines.blind == 55
    study.answer([each for each in sent if each.kind == Kind.UNCERTAIN])
    assert study.whole().lines.blind == 50


def test_skipped_lines_widen_the_interval_and_lines_not_reached_do_not(study):
    sent = study.send(blind=80)
    hard = [each for each in sent[:59] if truth(each.line) == "eyes"][:15]
    study.answer([each for each in sent[:60] if each not in hard])
    skipping = study.whole()
    assert (skipping.lines.skipped, skipping.lines.waiting) == (15, 20)
    study.answer(hard)
    full = study.whole()
    assert share(skipping).value < share(full).value
    assert share(skipping).high == pytest.approx(share(full).high)


def test_new_documents_are_not_judged_by_the_old_sample(study):
    study.answer(study.send(blind=1000))
    old = len(study.lines)
    study.grow(ESSAYS[8:])
    new = (len(study.lines) - old) / len(study.lines)
    for blind in (0, 1000):
        sent = study.send(blind=blind)
        part = study.whole()
        assert share(part).high - share(part).low > 0.9 * new and holds(part, study.true_share())
    study.answer(sent)
    assert study.whole().basis == "count"


def test_the_rest_is_a_sample_as_far_as_it_is_answered(study):
    sent = study.send(blind=20, rest=True)
    study.answer(sent[:25])
    early = study.whole()
    assert (early.lines.blind, early.lines.counted) == (25, 0)
    study.answer(sent[25:150])
    late = study.whole()
    assert late.lines.blind == 150 and holds(late, study.true_share())
    assert share(late).high - share(late).low < 0.15


def test_unsure_disputed_and_other_word_lines_count_in_no_share(study):
    sent = study.send(blind=1000)
    study.answer(sent[:100], lambda line: "eyes")
    study.answer(sent[100:110], lambda line: "unsure")
    study.answer(sent[110:130], lambda line: "other-word")
    study.answer(sent[130:], lambda line: "understand")
    second = [(sent[0].line, "regard"), (sent[1].line, "meet")]
    add_labels(study.space, "essays", [Label(line, frozenset([s]), "bo") for line, s in second])
    part, no = study.whole(), len(sent) - 130
    assert (part.lines.unsure, part.lines.disputed) == (10, 2)
    assert share(part).value == pytest.approx(99 / (99 + no))
    assert part.groups[0].unsure_range == pytest.approx((99 / (110 + no), 110 / (110 + no)))
    assert part.without_contested[0].share.value == pytest.approx(98 / (98 + no))


def test_model_labelled_training_labels_are_not_counted(study):
    study.answer(sent := study.send(blind=40))
    before, blind = study.whole(), {each.line.id for each in sent}
    others = [line for line in study.lines.values() if line.id not in blind]
    labels = [Label(line, frozenset(["eyes"]), "llm", MODEL_LABELLED) for line in others]
    add_labels(study.space, "essays", labels)
    after = study.whole()
    assert replace(after, language_models=[]) == before
    assert [each.use for each in after.language_models] == ["partial"]


def test_parts_are_corrected_within_themselves(study):
    james = {essay.name for essay in ESSAYS[::2]}

    def by_author(line):
        return "eyes" if any(name.startswith(line.doc) for name in james) else "understand"

    study.answer(study.send(blind=120), by_author)
    found = study.estimate(by="Author", over_documents=True)
    whole, calkins, william = found.parts
    assert share(calkins).value < 0.05 and share(william).value > 0.95
    assert calkins.words + william.words == whole.words
    assert found.differences[0].first == "essays: Mary Calkins"
    assert found.differences[0].difference.high < -0.8
    for where in ("author=james", "author!=calkins"):
        assert study.whole(where=where).groups == william.groups
    check = whole.documents
    assert sum(each.lines for each in check.documents) == len(study.lines)
    without = study.whole(where=f"doc!={check.documents[0].doc}")
    assert check.documents[0].share_without == pytest.approx(share(without).value)
    assert check.over_documents.low < check.lowest < share(whole).value < check.highest
    assert "first less second" in printed("essays", "-w", "see", "--by", "author", "--senses")


def test_notes_can_be_left_out():
    Path("book.xml").write_text(
        '<TEI xmlns="http://www.tei-c.org/ns/1.0"><text><body><p>We see the red lamp.'
        "<note>But see page 3.</note> They saw it too.</p></body></text></TEI>"
    )
    parts = (sense_tagger.estimate("book.xml", notes=n).words[0].parts[0] for n in (True, False))
    assert [part.lines.total for part in parts] == [3, 2]


def test_a_fine_sense_needs_labels_that_tell_it_apart(study):
    study.answer(sent := study.send(blind=60))
    found = study.estimate()
    senses = {each.name: each.share for each in found.parts[0].senses}
    assert senses["eyes"] and senses["meet"] and not senses["imagine"] and not found.need_finer
    moved = study.estimate(regroup="imagine=perceptual")
    coarse = {each.line.id for each in sent if truth(each.line) != "eyes"}
    assert share(moved.parts[0]) is None and set(moved.need_finer["essays"]) == coarse
    assert share(study.whole(regroup={"reference": "non-perceptual"}))


def test_imported_labels_are_random_only_where_the_user_says_so():
    file = write_labels("labels.csv", ["eyes"] * 30 + ["imagine"] * 10 + ["regard"] * 20)
    sense_tagger.import_labels("picked", file)
    sense_tagger.import_labels("drawn", file, random=True)
    found = sense_tagger.estimate(["picked", "drawn"], regroup="imagine=perceptual")
    picked, drawn = found.words[0].parts
    assert picked.basis == "count" and share(picked).low is None
    assert (share(drawn).low, share(drawn).high) == pytest.approx((0.5406, 0.7727), abs=1e-4)
    assert drawn.groups[0].per_million is None
    assert len(sense_tagger.estimate("drawn", by="shelf_mark").words[0].parts) == 3


def test_any_word_has_shares():
    rows = [
        f"The {n}th bank was near.,{'river' if n < 3 else ['money', 'row'][n % 2]}"
        for n in range(9)
    ]
    Path("bank.csv").write_text("\n".join(["text,sense", *rows]))
    sense_tagger.import_labels("banks", "bank.csv", "bank")
    groups = sense_tagger.estimate("banks").words[0].parts[0].groups
    assert {g.name: g.share.value for g in groups} == dict.fromkeys(
        ["river", "money", "row"], 1 / 3
    )


def test_a_snapshot_has_no_text_and_gives_the_same_figures_anywhere(study):
    study.answer(study.send(uncertain=list(study.lines)[:10], blind=60))
    sense_tagger.import_labels("drawn", write_labels("l.csv", ["eyes", "regard"] * 5), random=True)
    live = sense_tagger.estimate(["essays", "drawn"], "see", margin=8, snapshot="finding.json")
    by_author = study.estimate(by="author")
    saved = Path("finding.json").read_text()
    assert "we see the point" not in saved
    assert not any(line.right[:25] in saved for line in study.lines.values() if line.right[25:])
    study.estimate(by="author", snapshot="parts.json")
    shutil.rmtree(study.folder)
    frozen = sense_tagger.estimate("finding.json", workspace="none")
    assert (frozen.words, frozen.query.margin) == (live.words, 8) and not Path("none").exists()
    james, drawn = sense_tagger.estimate("finding.json", where="author=James").words[0].parts
    assert james.groups == by_author.parts[2].groups and "no author" in drawn.chosen[0]
    assert sense_tagger.estimate("parts.json").words[0] == by_author
    Path("finding.json").write_text(json.dumps(json.loads(saved) | {"format": 99}))
    with pytest.raises(SenseTaggerError, match="upgrade"):
        sense_tagger.estimate("finding.json")
    Path("finding.json").write_text(saved[:500])
    with pytest.raises(SenseTaggerError, match="no snapshot"):
        sense_tagger.estimate("finding.json")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"by": "colour"}, "no field 'colour'.*author"),
        ({"where": "author=Kant"}, "Mary Calkins"),
        ({"where": "James"}, "NAME=VALUE"),
        ({"where": ["author=James", "year=1881"]}, "No line"),
        ({"regroup": "dream=perceptual"}, "no sense 'dream'"),
        ({"regroup": ["perceptual=other-word", "non-perceptual=other-word"]}, "no group"),
        ({"margin": 0.05}, "out of range"),
        ({"snapshot": "finding.csv"}, ".json"),
    ],
)
def test_mistakes_are_named(study, options, message):
    with pytest.raises(SenseTaggerError, match=message):
        study.estimate(**options)


def test_estimating_loads_neither_torch_nor_scikit_learn(study):
    study.estimate()
    code = "import sys, sense_tagger; sense_tagger.estimate('essays', 'see'); print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"torch", "sklearn", "spacy"} & set(loaded)


def test_a_margin_and_finer_labels_go_through_doccano(served, essays):
    common = {"workspace": served, "annotators": ["annotator"]}
    sense_tagger.pre_annotate(essays, "see", n=2, blind=2, **common)
    for _ in range(2):
        sent = sense_tagger.pre_annotate(essays, "see", margin=30, by="doc", **common)
    parts = (
        sense_tagger.estimate(essays, "see", by="doc", margin=30, workspace=served).words[0].parts
    )
    assert all(0 < part.more_blind_lines <= part.lines.waiting for part in parts[1:])
    assert sent.rounds[0].lines == 2 + parts[0].lines.waiting < 40
    page = Page(served, sent.rounds[0])
    page.answer(page.examples(), "non-perceptual")
    sense_tagger.pre_annotate(essays, "see", n=0, blind=0, **common)

    options = {"regroup": "imagine=perceptual", "workspace": served}
    asked = sense_tagger.estimate(essays, "see", send_finer=True, **options)
    [finer] = asked.rounds[essays.name]
    assert finer.lines == sent.rounds[0].lines and share(asked.words[0].parts[0]) is None
    page = Page(served, finer)
    page.answer(page.examples(), "imagine")
    sense_tagger.pre_annotate(essays, "see", n=0, blind=0, **common)
    [found] = sense_tagger.estimate(essays, "see", **options).words
    assert share(found.parts[0]).value == pytest.approx(1) and not found.need_finer
    assert len(stored(served, essays)[0].blind) == parts[0].lines.waiting


def test_a_settled_answer_does_not_come_back_in_a_later_dispute(study):
    study.answer(sent := study.send(blind=1000), lambda line: "eyes")
    settled = Label(sent[0].line, frozenset(["understand"]), "bo", settles=True)
    add_labels(study.space, "essays", [settled, Label(sent[0].line, frozenset(["regard"]), "cy")])
    part = study.whole()
    assert part.lines.disputed == 1 and share(part).value == pytest.approx(1 - 1 / len(sent))


def test_renaming_a_document_changes_no_figure_and_strands_no_waiting_line(study):
    sent = study.send(blind=80)
    study.answer(sent[:60])
    before = study.whole()
    for essay in list(study.folder.glob("*.txt"))[:3]:
        essay.rename(essay.with_stem(f"{essay.stem}-renamed"))
    after = study.whole()
    assert after.lines == before.lines and after.lines.waiting == 20
    assert astuple(share(after)) == pytest.approx(astuple(share(before)))


def test_an_authors_surname_comes_before_anothers_first_name():
    authors = ["William James", "James Sully", "James, Henry", "Mill, James"]
    assert matching("james", authors, people=True) == {"William James", "James, Henry"}
