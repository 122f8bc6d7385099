"""A round on someone else's Doccano 1.8.5, which lacks our plug-in."""

import secrets
import shutil
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import pytest
from doccano_helpers import RemotePage, answers_in_store, free_ports, log_in, running
from playwright.sync_api import expect
from uv import find_uv_bin

import sense_tagger
from sense_tagger.annotation.doccano.client import Doccano, DoccanoError
from sense_tagger.annotation.doccano.install import (
    DATABASE,
    FILES,
    installed_doccano,
    python_of,
    server_environment,
)


@pytest.fixture
def stock(tmp_path, monkeypatch):
    pins = (FILES / "requirements.txt").read_text().replace("doccano==1.8.4", "doccano==1.8.5")
    (tmp_path / "pins.txt").write_text(pins)
    uv, python = find_uv_bin(), python_of(tmp_path)
    subprocess.run([uv, "venv", "-q", "--no-project", "-p", sys.executable, "venv"], check=True)
    pinned = ("-r", "pins.txt", "--override", "overrides.txt")
    # With the settings as shipped, its queue needs SQLAlchemy, which ours does without.
    overrides = (FILES / "overrides.txt").read_text().replace("sqlalchemy;", "#")
    (tmp_path / "overrides.txt").write_text(overrides)
    subprocess.run([uv, "pip", "install", "-q", "-p", python, *pinned], check=True)
    (port,), password = free_ports(1), secrets.token_hex()
    url = f"http://127.0.0.1:{port}"
    monkeypatch.setenv("DOCCANO_USERNAME", "admin")
    monkeypatch.setenv("DOCCANO_PASSWORD", password)

    def is_up():
        with suppress(DoccanoError):
            return Doccano(url, "admin", password)

    # An empty database of 1.8.4 leaves only one migration to run.
    shutil.copy(installed_doccano() / DATABASE, tmp_path)
    script = Path(__file__).with_name("stock_doccano.py")
    front_end = next(installed_doccano().glob("venv/**/site-packages/backend"))
    command = [python, script, tmp_path, str(port), password, front_end]
    with running(command, is_up, env=server_environment()):
        yield url


def test_an_annotator_sees_her_lines_and_a_change_that_she_left_unconfirmed_is_reported(
    stock, essays, browser
):
    password = sense_tagger.add_user("coder", url=stock).password
    plan = {"n": 0, "blind": 3, "annotators": ["coder"], "url": stock}
    (sent,) = sense_tagger.pre_annotate(essays, "see", **plan).rounds
    page = RemotePage(stock, sent, password)
    first, second, third = page.examples()

    browser.goto(f"{stock}/auth")
    log_in(browser, "coder", password)
    browser.wait_for_url("**/projects*")
    browser.goto(sent.url)
    for example, key in ((first, "1"), (second, "4")):
        expect(browser.get_by_text(example["meta"]["key"])).to_be_visible(timeout=60_000)
        # The time to read a line. Doccano's own page ignores what comes in its first 200 ms.
        browser.wait_for_timeout(700)
        with browser.expect_response(lambda reply: reply.request.method == "POST"):
            browser.keyboard.press(key)
        browser.keyboard.press("Enter")
    expect(browser.get_by_text(third["meta"]["key"])).to_be_visible(timeout=60_000)
    sense_tagger.teach(essays, n=0, blind=0)
    before = answers_in_store(None, essays)
    assert before[0] == [{"eyes"}] and "understand" in before[1][0] and before[2] == []

    page.choose(first, "meet")
    page.confirm(first)
    (notice,) = sense_tagger.teach(essays, n=0, blind=0).notices
    assert "not confirmed" in notice and answers_in_store(None, essays) == before
    page.confirm(first)
    assert not sense_tagger.teach(essays, n=0, blind=0).notices
    assert answers_in_store(None, essays)[0] == [{"eyes"}, {"meet"}]
