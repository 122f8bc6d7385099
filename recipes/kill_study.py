"""A small study in four commands, with what must be true of it after each."""

import json
import random
import re
import shutil
import tempfile
from collections import Counter
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

from sense_tagger import SenseTaggerError
from sense_tagger.annotation.doccano.client import Doccano
from sense_tagger.annotation.doccano.server import ADMIN, LocalServer
from sense_tagger.model.tagger import load_model
from sense_tagger.words import DATA
from sense_tagger.workspace.store import STORE, Workspace

PRE_ANNOTATE, TEACH, IMPORT, TRAIN = COMMANDS = ("pre-annotate", "teach", "labels import", "train")
UNCERTAIN, BLIND, IMPORTED = 8, 4, 100
_SYNTHETIC = Path(__file__).parents[1] / "corpora" / "synthetic" / "see-written.tsv"
_TABLES = ("corpora", "lines", "labels", "projects", "rounds", "models_in_use", "lessons")
# What the scripted annotator chooses among, and the sense that each stands for.
_ANSWERS = {"perceptual": "eyes", "reference": "reference", "meet": "meet"}


class Study:
    def __init__(self, folder: Path) -> None:
        self.workspace, self.corpus = folder / "workspace", folder / "essays"
        self.server, self.table = LocalServer(self.workspace), folder / "labels.jsonl"
        self._client: Doccano | None = None
        self.corpus.mkdir(parents=True)
        for essay in sorted((DATA / "PHILO-sample").glob("*.txt"))[:3]:
            shutil.copy(essay, self.corpus)
        rows = _SYNTHETIC.read_text(encoding="utf-8").splitlines()[1:]
        self._imported: Counter[tuple[str, ...]] = Counter()
        with self.table.open("w", encoding="utf-8") as table:
            for row in random.Random(0).sample(rows, IMPORTED):
                sense, left, target, right = re.split("\t|<<<|>>>", row)
                where = {"start": len(left), "end": len(left + target)}
                print(
                    json.dumps({"text": left + target + right, "sense": sense} | where), file=table
                )
                self._imported[left + target + right, sense] += 1
        self._answered: Counter[tuple[str, ...]] = Counter()

    def begin_anew(self) -> None:
        """Forget all but Doccano itself, which takes too long to start for each run."""
        for path in self.workspace.glob("*"):
            if path != self.server.home:
                shutil.rmtree(path) if path.is_dir() else path.unlink()
        self._answered.clear()

    def arguments(self, command: str) -> list[str | Path]:
        own: dict[str, list[str | Path]] = {
            PRE_ANNOTATE: [self.corpus, "-n", str(UNCERTAIN), "--blind", str(BLIND)],
            TEACH: [self.corpus],
            IMPORT: ["written", self.table],
            TRAIN: [self.corpus, "written"],
        }
        return [*command.split(), *own[command], "--word", "see", "--workspace", self.workspace]

    @property
    def doccano(self) -> Doccano:
        url = self.server.start()
        if not self._client or self._client.url != url:
            self._client = Doccano(url, ADMIN, self.server.read_secrets().admin)
        return self._client

    @contextmanager
    def _copy(self) -> Iterator[Workspace]:
        """Opening the store itself would mend it, which is for the next command to do."""
        with tempfile.TemporaryDirectory() as folder:
            for file in self.workspace.glob(f"{STORE}*"):
                shutil.copy(file, folder)
            with closing(Workspace(folder)) as store:
                yield store

    def _projects(self, store: Workspace) -> list[int]:
        return [each["id"] for each in self.doccano.get("v1/projects", {"q": store.id})["results"]]

    def annotate(self) -> None:
        """Answer every line of the first round, and remember the answers."""
        with self._copy() as store:
            (project,) = self._projects(store)
            lines = dict(store.execute("SELECT key, line_id FROM sendings"))
        doccano, path = self.doccano, f"v1/projects/{project}"
        types = {
            re.split("[: ]", x["text"])[0]: x["id"] for x in doccano.get(f"{path}/category-types")
        }
        for number, row in enumerate(doccano.export_rows(project, confirmed_only=False)):
            answer, example = list(_ANSWERS)[number % len(_ANSWERS)], f"{path}/examples/{row['id']}"
            if not any(shown.startswith(answer) for shown in row["cats"]):
                doccano.post(f"{example}/categories", json={"label": types[answer]})
            doccano.post(f"{example}/states", json={})
            self._answered[lines[row["key"]], _ANSWERS[answer]] += 1

    def state(self) -> tuple[Any, ...]:
        """Differs once a command has stored anything."""
        with self._copy() as store:
            sizes = [store.value(f"SELECT count(*) FROM {table}") for table in _TABLES]
            sent = store.value("SELECT count(*) FROM sendings WHERE state != 'pending'")
        return (*sizes, sent, len(list(self.workspace.glob("models/*"))))

    def damage(self) -> Iterator[str]:
        """What must never be so, even straight after a kill."""
        with self._copy() as store:
            if (verdict := store.value("PRAGMA integrity_check")) != "ok":
                yield f"the store is damaged: {verdict}"
            imported = store.value("SELECT count(*) FROM labels WHERE corpus = 'written'")
            if imported not in (0, IMPORTED):
                yield f"{imported} of {IMPORTED} labels were imported"
            in_use = {name for (name,) in store.execute("SELECT name FROM models_in_use")}
        for name in in_use | {path.name for path in self.workspace.glob("models/[!.]*")}:
            try:
                load_model(self.workspace / "models" / name)["see"]
            except (SenseTaggerError, KeyError):
                yield f"the model {name} is not whole"

    def faults(self, command: str) -> list[str]:
        """What is wrong, given that the study has been run to the end of this command."""
        done = COMMANDS[: COMMANDS.index(command) + 1]
        with self._copy() as store:
            found = [*self._label_faults(store, done), *self._line_faults(store, done)]
            in_use = store.value("SELECT name FROM models_in_use")
        found += (damage := list(self.damage()))
        if TEACH in done and not damage:
            model = in_use and load_model(self.workspace / "models" / in_use)["see"]
            learned = {line for line, _ in self._answered if model and line in model.trained_on}
            if len(learned) < UNCERTAIN:
                found.append(f"the model in use learned {len(learned)} of {UNCERTAIN} lines")
        return found + [f"{path.name} was left" for path in self.workspace.rglob(".draft-*")]

    def _label_faults(self, store: Workspace, done: tuple[str, ...]) -> Iterator[str]:
        wanted = self._answered if TEACH in done else Counter()
        wanted = wanted + self._imported if IMPORT in done else wanted
        stored = Counter(
            ("".join(json.loads(line)[5:8]) if corpus == "written" else id_, *json.loads(senses))
            for corpus, id_, line, senses in store.execute(
                "SELECT corpus, line_id, line, senses FROM labels"
            )
        )
        if stored != wanted:
            lost, extra = (wanted - stored).total(), (stored - wanted).total()
            yield f"{lost} labels were lost, and {extra} doubled or misplaced"

    def _line_faults(self, store: Workspace, done: tuple[str, ...]) -> Iterator[str]:
        sent = {row["key"]: row for row in store.execute("SELECT * FROM sendings")}
        projects = self._projects(store)
        rows = [row for project in projects for row in self.doccano.export_rows(project, False)]
        rounds, wanted = store.value("SELECT count(*) FROM rounds"), 1 + (TEACH in done)
        if (len(projects), rounds) != (1, wanted) or len(sent) != wanted * (UNCERTAIN + BLIND):
            yield f"there are {len(projects)} projects, {rounds} rounds and {len(sent)} lines"
        if sorted(row["key"] for row in rows) != sorted(sent):
            yield f"Doccano's {len(rows)} lines are not the {len(sent)} that were sent"
        elif len({each["line_id"] for each in sent.values()}) != len(sent):
            yield "a line was sent twice"
        elif not all(
            len(row["entities"]) == 1 and (row["cats"] or not sent[row["key"]]["pre_label"])
            for row in rows
        ):
            yield "a line in Doccano lacks its underline or its pre-label"
