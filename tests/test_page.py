"""Our annotation page in Chromium, on a real Doccano. No test waits between keys."""

import csv
import random
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from doccano_helpers import Page, answers_in_store, log_in, shows, stored, type_keys
from playwright.sync_api import expect

import sense_tagger
from sense_tagger.words import DATA, built_in_words

# For a machine that is busy. A passing test never waits this long.
expect.set_options(timeout=60_000)

SEE = built_in_words()["see"].choices()
SENSES = {key: set(choice.senses) for key, choice in zip("123450", SEE, strict=True)}
KEY_OF = {choice.name: key for key, choice in zip("123450", SEE, strict=True)}
CHANGES = "**/v1/sense-tagger/changes"


@pytest.fixture
def study(served, essays):
    class Study:
        """A corpus and an annotator that no other test has."""

        workspace, corpus, name = served, essays, essays.name
        password = sense_tagger.add_user(name, workspace=served).password

        def start(self, word="see", **options):
            options = {"annotators": [self.name], "workspace": served} | options
            (self.round,) = sense_tagger.pre_annotate(essays, word, **options).rounds
            self.word, self.api = word, Page(served, self.round)
            return self.sendings()

        def open(self, browser):
            browser.goto(f"{self.round.url}#login={self.name}:{self.password}")
            expect(browser.locator(".st-concordance mark")).to_be_visible()

        def sendings(self):
            return list(stored(served, essays, self.word)[1].values())

        def pull(self):
            sense_tagger.teach(essays, self.word, n=0, blind=0, workspace=served)
            return answers_in_store(served, essays, self.word)

    return Study()


def test_a_round_typed_at_speed_survives_a_slow_link_a_drop_a_lost_login_and_a_reload(
    study, browser
):
    for essay in sorted((DATA / "PHILO-sample").glob("*.txt"))[3:6]:
        shutil.copy(essay, study.corpus)
    sendings = study.start(n=20, blind=20)
    chance, keys, meant = random.Random(0), [], []
    for sending in sendings:
        accepts = sending.pre_label and chance.random() < 0.5
        meant.append(KEY_OF[sending.pre_label] if accepts else chance.choice("123450"))
        keys.append("Enter" if accepts else meant[-1])
    assert len(keys) == 40 and "Enter" in keys
    browser.on("dialog", lambda warning: warning.accept())

    browser.goto(study.round.url)
    log_in(browser, study.name, study.password)
    shows(browser, "Line 1 of 40")
    expect(browser.locator("mark")).to_be_visible()
    network = browser.context.new_cdp_session(browser)
    network.send("Network.enable")
    slow = {"offline": False, "latency": 300, "downloadThroughput": -1, "uploadThroughput": -1}
    network.send("Network.emulateNetworkConditions", slow)
    # A slip is put right while its own request is still under way.
    type_keys(browser, *keys[:9], "2" if meant[9] == "5" else "5", "Backspace", meant[9])
    shows(browser, "All saved")

    # The server stores these, but its replies never arrive.
    browser.route(CHANGES, lambda route: (route.fetch(), route.abort()))
    type_keys(browser, *keys[10:16])
    shows(browser, "6 answers not saved")
    browser.unroute_all(behavior="wait")
    browser.route(CHANGES, lambda route: route.abort())
    type_keys(browser, *keys[16:24])
    shows(browser, "14 answers not saved")
    browser.reload()
    shows(browser, "14 answers not saved")
    shows(browser, "Line 25 of 40")
    expect(browser.locator("mark")).to_be_visible()
    browser.unroute_all(behavior="wait")
    type_keys(browser, *keys[24:28])
    shows(browser, "All saved")

    browser.context.clear_cookies(name=re.compile("session"))
    type_keys(browser, *keys[28:34])
    shows(browser, "6 answers not saved")
    browser.get_by_role("button", name="Log in again").click()
    log_in(browser, study.name, study.password)
    shows(browser, "Line 35 of 40")
    expect(browser.locator("mark")).to_be_visible()
    # The last two keys have no line left to land on.
    type_keys(browser, *keys[34:], "1", "Enter")
    shows(browser, "This round is finished")
    shows(browser, f"sense-tagger teach {study.name} --workspace ")

    assert study.pull() == [[SENSES[key]] for key in meant]
    assert not study.api.waiting()


