"""Store labels, and tell which one is in force on each line."""

import json
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from sense_tagger.lines import HUMAN, Label
from sense_tagger.words import Word
from sense_tagger.workspace.blind_order import BLIND, RANDOM, read_roles
from sense_tagger.workspace.corpora import Corpus, known_corpora
from sense_tagger.workspace.store import Workspace, now, pack_line, unpack_line


def add_labels(workspace: Workspace, corpus: str, labels: Iterable[Label]) -> None:
    workspace.execute_many(
        f"INSERT INTO labels VALUES (NULL, {', '.join('?' * 12)})",
        (
            (corpus, label.line.word, label.line.id, pack_line(label.line))
            + (json.dumps(sorted(label.senses)), label.annotator, label.origin, label.time or now())
            + (label.group, label.guideline, label.pre_label, label.settles)
            for label in labels
        ),
    )


def last_label_number(workspace: Workspace) -> int:
    return workspace.value("SELECT max(number) FROM labels") or 0


def read_labels(workspace: Workspace, corpus: Corpus, word: Word, after: int = 0) -> list[Label]:
    """Every label ever given, oldest first, with its senses under today's names."""
    rows = workspace.execute(
        "SELECT * FROM labels WHERE corpus = ? AND word = ? AND number > ? ORDER BY number",
        corpus.name,
        word.name,
        after,
    )
    return [
        Label(
            unpack_line(row["line"], row["line_id"]),
            word.resolve(json.loads(row["senses"])),
            group=row["own_group"],
            **{key: row[key] for key in ("annotator", "origin", "time", "guideline", "pre_label")},
            settles=bool(row["settles"]),
        )
        for row in rows
    ]


def latest_labels(labels: Iterable[Label]) -> dict[str, Label]:
    """By annotator, the last of these labels."""
    return {label.annotator: label for label in labels}


def _still_counting(history: Sequence[Label]) -> Sequence[Label]:
    """People's labels go before a model's, and one that settles goes before all earlier ones."""
    history = [label for label in history if label.origin == HUMAN] or history
    settled = max((place for place, label in enumerate(history) if label.settles), default=0)
    return history[settled:]


def decisions(history: Sequence[Label]) -> list[Label]:
    """Each annotator's present answer to a line, *unsure* apart. They may contradict each other."""
    return [label for label in latest_labels(_still_counting(history)).values() if label.senses]


def label_in_force(history: Sequence[Label]) -> Label | None:
    """What a line's labels, oldest first, come to. None while annotators contradict each other."""
    if not (decided := decisions(history)):
        return _still_counting(history)[-1]
    shared = frozenset.intersection(*(label.senses for label in decided))
    return replace(decided[-1], senses=shared) if shared else None


@dataclass(frozen=True)
class Labelling:
    """The labels of one word in one corpus. Every mapping here is by line id."""

    history: dict[str, list[Label]]
    roles: dict[str, str]

    @cached_property
    def in_force(self) -> dict[str, Label]:
        outcomes = {line: label_in_force(labels) for line, labels in self.history.items()}
        return {line: label for line, label in outcomes.items() if label}

    @cached_property
    def disputed(self) -> list[str]:
        return [line for line in self.history if line not in self.in_force]

    @cached_property
    def blind(self) -> dict[str, Label]:
        """The labels that measure, *unsure* ones too. They never train or choose a model."""
        return {
            line: label
            for line, label in self.in_force.items()
            if self.roles.get(line) == RANDOM
            or (self.roles.get(line) == BLIND and label.origin == HUMAN)
        }

    @cached_property
    def training(self) -> dict[str, Label]:
        """The labels that are not blind, *unsure* ones too."""
        return {
            line: label
            for line, label in self.in_force.items()
            if self.roles.get(line) not in (BLIND, RANDOM)
        }


def read_labelling(workspace: Workspace, corpus: Corpus, word: Word) -> Labelling:
    history = defaultdict(list)
    for label in read_labels(workspace, corpus, word):
        history[label.line.id].append(label)
    return Labelling(dict(history), read_roles(workspace, corpus, word))


def corpora_trained_together(workspace: Workspace, corpus: Corpus) -> list[Corpus]:
    """The real corpora share one model, and the synthetic sample has its own."""
    return [c for c in known_corpora(workspace).values() if c.is_sample == corpus.is_sample]


def training_labels(workspace: Workspace, corpora: Iterable[Corpus], word: Word) -> list[Label]:
    """The decided labels that may train. A line that two corpora share is given once."""
    labels: dict[str, Label] = {}
    for corpus in corpora:
        for line, label in read_labelling(workspace, corpus, word).training.items():
            by_person = line in labels and labels[line].origin == HUMAN
            if label.senses and (label.origin == HUMAN or not by_person):
                labels[line] = label
    return list(labels.values())
