"""Rounds on a real Doccano, and what people do to them."""

import csv
import json
import os
import shutil
import stat
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest
import requests
from doccano_helpers import Page, answers_in_store, stored

import sense_tagger
from sense_tagger import SenseTaggerError
from sense_tagger.annotation.doccano.client import Doccano, DoccanoError
from sense_tagger.annotation.doccano.server import LocalServer
from sense_tagger.tables.table import write_table
from sense_tagger.workspace.opening import open_corpus
from sense_tagger.workspace.rounds import Kind, State
from sense_tagger.workspace.sample import Sample
from sense_tagger.workspace.store import open_workspace


@pytest.fixture
def loop(served, essays):
    class Loop:
        workspace, corpus = served, essays

        def start(self, **options):
            options = {"n": 4, "blind": 2, "annotators": ["annotator"]} | options
            rounds = sense_tagger.pre_annotate(essays, "see", workspace=served, **options).rounds
            return [Page(served, each) for each in rounds]

        def teach(self, **options):
            return sense_tagger.teach(essays, "see", workspace=served, **options)

        def stored(self):
            return stored(served, essays)

        def notices(self):
            words = sense_tagger.status(essays.name, workspace=served).words
            return " ".join(notice for word in words for notice in word.notices)

    return Loop()


def test_an_open_round_is_not_pushed_twice_and_unconfirmed_pre_labels_are_no_labels(loop):
    (page,) = loop.start()
    loop.start()
    taught = loop.teach()
    examples = page.examples()
    assert len(examples) == 6 == taught.rounds[0].lines
    assert sum(bool(page.chosen(example)) for example in examples) == 4
    assert all(example["meta"].keys() == {"key"} for example in examples)
    assert taught.words[0].labels == 0 and not loop.stored()[0].labelling.history


def test_a_changed_decision_is_added_and_unconfirming_withdraws_nothing(loop):
    (page,) = loop.start()
    first, second, third = page.examples()[:3]
    page.answer([first, second], "perceptual")
    page.answer([third], "unsure")
    assert loop.teach(n=0, blind=0).words[0].unsure == 1
    page.choose(first, "reference")
    page.confirm(second)
    assert loop.teach().words[0].labels == 1
    assert loop.teach().words[0].labels == 0
    sample, sendings = loop.stored()
    history = [
        [
            set(label.senses)
            for label in sample.labelling.history[sendings[each["meta"]["key"]].line.id]
        ]
        for each in (first, second, third)
    ]
    assert history == [[{"eyes"}, {"reference"}], [{"eyes"}], [set()]]


def test_blind_labels_never_train(loop):
    # Other tests' blind lines are in the same essays, and would not train here either.
    for number, file in enumerate(loop.corpus.iterdir()):
        file.write_text(" ".join(f"At mile {number}{n} we saw a heron." for n in range(5)))
    (page,) = loop.start(n=3, blind=3)
    page.answer(page.examples(), "perceptual")
    model = loop.teach(n=0, blind=0).words[0].model
    sample, sendings = loop.stored()
    blind = {each.line.id for each in sendings.values() if each.kind == Kind.BLIND}
    nlp = sense_tagger.load(loop.workspace, model=model)
    learned = nlp.get_pipe("sense_tagger").taggers["see"].trained_on
    assert sample.blind.keys() == blind and len(blind) == 3
    assert sample.training.keys() <= learned and not blind & learned


