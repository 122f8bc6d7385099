"""What our Doccano, and our client for it, refuse."""

import pytest
import requests
from doccano_helpers import Page

import sense_tagger
from sense_tagger.annotation.doccano.client import DoccanoError, check_encrypted


def test_an_annotator_cannot_reach_anothers_lines_or_list_the_accounts(served, essays):
    names = [f"{essays.name}-{letter}" for letter in "ab"]
    for name in names:
        sense_tagger.add_user(name, workspace=served)
    plan = {"n": 0, "blind": 4, "annotators": names, "overlap": 0}
    rounds = sense_tagger.pre_annotate(essays, "see", workspace=served, **plan).rounds
    mine, theirs = (Page(served, each) for each in rounds)
    own, other = mine.examples()[0], theirs.examples()[0]
    mine.choose(own, "perceptual")
    session, base = mine.client.session, f"{mine.client.baseurl}{mine.path}"
    line = f"{base}/examples/{own['id']}"
    category = f"{line}/categories/{mine.chosen(own)[0]['id']}"
    span = f"{line}/spans/{session.get(f'{line}/spans').json()[0]['id']}"
    label = theirs.label_types()["meet"]
    plug_in = f"{mine.client.baseurl}v1/sense-tagger"
    for method, url, body in [
        ("PATCH", category, {"json": {"example": other["id"]}}),
        ("PATCH", category, {"data": {"example": other["id"]}}),
        ("PUT", category, {"json": {"example": other["id"], "label": label["id"]}}),
        ("PATCH", category, {"json": {"label": label["id"]}}),
        ("PATCH", span, {"json": {"example": other["id"], "start_offset": 0, "end_offset": 1}}),
        ("POST", f"{base}/comments?example={other['id']}", {"json": {"text": "Hello"}}),
        ("PUT", line, {"json": {"text": "Rewritten"}}),
        ("PUT", f"{base}/category-types/{label['id']}", {"json": {"text": "Renamed"}}),
        ("GET", f"{mine.client.baseurl}v1/users", {}),
        ("GET", f"{plug_in}/projects/{theirs.id}/state", {}),
        ("GET", f"{plug_in}/projects/{mine.id}/surroundings/{other['id']}", {}),
        ("POST", f"{plug_in}/projects/{mine.id}/publish/outlook", {"json": {}}),
        ("POST", f"{plug_in}/changes", {"json": {"user": names[1], "changes": []}}),
    ]:
        with pytest.raises(DoccanoError) as refusal:
            session.request(method, url, **body)
        assert refusal.value.status in (403, 404), (method, url)

    (their_line, _) = theirs.client.get(f"v1/sense-tagger/projects/{theirs.id}/state")["lines"]
    change = {"line": their_line["uuid"], "stamp": 1, "answer": label["id"]}
    reply = session.post(f"{plug_in}/changes", json={"user": names[0], "changes": [change, 7]})
    assert reply.json() == {"stored": [False, False]}
    assert not theirs.chosen(other) and len(mine.chosen(own)) == 1

    anyone = requests.Session()
    anyone.trust_env = False
    assert anyone.get(f"{plug_in}/projects/{mine.id}/state").status_code == 403


def test_a_password_goes_unencrypted_only_to_this_machine_or_when_told_to(monkeypatch):
    for url in ("https://doccano.example.org", "http://localhost:8000", "http://[::1]"):
        check_encrypted(url)
    for url in ("http://doccano.example.org", "http://127.0.0.1.example.org", "http://192.0.2.1"):
        with pytest.raises(DoccanoError, match="DOCCANO_ALLOW_HTTP"):
            check_encrypted(url)
    monkeypatch.setenv("DOCCANO_ALLOW_HTTP", "1")
    check_encrypted("http://doccano.example.org")
