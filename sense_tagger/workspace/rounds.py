"""The record of what was sent to Doccano: projects, rounds and each sending of a line."""

import json
import sqlite3
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any

from sense_tagger.lines import Line
from sense_tagger.words import Word
from sense_tagger.workspace.corpora import Corpus
from sense_tagger.workspace.store import Workspace, now, pack_line, unpack_line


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


WAITING = (State.PENDING, State.OPEN)


@dataclass
class Project:
    id: int
    corpus: str
    word: str
    annotator: str
    server: str
    # Each label's text in Doccano, and the senses that it stands for.
    choices: dict[str, list[str]]
    remote_id: int | None = None
    # Doccano's id of each label, and the text that we gave it.
    categories: dict[str, str] = field(default_factory=dict)
    deleted: bool = False
    notice: str = ""


@dataclass
class Sending:
    key: str
    project: int
    line: Line
    kind: Kind
    text: str
    start: int
    pre_label: str | None
    predicted: str | None
    confidence: float | None
    round: int = 0
    state: State = State.PENDING
    answer: str | None = None
    guideline: str = ""


def _project(row: sqlite3.Row) -> Project:
    decoded = {name: json.loads(row[name]) for name in ("choices", "categories")}
    return Project(**{**row, **decoded})


def read_projects(workspace: Workspace, corpus: Corpus, word: Word) -> list[Project]:
    sql = "SELECT * FROM projects WHERE corpus = ? AND word = ? ORDER BY id"
    return [_project(row) for row in workspace.execute(sql, corpus.name, word.name)]


def project_for(
    workspace: Workspace,
    corpus: Corpus,
    word: Word,
    annotator: str,
    server: str,
    choices: dict[str, list[str]],
) -> Project:
    """The one project for this corpus, word, annotator and set of choices."""
    for project in read_projects(workspace, corpus, word):
        has = (project.annotator, project.server, project.choices)
        if has == (annotator, server, choices) and not project.deleted:
            return project
    names = {"corpus": corpus.name, "word": word.name, "annotator": annotator, "server": server}
    number = workspace.insert("projects", **names, choices=json.dumps(choices))
    return Project(number, corpus.name, word.name, annotator, server, choices)


def save_project(workspace: Workspace, project: Project) -> None:
    workspace.execute(
        "UPDATE projects SET remote_id = ?, categories = ?, deleted = ?, notice = ? WHERE id = ?",
        project.remote_id,
        json.dumps(project.categories),
        project.deleted,
        project.notice,
        project.id,
    )


def add_round(
    workspace: Workspace,
    corpus: Corpus,
    word: Word,
    model: str | None,
    plan: Mapping[str, Any],
    sendings: Sequence[Sending],
    taken: Mapping[str, str],
) -> None:
    with workspace.transaction():
        number = workspace.insert(
            "rounds",
            corpus=corpus.name,
            word=word.name,
            time=now(),
            model=model,
            guideline=word.guideline_version,
            plan=json.dumps(plan),
            taken=json.dumps(taken),
        )
        workspace.execute_many(
            f"INSERT INTO sendings VALUES ({', '.join('?' * 13)})",
            (
                (s.key, number, s.project, s.line.id, pack_line(s.line), s.kind, s.text, s.start)
                + (s.pre_label, s.predicted, s.confidence, s.state, s.answer)
                for s in sendings
            ),
        )


def last_plan(workspace: Workspace, corpus: Corpus, word: Word) -> dict[str, Any] | None:
    sql = "SELECT plan FROM rounds WHERE corpus = ? AND word = ? ORDER BY id DESC"
    plan = workspace.value(sql, corpus.name, word.name)
    return json.loads(plan) if plan else None


def taken_since(workspace: Workspace, corpus: Corpus, word: Word, after: int) -> dict[str, str]:
    """The blind lines that the rounds after this one gave to training, with the roles they had."""
    sql = "SELECT taken FROM rounds WHERE corpus = ? AND word = ? AND id > ?"
    rows = workspace.execute(sql, corpus.name, word.name, after)
    return {line: role for (taken,) in rows for line, role in json.loads(taken).items()}


def read_sendings(workspace: Workspace, corpus: Corpus, word: Word) -> list[Sending]:
    rows = workspace.execute(
        "SELECT sendings.*, guideline FROM sendings JOIN rounds ON round = rounds.id "
        "WHERE corpus = ? AND word = ? ORDER BY sendings.rowid",
        corpus.name,
        word.name,
    )
    sendings = []
    for row in map(dict, rows):
        row["line"] = unpack_line(row["line"], row.pop("line_id"))
        row["kind"], row["state"] = Kind(row["kind"]), State(row["state"])
        sendings.append(Sending(**row))
    return sendings


def save_sendings(workspace: Workspace, sendings: Iterable[Sending]) -> None:
    workspace.execute_many(
        "UPDATE sendings SET state = ?, answer = ? WHERE key = ?",
        ((sending.state, sending.answer, sending.key) for sending in sendings),
    )


def rename_sent_lines(
    workspace: Workspace, corpus: Corpus, word: str, new_ids: Mapping[str, str]
) -> None:
    sent = workspace.execute(
        "SELECT key, line_id FROM sendings JOIN rounds ON round = rounds.id "
        "WHERE corpus = ? AND word = ?",
        corpus.name,
        word,
    )
    renamed = [(new_ids[line], key) for key, line in sent if line in new_ids]
    workspace.execute_many("UPDATE sendings SET line_id = ? WHERE key = ?", renamed)


def count_states(workspace: Workspace, corpus: Corpus, word: Word) -> dict[int, Counter[State]]:
    """For each round, how many of its sendings are in each state."""
    rows = workspace.execute(
        "SELECT round, state, count(*) FROM sendings JOIN rounds ON round = rounds.id "
        "WHERE corpus = ? AND word = ? GROUP BY round, state",
        corpus.name,
        word.name,
    )
    counts: dict[int, Counter[State]] = {}
    for number, state, size in rows:
        counts.setdefault(number, Counter())[State(state)] = size
    return counts


def add_lesson(
    workspace: Workspace, corpus: Corpus, word: Word, last_label: int, result: Mapping[str, Any]
) -> None:
    """Record what one `teach` found. Together the lessons are the learning curve."""
    names = {"corpus": corpus.name, "word": word.name}
    workspace.insert("lessons", **names, last_label=last_label, result=json.dumps(result))


def read_lessons(workspace: Workspace, corpus: Corpus, word: Word) -> list[dict[str, Any]]:
    sql = "SELECT last_label, result FROM lessons WHERE corpus = ? AND word = ? ORDER BY id"
    rows = workspace.execute(sql, corpus.name, word.name)
    return [{"last_label": last, **json.loads(result)} for last, result in rows]
