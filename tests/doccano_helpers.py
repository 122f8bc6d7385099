"""A scripted annotator on a real Doccano, and a look into a workspace."""

import re
import socket
import subprocess
import time
from contextlib import ExitStack, closing, contextmanager

from study_helpers import read_sample

import sense_tagger
from sense_tagger.annotation.doccano.client import Doccano
from sense_tagger.annotation.doccano.server import ADMIN, LocalServer
from sense_tagger.workspace.corpora import resolve_corpus
from sense_tagger.workspace.dataset import Dataset
from sense_tagger.workspace.rounds import read_sendings
from sense_tagger.workspace.store import Workspace


class Page:
    """One annotator's project, through the calls that Doccano's own page makes."""

    def __init__(self, workspace, open_round):
        server = LocalServer(workspace)
        password = sense_tagger.annotator_passwords(workspace)[open_round.annotator]
        self.client = Doccano(server.url(), open_round.annotator, password)
        self.admin = Doccano(server.url(), ADMIN, server.read_secrets().admin)
        self.id = int(re.search(r"/projects/(\d+)/", open_round.url)[1])
        self.path = f"v1/projects/{self.id}"

    def examples(self):
        return self.client.get(f"{self.path}/examples", {"limit": 100_000})["results"]

    def waiting(self):
        return [example for example in self.examples() if not example["is_confirmed"]]

    def label_types(self):
        types = self.client.get(f"{self.path}/category-types")
        return {re.split(r"[: ]", each["text"])[0]: each for each in types}

    def chosen(self, example):
        return self.client.get(f"{self.path}/examples/{example['id']}/categories")

    def choose(self, example, name):
        label = self.label_types()[name]["id"]
        if label not in (each["label"] for each in self.chosen(example)):
            path = f"{self.path}/examples/{example['id']}/categories"
            self.client.post(path, json={"label": label})

    def confirm(self, example):
        self.client.post(f"{self.path}/examples/{example['id']}/states", json={})

    def answer(self, examples, name):
        for example in examples:
            self.choose(example, name)
            self.confirm(example)


class RemotePage(Page):
    def __init__(self, url, open_round, password):
        self.client = Doccano(url, open_round.annotator, password)
        self.path = "v1/projects/" + open_round.url.split("/")[-2]


def free_ports(count):
    with ExitStack() as held:
        bound = [held.enter_context(socket.create_server(("127.0.0.1", 0))) for _ in range(count)]
        return [each.getsockname()[1] for each in bound]


@contextmanager
def running(command, ready, **options):
    process = subprocess.Popen(command, **options)
    try:
        deadline = time.monotonic() + 300
        while not ready():
            assert process.poll() is None and time.monotonic() < deadline, command
            time.sleep(0.2)
        yield
    finally:
        process.terminate()
        process.wait()


def stored(workspace, corpus, word="see"):
    """The word's sample, and its sendings by key."""
    with closing(Workspace(workspace)) as space:
        dataset = Dataset(space, resolve_corpus(space, corpus), space.words(word)[0])
        return read_sample(dataset), {each.key: each for each in read_sendings(dataset)}


def answers_in_store(workspace, corpus, word="see"):
    """For each line in the order sent, the senses of every label that it has had."""
    sample, sendings = stored(workspace, corpus, word)
    histories = (sample.labelling.history.get(each.line.id, []) for each in sendings.values())
    return [[set(label.senses) for label in history] for history in histories]


def log_in(browser, name, password):
    browser.fill("input[name=username]", name)
    browser.fill("input[name=password]", password)
    browser.keyboard.press("Enter")


def type_keys(browser, *keys):
    """A key every 30 ms, whatever the page is doing."""
    for key in keys:
        browser.keyboard.press(key, delay=30)


def shows(browser, text):
    browser.locator(".st-page").get_by_text(text).first.wait_for(timeout=120_000)
