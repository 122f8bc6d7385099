"""The whole loop as a person meets it: the command line, then Doccano's page in Chromium."""

import json
import re
import subprocess
import sys

import pytest
from doccano_helpers import stored

import sense_tagger


def run(*arguments):
    command = [sys.executable, "-m", "sense_tagger", *arguments]
    done = subprocess.run(command, capture_output=True, text=True, encoding="utf-8")
    assert done.returncode == 0, done.stderr
    return done


@pytest.fixture
def workspace(tmp_path):
    yield tmp_path / "workspace"
    sense_tagger.stop_server(workspace=tmp_path / "workspace")


def press(page, key, awaited):
    """A key sent before the page has caught up would act on the line before."""
    with page.expect_response(lambda reply: awaited in reply.url and reply.request.method == "GET"):
        page.keyboard.press(key)
    page.wait_for_timeout(400)


def test_a_person_corrects_lines_and_spacy_answers_with_the_retrained_model(workspace, browser):
    first = run("pre-annotate", "PHILO", "--word", "see", "-n", "6", "--blind", "2")
    assert "PHILO-sample" in first.stderr and "corpus fetch PHILO" in first.stderr
    login, name, password = re.search(r"at (\S+) as (\w+), password (\S+)", first.stdout).groups()
    link = re.search(r"http\S+page=1", first.stdout)[0]

    browser.goto(login)
    browser.fill("input[name=username]", name)
    browser.fill("input[name=password]", password)
    browser.keyboard.press("Enter")
    browser.wait_for_url("**/projects*")
    with browser.expect_response(lambda reply: "/categories" in reply.url):
        browser.goto(link)
    browser.wait_for_selector("text=unsure")
    browser.wait_for_timeout(500)

    sendings = list(stored(workspace, "PHILO-sample")[1].values())
    keys = {"perceptual": "1", "non-perceptual": "4"}
    expected, accepted = {}, 0
    for sending in sendings[:7]:
        assert sending.line.target in browser.inner_text("main")
        answer = sending.pre_label
        if answer in keys and accepted < 2:
            accepted += 1
        else:
            answer = "non-perceptual" if answer == "perceptual" else "perceptual"
            press(browser, keys[answer], "/categories")
        press(browser, "Enter", "/examples?")
        press(browser, "ArrowRight", "/categories")
        expected[sending.line.id] = answer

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
    assert taught["rounds"][0]["url"].endswith("page=8")

    own = sense_tagger.load(workspace=workspace).get_pipe("sense_tagger").taggers["see"]
    bundled = sense_tagger.load().get_pipe("sense_tagger").taggers["see"]
    assert own.name == lesson["model"] != "bundled"
    lines = [label.line for label in sample.training.values()]
    assert (own.probabilities(lines) != bundled.probabilities(lines)).any()
