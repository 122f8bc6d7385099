"""The whole loop as a person meets it: the command line, then our page in Chromium."""

import json
import os
import re
import select
import stat
import subprocess
import sys
from pathlib import Path
from urllib.parse import urlsplit

import pytest
from doccano_helpers import shows, stored, type_keys

import sense_tagger

COMMAND = [sys.executable, "-m", "sense_tagger"]


def run(*arguments):
    done = subprocess.run([*COMMAND, *arguments], capture_output=True, text=True, encoding="utf-8")
    assert done.returncode == 0, done.stderr
    return done


def at_a_terminal(*arguments):
    """Gives what it printed, and the address that it handed to the browser, if any."""
    opener, opened = Path("browser.sh").resolve(), Path("opened")
    opener.write_text(f'#!/bin/sh\necho "$1" > {opened}\n')
    opener.chmod(0o700)
    opened.unlink(missing_ok=True)
    screen, terminal = pytest.importorskip("pty").openpty()
    environment = os.environ | {"BROWSER": str(opener)}
    subprocess.run([*COMMAND, *arguments], stdout=terminal, env=environment, check=True)
    printed = b""
    while select.select([screen], [], [], 0)[0]:
        printed += os.read(screen, 4096)
    for descriptor in (screen, terminal):
        os.close(descriptor)
    return printed.decode(), opened.read_text().strip() if opened.exists() else None


@pytest.fixture
def workspace(tmp_path):
    yield tmp_path / "workspace"
    sense_tagger.stop_server(workspace=tmp_path / "workspace")


def test_a_person_corrects_lines_and_spacy_answers_with_the_retrained_model(workspace, browser):
    start = ("pre-annotate", "PHILO", "--word", "see", "-n", "6", "--blind", "2")
    printed, opened = at_a_terminal(*start)
    link, password = re.search(r"(http\S+)#login=annotator:(\S+)", printed).groups()
    assert password not in opened
    assert stat.S_IMODE(Path(urlsplit(opened).path).stat().st_mode) == 0o600
    assert at_a_terminal(*start, "--no-browser")[1] is None
    again = run(*start, "--json")
    assert "PHILO-sample" in again.stderr and "corpus fetch PHILO" in again.stderr
    assert link in again.stdout and password not in again.stdout

    # Another user of the machine has the address, but not the rest of the link.
    browser.goto(link)
    browser.wait_for_selector("input[name=password]")
    browser.goto(opened)
    browser.wait_for_selector("mark")
    assert browser.url == link

    sendings = list(stored(workspace, "PHILO-sample")[1].values())
    keys = {"perceptual": "1", "non-perceptual": "4"}
    expected, accepted = {}, 0
    for sending in sendings[:7]:
        assert browser.inner_text("mark") == sending.line.target
        answer = sending.pre_label
        if answer in keys and accepted < 2:
            accepted += 1
            type_keys(browser, "Enter")
        else:
            answer = "non-perceptual" if answer == "perceptual" else "perceptual"
            type_keys(browser, keys[answer])
        expected[sending.line.id] = answer
        # Her login ends, and still she types no password.
        if len(expected) == 3:
            browser.context.clear_cookies()
    shows(browser, "All saved")

    taught = json.loads(run("teach", "PHILO", "--json").stdout)

    sample, after = stored(workspace, "PHILO-sample")
    found = {
        line: "perceptual" if label.senses == {"eyes"} else "non-perceptual"
        for line, label in sample.labelling.in_force.items()
    }
    assert found == expected
    assert {label.annotator for label in sample.labelling.in_force.values()} == {"annotator"}
    (lesson,) = taught["words"]
    pre_labelled = sum(sending.pre_label is not None for sending in sendings[:7])
    assert (lesson["labels"], lesson["corrected"]) == (7, pre_labelled - accepted)
    next_round = {sending.line.id for sending in after.values() if sending.round == 2}
    assert len(next_round) == 8 and not next_round & expected.keys()
    assert taught["rounds"][0]["url"] == link

    own = sense_tagger.load(workspace=workspace).get_pipe("sense_tagger").taggers["see"]
    bundled = sense_tagger.load().get_pipe("sense_tagger").taggers["see"]
    assert own.name == lesson["model"] != "bundled"
    lines = [label.line for label in sample.training.values()]
    assert (own.probabilities(lines) != bundled.probabilities(lines)).any()
