"""Answers stay with their lines when Doccano is changed, restored or left behind."""

import socket
import sqlite3
import threading
import time
from contextlib import closing

import pytest
from doccano_helpers import Page, stored

import sense_tagger
from sense_tagger import SenseTaggerError
from sense_tagger.annotation.doccano.server import LocalServer
from sense_tagger.workspace.rounds import State
from sense_tagger.workspace.store import open_workspace


@pytest.fixture
def page(served, essays):
    plan = {"n": 3, "blind": 0, "annotators": ["annotator"]}
    return Page(
        served, sense_tagger.pre_annotate(essays, "see", workspace=served, **plan).rounds[0]
    )


@pytest.fixture
def pull(served, essays):
    """Pulls, and gives the number of labels and the notices."""

    def run():
        sense_tagger.pre_annotate(essays, "see", n=0, workspace=served)
        words = sense_tagger.status(essays.name, workspace=served).words
        notices = " ".join(notice for word in words for notice in word.notices)
        return len(stored(served, essays)[0].labelling.in_force), notices

    return run


def test_a_project_with_a_new_name_and_description_is_still_ours(page, pull):
    page.answer(page.examples(), "meet")
    page.admin.update_project(page.id, name="Week one", description="For the seminar")
    assert pull() == (3, "")


def test_a_moved_underline_gives_no_label_and_a_removed_or_added_one_does_no_harm(page, pull):
    moved, removed, added = (f"{page.path}/examples/{x['id']}/spans" for x in page.examples())
    for spans in (moved, removed, added):
        (span,) = page.client.get(spans)
        if spans != added:
            page.client.session.delete(f"{page.client.baseurl}{spans}/{span['id']}")
        if spans != removed:
            after = {"start_offset": span["end_offset"], "end_offset": span["end_offset"] + 1}
            page.client.post(spans, json={"label": span["label"], **after})
    page.answer(page.examples(), "meet")
    labels, notices = pull()
    assert labels == 2 and "edited in Doccano" in notices


def test_a_project_that_was_given_up_is_pulled_again_after_a_restore(served, essays, page, pull):
    page.answer(page.examples()[:2], "meet")
    database = LocalServer(served).home / "db.sqlite3"
    with closing(sqlite3.connect(database)) as live, closing(sqlite3.connect(":memory:")) as backup:
        live.backup(backup)
        page.admin.delete_project(page.id)
        labels, notices = pull()
        assert labels == 0 and "was deleted" in notices
        backup.backup(live)
    assert pull() == (2, "")
    assert [each.state for each in stored(served, essays)[1].values()][2] == State.OPEN


def test_lines_that_we_did_not_send_are_reported_and_left_alone(page, pull):
    page.admin.import_rows(page.id, [{"text": "I see.", "cats": [], "entities": [], "key": "k0"}])
    page.answer(page.examples(), "meet")
    labels, notices = pull()
    assert labels == 3 and "did not send" in notices and len(page.examples()) == 4


def test_a_project_that_stops_sharing_annotations_is_refused(page, pull):
    page.admin.update_project(page.id, collaborative_annotation=False)
    with pytest.raises(SenseTaggerError, match="turn that on again"):
        pull()


def test_a_server_that_was_left_does_not_hold_up_the_loop(served, essays, page, pull, monkeypatch):
    monkeypatch.setenv("DOCCANO_USERNAME", "admin")
    monkeypatch.setenv("DOCCANO_PASSWORD", "unused")
    # A port that is ours, and on which nothing listens.
    with socket.socket() as silent:
        silent.bind(("127.0.0.1", 0))
        with open_workspace(served) as space:
            gone = f"http://127.0.0.1:{silent.getsockname()[1]}"
            space.execute("UPDATE projects SET server = ? WHERE corpus = ?", gone, essays.name)
        assert "earlier server's answers could not be pulled" in pull()[1]


def test_an_export_waits_for_an_import_that_is_under_way(served, page):
    rows = [{"text": "I see.", "cats": [], "entities": [[2, 5, "target"]], "key": "k0"}] * 3000
    importing = threading.Thread(target=page.admin.import_rows, args=[page.id, rows])
    watcher = type(page.admin)(page.admin.url, "admin", LocalServer(served).read_secrets().admin)
    importing.start()
    while importing.is_alive() and watcher.progress(page.id)["total"] == 3:
        time.sleep(0.01)
    exported = watcher.export_rows(page.id, confirmed_only=False)
    importing.join()
    assert len(exported) == 3003 and all(row["entities"] for row in exported)
