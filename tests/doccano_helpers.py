"""A scripted annotator on a real Doccano, and a look into a workspace."""

import re
from contextlib import closing

import sense_tagger
from sense_tagger.annotation.doccano.client import Doccano
from sense_tagger.annotation.doccano.server import ADMIN, LocalServer
from sense_tagger.workspace.corpora import resolve_corpus
from sense_tagger.workspace.dataset import Dataset
from sense_tagger.workspace.rounds import read_sendings
from sense_tagger.workspace.sample import Sample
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


def stored(workspace, corpus, word="see"):
    """The word's sample, and its sendings by key."""
    with closing(Workspace(workspace)) as space:
        dataset = Dataset(space, resolve_corpus(space, corpus), space.words(word)[0])
        return Sample(dataset), {each.key: each for each in read_sendings(dataset)}