def test_deleting_editing_and_renaming_in_doccano_loses_and_misplaces_nothing(loop):
    (page,) = loop.start()
    pulled, edited, deleted, renamed, blank, _ = page.examples()
    page.answer([pulled], "perceptual")
    loop.teach(n=0, blind=0)
    page.answer([edited, renamed], "meet")
    page.admin.delete_examples(page.id, [pulled["id"], deleted["id"]])
    base = f"{page.admin.baseurl}{page.path}"
    page.admin.session.patch(f"{base}/examples/{edited['id']}", json={"text": "I see otherwise."})
    meet = page.label_types()["meet"]["id"]
    page.admin.session.patch(f"{base}/category-types/{meet}", json={"text": "visit"})
    page.admin.session.delete(f"{base}/examples/{blank['id']}/categories")
    page.confirm(blank)
    loop.teach(n=2)
    sample, sendings = loop.stored()
    senses = {line: set(label.senses) for line, label in sample.labelling.in_force.items()}
    assert senses == {
        sendings[pulled["meta"]["key"]].line.id: {"eyes"},
        sendings[renamed["meta"]["key"]].line.id: {"meet"},
    }
    assert all(what in loop.notices() for what in ("deleted", "edited", "renamed", "none of our"))
    assert len(page.label_types()) == 6


def test_a_deleted_project_keeps_its_labels_and_its_blind_lines_are_sent_again(loop):
    (page,) = loop.start(n=2, blind=3)
    page.answer(page.examples()[:1], "perceptual")
    loop.teach(n=0, blind=0)
    before = loop.stored()[1].values()
    lost = {s.line.id for s in before if s.kind == Kind.BLIND and s.state == State.OPEN}
    page.admin.delete_project(page.id)
    (again,) = loop.teach(n=0, blind=0).rounds
    sample, sendings = loop.stored()
    assert Page(loop.workspace, again).id != page.id and len(sample.labelling.in_force) == 1
    assert {s.line.id for s in sendings.values() if s.state == State.OPEN} == lost
    assert "project of annotator was deleted" in loop.notices()


@pytest.mark.parametrize("arrives", [0, 1, 2])
def test_a_push_that_fails_is_finished_with_no_line_doubled(loop, monkeypatch, arrives):
    import_rows = Doccano.import_rows

    def fail(client, project, rows):
        for _ in range(arrives):
            import_rows(client, project, rows[:4])
        raise DoccanoError("The connection broke.")

    with monkeypatch.context() as patched, pytest.raises(SenseTaggerError):
        patched.setattr(Doccano, "import_rows", fail)
        loop.start()
    (page,) = loop.start()
    assert sorted(each["meta"]["key"] for each in page.examples()) == sorted(loop.stored()[1])
    assert len(page.examples()) == 6


def test_the_underline_is_on_the_target_whatever_comes_before(loop):
    for file in loop.corpus.iterdir():
        file.unlink()
    before = ["😀😀 Look", "Cafe\u0301 nai\u0308ve", "One\r\ntwo", "Far\u2028off", "=1+1 <b>"]
    text = "\n\n".join(f"{start}, I saw number {n} go by." for n, start in enumerate(before))
    (loop.corpus / "odd.txt").write_bytes(text.encode())
    (page,) = loop.start(n=50)
    assert len(page.examples()) == 5
    for example in page.examples():
        (span,) = page.client.get(f"{page.path}/examples/{example['id']}/spans")
        units = example["text"].encode("utf-16-le")
        assert units[2 * span["start_offset"] : 2 * span["end_offset"]].decode("utf-16-le") == "saw"
    page.answer(page.examples(), "perceptual")
    assert loop.teach().rounds == []
    lines = [label.line for label in loop.stored()[0].labelling.in_force.values()]
    assert [text[line.start : line.end] for line in lines] == ["saw"] * 5


def test_a_repeated_sentence_is_sent_once_and_counted_each_time(loop, tmp_path):
    for file in loop.corpus.iterdir():
        file.unlink()
    for number in range(6):
        (loop.corpus / f"{number}.txt").write_text("Now I see what the matter is.")
    (page,) = loop.start(n=5, blind=0)
    assert len(page.examples()) == 1
    assert sense_tagger.tag(loop.corpus, tmp_path / "o.csv", workspace=loop.workspace).lines == 6