def test_no_key_removes_an_answer_skips_a_line_or_answers_one_that_is_hidden(study, browser):
    sendings = study.start(n=5, blind=0)
    first = KEY_OF[sendings[0].pre_label]
    study.open(browser)
    type_keys(browser, first, "ArrowRight", "ArrowRight", "?", "3", "Enter", "Escape")
    type_keys(browser, "+", "3", "Enter", "Control+3")
    shows(browser, "Line 2 of 5")
    browser.get_by_role("button", name="reference").dblclick()
    for _ in range(5):
        browser.keyboard.down("4")
    browser.keyboard.up("4")
    shows(browser, "Line 4 of 5")
    shows(browser, "All saved")
    assert study.pull() == [[SENSES[first]], [SENSES["2"]], [SENSES["4"]], [], []]

    # The next day, by a link to Doccano's own page, she corrects a line that has been pulled.
    browser.goto(study.round.url.replace("label", "intent-detection-and-slot-filling?page=1"))
    shows(browser, "Line 4 of 5")
    expect(browser.locator("mark")).to_be_visible()
    type_keys(browser, *["Backspace"] * 5, "Enter", "3", "4")
    shows(browser, "Line 4 of 5")
    shows(browser, "All saved")
    assert study.pull() == [[SENSES[first]], [SENSES["2"], SENSES["3"]], [SENSES["4"]], [], []]

    browser.get_by_role("button", name="Projects").click()
    browser.get_by_role("link", name=study.name).click()
    browser.get_by_text("Dataset", exact=True).click()
    browser.get_by_role("button", name="Annotate", exact=True).nth(1).click()
    shows(browser, "You answered meet (perceptual)")


def test_a_delayed_request_does_not_undo_a_later_answer(study, browser):
    study.start(n=0, blind=2)
    study.open(browser)
    with browser.expect_request(CHANGES) as earlier:
        type_keys(browser, "Enter", "1")
    type_keys(browser, "Backspace", "4")
    shows(browser, "All saved")
    study.api.client.post("v1/sense-tagger/changes", json=earlier.value.post_data_json)
    assert study.pull() == [[SENSES["4"]], []]


def test_the_context_and_source_come_when_asked_for_and_text_stays_text(study, browser):
    for file in study.corpus.iterdir():
        file.unlink()
    trap = "<img src=x onerror=alert(1)>"
    filler = "The night was long and the ward was quiet. " * 15
    text = f"I saw standing a soldier {trap} by the door. {filler}\n\nIt was the fever."
    (study.corpus / "ward.txt").write_text(text)
    (study.corpus / "metadata.csv").write_text("file,title,author,year\nward.txt,<i>Ward,Anon,1881")
    study.start(n=0, blind=1)
    replies = []
    browser.on("response", lambda reply: "/v1/" in reply.url and replies.append(reply))
    study.open(browser)
    shows(browser, trap)
    told = browser.content() + "".join(reply.text() for reply in replies)
    assert "Anon" not in told and "the fever" not in told
    expect(browser.locator(".st-offered")).to_have_count(0)
    type_keys(browser, " ")
    shows(browser, "It was the fever.")
    shows(browser, "<i>Ward, Anon, 1881")
    expect(browser.locator(".st-page img")).to_have_count(0)


def test_forty_senses_work_on_a_small_window_and_a_phone_and_the_target_never_moves(study, browser):
    senses = [f"kind-{number}" for number in range(1, 41)]
    sense_tagger.add_word("light", senses=senses, workspace=study.workspace)
    sentences = ["Light came.", "It was a long and weary time before the light. " * 9, "A light"]
    (study.corpus / "lamp.txt").write_text("\n\n".join(sentences))
    sendings = study.start("light", n=0, blind=8)
    browser.set_viewport_size({"width": 1280, "height": 600})
    phone = browser.context.browser.new_page(
        viewport={"width": 375, "height": 667}, has_touch=True, is_mobile=True
    )

    def spots(page, answers):
        study.open(page)
        seen = set()
        for answer in answers:
            expect(page.locator("mark")).to_be_in_viewport(ratio=1)
            box = page.locator("mark").bounding_box()
            seen.add((round(box["x"]), round(box["y"])))
            answer()
        shows(page, "All saved")
        return seen

    def tap(name):
        return phone.locator(".st-choices").get_by_text(name, exact=True).tap

    keys = ["9", "a", "z", "Shift+E"]
    assert len(spots(browser, [lambda key=key: type_keys(browser, key) for key in keys])) == 1
    for button in browser.locator(".st-choices button").all():
        expect(button).to_be_in_viewport(ratio=1)
    assert len(spots(phone, [tap(f"kind-{number}") for number in (1, 1, 40, 22)])) == 1
    assert len(sendings) == 8
    assert study.pull() == [[{f"kind-{number}"}] for number in (9, 10, 35, 40, 1, 1, 40, 22)]


