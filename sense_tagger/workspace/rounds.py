"""The record of what was sent to annotators: projects, rounds and each sending of a line."""

import json
import sqlite3
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any, NamedTuple

from sense_tagger.lines import Line, now
from sense_tagger.workspace.dataset import Dataset
from sense_tagger.workspace.store import Workspace, pack_line, unpack_line


class Kind(StrEnum):
    """Why a line was sent."""

    UNCERTAIN = "uncertain"
    BLIND = "blind"
    REST = "rest"
    TYPICAL = "typical"
    REVIEW = "review"
    ADJUDICATION = "adjudication"
    FINER = "finer"

    @property
    def settles(self) -> bool:
        return self in (Kind.REVIEW, Kind.ADJUDICATION, Kind.FINER)


class State(StrEnum):
    # Recorded, but not yet known to have arrived whole.
    PENDING = "pending"
    OPEN = "open"
    # Confirmed with no label, or with one that is not ours.
    BLANK = "blank"
    ANSWERED = "answered"
    DELETED = "deleted"
    EDITED = "edited"
    WITHDRAWN = "withdrawn"


WAITING = (State.PENDING, State.OPEN)
# Stands where a server's address would, for lines that go out in a spreadsheet.
SHEET = "sheet"
_AS_JSON = ("choices", "retired", "texts", "categories")


@dataclass
class Project:
    id: int
    corpus: str
    word: str
    annotator: str
    server: str
    # Each choice's name, and the senses that it stands for.
    choices: dict[str, list[str]]
    remote_id: int | None = None
    # Choices that the word no longer has, but which earlier answers may name.
    retired: dict[str, list[str]] = field(default_factory=dict)
    # By choice, the text that we gave its label in Doccano.
    texts: dict[str, str] = field(default_factory=dict)
    # Doccano's id of each label, and the name of its choice.
    categories: dict[str, str] = field(default_factory=dict)
    # The sheet that its lines were last written to.
    file: str | None = None
    deleted: bool = False
    notice: str = ""

    @property
    def meanings(self) -> dict[str, list[str]]:
        return self.retired | self.choices

    @property
    def offered(self) -> frozenset[str]:
        return frozenset(sense for senses in self.choices.values() for sense in senses)


@dataclass
class Sending:
    key: str
    project: int
    line: Line
    kind: Kind
    text: str
    start: int
    # This and `answer` are names of the project's choices.
    pre_label: str | None
    predicted: str | None
    confidence: float | None
    round: int = 0
    state: State = State.PENDING
    answer: str | None = None
    # Why the line is sent again.
    remark: str = ""
    # What the annotator wrote on it.
    note: str = ""
    guideline: str = ""


class Note(NamedTuple):
    line: Line
    annotator: str
    text: str


def _project(row: sqlite3.Row) -> Project:
    return Project(**{**row, **{name: json.loads(row[name]) for name in _AS_JSON}})


def read_projects(dataset: Dataset) -> list[Project]:
    sql = "SELECT * FROM projects WHERE corpus = ? AND word = ? ORDER BY id"
    return [_project(row) for row in dataset.select(sql)]


def project_for(
    dataset: Dataset, annotator: str, server: str, choices: dict[str, list[str]]
) -> Project:
    """The one project for this dataset, annotator and set of choices."""
    for project in read_projects(dataset):
        has = (project.annotator, project.server, project.choices)
        if has == (annotator, server, choices) and not project.deleted:
            return project
    sql = "INSERT INTO projects (corpus, word, annotator, server, choices) VALUES (?, ?, ?, ?, ?)"
    number = dataset.select(sql, annotator, server, json.dumps(choices)).lastrowid or 0
    return Project(number, *dataset.key, annotator, server, choices)


def save_project(workspace: Workspace, project: Project) -> None:
    workspace.execute(
        "UPDATE projects SET choices = ?, retired = ?, texts = ?, categories = ?, server = ?, "
        "remote_id = ?, file = ?, deleted = ?, notice = ? WHERE id = ?",
        *(json.dumps(getattr(project, name)) for name in _AS_JSON),
        project.server,
        project.remote_id,
        project.file,
        project.deleted,
        project.notice,
        project.id,
    )


def add_round(dataset: Dataset, model: str | None, sendings: Sequence[Sending]) -> None:
    with dataset.workspace.transaction():
        sql = "INSERT INTO rounds (corpus, word, time, model, guideline) VALUES (?, ?, ?, ?, ?)"
        number = dataset.select(sql, now(), model, dataset.word.guideline_version).lastrowid
        dataset.workspace.execute_many(
            f"INSERT INTO sendings VALUES ({', '.join('?' * 15)})",
            (
                (s.key, number, s.project, s.line.id, pack_line(s.line), s.kind, s.text, s.start)
                + (s.pre_label, s.predicted, s.confidence, s.state, s.answer, s.remark, s.note)
                for s in sendings
            ),
        )


def read_plan(dataset: Dataset) -> dict[str, Any]:
    row = dataset.select("SELECT plan FROM plans WHERE corpus = ? AND word = ?").fetchone()
    return json.loads(row[0]) if row else {}


def save_plan(dataset: Dataset, plan: Mapping[str, Any]) -> None:
    dataset.select("REPLACE INTO plans VALUES (?, ?, ?)", json.dumps(plan))


def read_sendings(dataset: Dataset) -> list[Sending]:
    rows = dataset.select(
        "SELECT sendings.*, guideline FROM sendings JOIN rounds ON round = rounds.id "
        "WHERE corpus = ? AND word = ? ORDER BY sendings.rowid",
    )
    sendings = []
    for row in map(dict, rows):
        row["line"] = unpack_line(row["line"], row.pop("line_id"))
        row["kind"], row["state"] = Kind(row["kind"]), State(row["state"])
        sendings.append(Sending(**row))
    return sendings


def save_sendings(workspace: Workspace, sendings: Iterable[Sending]) -> None:
    workspace.execute_many(
        "UPDATE sendings SET state = ?, answer = ?, pre_label = ?, note = ? WHERE key = ?",
        ((s.state, s.answer, s.pre_label, s.note, s.key) for s in sendings),
    )


def read_notes(dataset: Dataset) -> list[Note]:
    rows = dataset.select(
        "SELECT line, line_id, annotator, note FROM sendings JOIN projects ON project = id "
        "WHERE corpus = ? AND word = ? AND note != '' ORDER BY sendings.rowid",
    )
    return [Note(unpack_line(line, identifier), *rest) for line, identifier, *rest in rows]


def count_states(dataset: Dataset) -> dict[int, Counter[State]]:
    """For each round, how many of its sendings are in each state."""
    rows = dataset.select(
        "SELECT round, state, count(*) FROM sendings JOIN rounds ON round = rounds.id "
        "WHERE corpus = ? AND word = ? GROUP BY round, state",
    )
    counts: dict[int, Counter[State]] = {}
    for number, state, size in rows:
        counts.setdefault(number, Counter())[State(state)] = size
    return counts


def add_lesson(dataset: Dataset, last_label: int, result: Mapping[str, Any]) -> None:
    """Record what one `teach` found. Together the lessons are the learning curve."""
    sql = "INSERT INTO lessons (corpus, word, last_label, result) VALUES (?, ?, ?, ?)"
    dataset.select(sql, last_label, json.dumps(result))


def read_lessons(dataset: Dataset) -> list[dict[str, Any]]:
    sql = "SELECT last_label, result FROM lessons WHERE corpus = ? AND word = ? ORDER BY id"
    rows = dataset.select(sql)
    return [{"last_label": last, **json.loads(result)} for last, result in rows]