def test_all_sends_every_line_once_with_every_sense_on_offer(loop):
    (page,) = loop.start(send_all=True, senses=True)
    loop.start(send_all=True)
    (words,) = (
        w
        for w in sense_tagger.status(loop.corpus.name, workspace=loop.workspace).words
        if w.word == "see"
    )
    sendings = loop.stored()[1].values()
    assert len(page.examples()) == len({s.line.id for s in sendings}) == words.lines
    assert sum(s.pre_label is None for s in sendings) == 2
    assert {"eyes", "bet", "other-word", "unsure"} <= page.label_types().keys()


def test_a_team_shares_blind_lines_first_and_a_dispute_waits_for_adjudication(loop):
    for name in ("first", "second"):
        sense_tagger.add_user(name, workspace=loop.workspace)
    first, second = loop.start(n=2, blind=2, annotators=["first", "second"], overlap=0.75)
    sent = [(s.line.id, s.kind) for s in loop.stored()[1].values()]
    assert len(sent) == 7 and all(sent.count(each) == 2 for each in sent if each[1] == Kind.BLIND)
    first.answer(first.examples(), "perceptual")
    second.answer(second.examples(), "non-perceptual")
    with pytest.raises(DoccanoError):
        first.client.get(f"{first.path}/examples/{second.examples()[0]['id']}/categories")

    assert loop.teach(n=0, blind=0).words[0].disputed == 3
    assert len(loop.stored()[0].training) == 1 and not second.waiting()
    first.answer(first.waiting(), "meet")
    assert loop.teach().words[0].disputed == 0
    assert (
        sum(label.senses == {"meet"} for label in loop.stored()[0].labelling.in_force.values()) == 3
    )


def test_watch_teaches_when_the_round_is_finished(loop):
    (page,) = loop.start(n=2, blind=1)
    annotating = threading.Timer(1, page.answer, [page.examples(), "perceptual"])
    annotating.start()
    taught = next(sense_tagger.watch(loop.corpus, "see", workspace=loop.workspace))
    annotating.join()
    assert taught.words[0].labels == 3 and len(page.waiting()) == 3


def test_nothing_is_given_up_without_a_login_and_annotators_cannot_administer(loop):
    (page,) = loop.start()
    loop.teach()
    server = LocalServer(loop.workspace)
    anyone = requests.Session()
    anyone.trust_env = False
    export = next((server.home / "media").glob("*.zip"))
    assert anyone.get(f"{server.url()}/{page.path}/examples").status_code == 403
    assert (
        anyone.post(f"{server.url()}/v1/fp/process/", files={"filepond": b"x"}).status_code == 403
    )
    assert not anyone.get(f"{server.url()}/media/{export.name}").content.startswith(b"PK")
    for refused in (
        lambda: page.client.export_rows(page.id, False),
        lambda: page.client.create_user("other", "a-long-password-1"),
        lambda: page.client.delete_examples(page.id, [page.examples()[0]["id"]]),
    ):
        with pytest.raises(DoccanoError, match="does not let"):
            refused()
    kept = server.read_secrets()
    # Windows has access lists in place of these bits.
    if os.name != "nt":
        assert stat.S_IMODE((server.home / "secrets.json").stat().st_mode) == 0o600
    for file in (server.home / "server.log", loop.workspace / "store.sqlite3"):
        assert all(
            x.encode() not in file.read_bytes() for x in (kept.admin, *kept.annotators.values())
        )


def test_someone_elses_doccano_and_a_wrong_password(served, essays, monkeypatch):
    server = LocalServer(served)
    monkeypatch.setenv("DOCCANO_USERNAME", "admin")
    monkeypatch.setenv("DOCCANO_PASSWORD", "wrong")
    with pytest.raises(SenseTaggerError, match="refused the password"):
        sense_tagger.pre_annotate(essays, "see", url=server.url())
    monkeypatch.setenv("DOCCANO_PASSWORD", server.read_secrets().admin)
    options = {"n": 2, "blind": 1, "url": server.url(), "annotators": ["annotator"]}
    page = Page(served, sense_tagger.pre_annotate(essays, "see", **options).rounds[0])
    page.answer(page.examples(), "perceptual")
    assert sense_tagger.teach(essays).words[0].labels == 3
    assert not sense_tagger.server_status().running