def test_with_watch_rounds_follow_each_other_until_the_work_is_done(study, browser):
    for file in study.corpus.iterdir():
        file.unlink()
    text = " ".join(f"At gate {number} of {study.name} we saw a heron." for number in range(12))
    (study.corpus / "walk.txt").write_text(text)
    options = ["--word", "see", "-n", "0", "--blind", "6", "--annotator", study.name]
    command = ["pre-annotate", study.corpus, "--watch", *options, "--workspace", study.workspace]
    with subprocess.Popen(
        [sys.executable, "-m", "sense_tagger", *command], stdout=subprocess.PIPE, text=True
    ) as watcher:
        try:
            link = next(row for row in watcher.stdout if "http" in row).strip().partition("#")[0]
            browser.goto(f"{link}#login={study.name}:{study.password}")
            expect(browser.locator("mark")).to_be_visible()
            shows(browser, "lines to go")
            browser.evaluate("window.sameLoad = true")
            type_keys(browser, *"141414")
            shows(browser, "The next round is coming")
            shows(browser, "Line 1 of 6")
            expect(browser.locator("mark")).to_be_visible()
            type_keys(browser, *"111111")
            shows(browser, "The work is done")
            shows(browser, f"sense-tagger estimate {study.name} --word see")
            assert browser.evaluate("window.sameLoad") and watcher.wait(60) == 0
        finally:
            watcher.kill()
    assert "%" not in browser.inner_text(".st-page")
    found = answers_in_store(study.workspace, study.corpus)
    assert found == [[SENSES[key]] for key in "141414111111"]


def test_a_new_sense_and_not_this_word_reach_an_open_round_and_a_note_the_export(study, browser):
    word = f"bank{study.name[-8:]}"
    text = " ".join(f"On day {number} we came to the {word} again." for number in range(4))
    (study.corpus / "days.txt").write_text(text)
    sense_tagger.add_word(word, forms=word, senses=["money", "river"], workspace=study.workspace)
    first, second, *_ = study.start(word, n=0, blind=4)
    study.open(browser)
    type_keys(browser, "+", *"a 1 =row", "Enter", "0", "2")
    shows(browser, "All saved")

    changes = {"senses": ["row"], "rename": {"river": "shore"}}
    sense_tagger.add_word(word, **changes, workspace=study.workspace)
    expect(browser.locator(".st-choices b")).to_have_text(
        ["money", "shore", "row", "other-word", "unsure"]
    )
    expect(browser.locator(".st-choices kbd")).to_have_text(list("12430"))
    type_keys(browser, "Backspace", "Backspace", "4", "End", "3", "2")
    shows(browser, "This round is finished")
    assert study.pull()[:4] == [[set(), {"row"}], [{"shore"}], [{"other-word"}], [{"shore"}]]
    # Only the answer that was given before the new sense was on offer is asked for again.
    assert [each.line.id for each in study.sendings()[4:]] == [second.line.id]

    found = sense_tagger.status(study.name, workspace=study.workspace).words
    ((note,),) = [each.notes for each in found if each.word == word]
    assert (note.id, note.note) == (first.line.id, "a 1 =row") and f"[{word}]" in note.excerpt
    sense_tagger.export_labels(study.name, output="all.csv", words=word, workspace=study.workspace)
    with Path("all.csv").open(encoding="utf-8-sig") as file:
        rows = [row for row in csv.DictReader(file) if row["id"] == first.line.id]
    assert [(x["sense"], x["in_force"].lower(), x["annotator_note"]) for x in rows] == [
        ("unsure", "false", "a 1 =row"),
        ("row", "true", "a 1 =row"),
    ]


def test_an_adjudicator_sees_the_dispute_and_an_answer_to_a_withdrawn_line_is_not_hidden(
    study, browser
):
    other = sense_tagger.add_user(f"{study.name}-b", workspace=study.workspace).name
    plan = {"n": 0, "blind": 2, "annotators": [study.name, other], "overlap": 1}
    rounds = sense_tagger.pre_annotate(
        study.corpus, "see", workspace=study.workspace, **plan
    ).rounds
    for each, answer in zip(rounds, ("perceptual", "meet"), strict=True):
        page = Page(study.workspace, each)
        page.answer(page.examples(), answer)
    study.round, study.word = rounds[0], "see"
    study.pull()
    study.open(browser)
    expect(browser.locator(".st-disputed")).to_contain_text("meet (perceptual) / perceptual")
    type_keys(browser, "0")
    shows(browser, "All saved")
    browser.context.set_offline(True)
    type_keys(browser, "1")
    assert sense_tagger.withdraw(study.name, "see", workspace=study.workspace).words[0].lines == 1
    browser.context.set_offline(False)
    shows(browser, "1 answer could not be saved")
    labelling = stored(study.workspace, study.corpus)[0].labelling
    assert [label.senses for label in labelling.in_force.values()] == [{"eyes", "meet"}]
    assert len(labelling.disputed) == 1