def test_url_can_be_undone_even_when_that_server_is_out_of_reach(served, essays, monkeypatch):
    server = LocalServer(served)
    monkeypatch.setenv("DOCCANO_USERNAME", "admin")
    monkeypatch.setenv("DOCCANO_PASSWORD", server.read_secrets().admin)
    options = {"n": 0, "blind": 3, "url": server.url(), "annotators": ["admin"]}
    sense_tagger.pre_annotate(essays, "see", **options)
    monkeypatch.delenv("DOCCANO_PASSWORD")
    try:
        assert sense_tagger.withdraw(essays.name).words[0].lines == 3
        (here,) = sense_tagger.pre_annotate(essays, "see", url="local", blind=1).rounds
        own = LocalServer(Path("workspace").resolve())
        assert here.url.startswith(own.url()) and (here.annotator, here.lines) == ("annotator", 4)

        # A server that another release started is replaced, at the same address.
        address, before = own.home / "address.json", own.processes()
        older = {k: v for k, v in json.loads(address.read_text()).items() if k != "edition"}
        address.write_text(json.dumps(older))
        assert sense_tagger.teach(essays).rounds == [here]
        # On Windows a server is two processes: the venv's launcher, and the Python that it starts.
        after = own.processes()
        assert len(after) == (2 if os.name == "nt" else 1) and not set(after) & set(before)
    finally:
        sense_tagger.stop_server()


def test_a_withdrawn_round_that_nobody_began_is_as_if_never_sent(loop):
    (page,) = loop.start(n=3, blind=8)
    (found,) = sense_tagger.withdraw(loop.corpus.name, workspace=loop.workspace).words
    assert (found.lines, found.owed) == (11, 0)
    assert not page.examples() and not loop.stored()[0].draws and not loop.notices()
    (again,) = loop.start(n=1, blind=2)
    assert len(again.examples()) == 3


def test_a_withdrawn_round_keeps_its_answers_and_the_rest_comes_back_in_order(loop):
    (page,) = loop.start(n=3, blind=6)
    order = [each.line.id for each in loop.stored()[1].values()]
    page.answer(page.examples()[:4], "perceptual")
    (found,) = sense_tagger.withdraw(loop.corpus.name, workspace=loop.workspace).words
    assert (found.lines, found.owed, len(page.examples())) == (5, 5, 4)
    sample = loop.stored()[0]
    assert sample.labelling.in_force.keys() == set(order[:4]) >= sample.reached
    loop.start(n=0, blind=1)
    sendings = loop.stored()[1]
    assert [sendings[each["meta"]["key"]].line.id for each in page.waiting()][:5] == order[4:]


def test_a_choice_that_the_word_has_lost_keeps_the_meaning_of_its_answers(loop):
    word = f"bank{loop.corpus.name[-8:]}"
    (loop.corpus / "days.txt").write_text(" ".join(f"Day {n}: the {word}." for n in range(3)))
    here = {"workspace": loop.workspace}
    sense_tagger.add_word(word, forms=word, senses=["loan", "vault", "river"], **here)
    plan = {"n": 0, "blind": 3, "annotators": ["annotator"]}
    page = Page(
        loop.workspace, *sense_tagger.pre_annotate(loop.corpus, word, **plan, **here).rounds
    )
    page.answer(page.examples()[:1], "loan")
    sense_tagger.add_word(word, merge={"money": ["loan", "vault"]}, **here)
    page.answer(page.examples()[1:2], "vault")
    page.answer(page.examples()[2:], "river")
    assert not sense_tagger.teach(loop.corpus, word, n=0, blind=0, **here).notices
    found = answers_in_store(loop.workspace, loop.corpus, word)
    assert found == [[{"money"}], [{"money"}], [{"river"}]]


def test_not_this_word_is_offered_for_aware_and_counts_in_no_share(essays):
    sense_tagger.pre_annotate(essays, "aware", n=0, blind=99, output="round.csv")
    with Path("round.csv").open(encoding="utf-8-sig") as file:
        rows = list(csv.DictReader(file))
    assert "other-word" in rows[0]["choices"]
    answers = ["other-word", *["non-perceptual"] * (len(rows) - 1)]
    filled = [{**row, "your_sense": answer} for row, answer in zip(rows, answers, strict=True)]
    write_table(Path("filled.csv"), list(rows[0]), [list(row.values()) for row in filled])
    assert sense_tagger.import_labels(essays, "filled.csv").added == len(rows)
    assert sense_tagger.teach(essays).progress[0].done
    shares = sense_tagger.estimate(essays, "aware").words[0].parts[0].groups
    assert {x.name: x.share.value for x in shares} == {
        "perceptual": 0,
        "non-perceptual": 1,
    }


def test_agreement_after_a_round_of_senses_tells_fine_senses_apart_and_shows_the_target(loop):
    names = [f"{loop.corpus.name}-{letter}" for letter in "ab"]
    for name in names:
        sense_tagger.add_user(name, workspace=loop.workspace)
    first, second = loop.start(n=0, blind=4, senses=True, annotators=names, overlap=1)
    first.answer(first.examples(), "understand")
    second.answer(second.examples()[:1], "regard")
    second.answer(second.waiting(), "understand")
    loop.teach(n=0, blind=0)
    (found,) = sense_tagger.agreement(loop.corpus, "see", workspace=loop.workspace).words
    (differing,) = found.disagreements
    with open_workspace(loop.workspace) as space:
        sample = Sample(*open_corpus(space, loop.corpus, "see"))
        blind = list(sample.measuring)
        stands_for = 1 / sample.design(blind).chance
    agreeing = 1 - stands_for[blind.index(differing.id)] / stands_for.sum()
    assert len(blind) == 4
    assert {m.level: m.raw.value for m in found.measures}["fine senses"] == pytest.approx(agreeing)
    line = loop.stored()[0].labelling.history[differing.id][0].line
    assert f"[{line.target}]" in differing.excerpt and len(differing.excerpt) < 320


def test_an_expired_login_is_renewed(served):
    server = LocalServer(served)
    client = Doccano(server.url(), "admin", server.read_secrets().admin)
    client.session.headers["Authorization"] = "Token expired"
    assert client.get_me()["username"] == "admin"


@pytest.mark.parametrize(
    ("status", "message"),
    [(200, "not answer as Doccano"), (500, "error 500"), (None, "not answer at")],
)
def test_a_server_that_answers_with_html_an_error_or_nothing(status, message):
    class Broken(BaseHTTPRequestHandler):
        def do_POST(self):
            if status:
                self.send_response(status)
                self.send_header("Content-Type", "text/html")
                self.end_headers()
                self.wfile.write(b"<html></html>")

    with ThreadingHTTPServer(("127.0.0.1", 0), Broken) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        with pytest.raises(SenseTaggerError, match=message):
            Doccano(f"http://127.0.0.1:{server.server_port}", "name", "password")
        server.shutdown()


def test_a_moved_workspace_opens_with_its_doccano_data(essays, tmp_path):
    project = tmp_path / "project"
    shutil.copytree(essays, project / "texts")
    try:
        made = sense_tagger.pre_annotate(
            project / "texts", "see", n=2, blind=1, workspace=project / "w"
        )
        page = Page(project / "w", made.rounds[0])
        page.answer(page.examples(), "perceptual")
    finally:
        sense_tagger.stop_server(workspace=project / "w")
    moved = project.rename(tmp_path / "moved here") / "w"
    try:
        assert sense_tagger.teach("texts", workspace=moved).words[0].labels == 3
    finally:
        sense_tagger.stop_server(workspace=moved)
