"""Store labels, and tell which one is in force on each line."""

import json
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from sense_tagger.lines import HUMAN, UNNAMED_ANNOTATOR, Label, Line, now
from sense_tagger.words import Word
from sense_tagger.workspace.corpora import Corpus
from sense_tagger.workspace.dataset import Dataset
from sense_tagger.workspace.store import Workspace, pack_line, unpack_line


def add_labels(workspace: Workspace, corpus: str, labels: Iterable[Label]) -> None:
    workspace.execute_many(
        f"INSERT INTO labels VALUES (NULL, {', '.join('?' * 13)})",
        (
            (corpus, label.line.word, label.line.id, pack_line(label.line))
            + (json.dumps(sorted(label.senses)), label.annotator, label.origin, label.time or now())
            + (label.group, label.guideline, label.pre_label, label.settles)
            + (json.dumps(sorted(label.offered)),)
            for label in labels
        ),
    )


def last_label_number(workspace: Workspace) -> int:
    return workspace.value("SELECT max(number) FROM labels") or 0


def read_labels(dataset: Dataset, after: int = 0) -> list[Label]:
    """Every label ever given, oldest first, with its senses under today's names."""
    rows = dataset.select(
        "SELECT * FROM labels WHERE corpus = ? AND word = ? AND number > ? ORDER BY number", after
    )
    return [
        Label(
            unpack_line(row["line"], row["line_id"]),
            dataset.word.resolve(json.loads(row["senses"])),
            group=row["own_group"],
            **{key: row[key] for key in ("annotator", "origin", "time", "guideline", "pre_label")},
            settles=bool(row["settles"]),
            offered=frozenset(json.loads(row["offered"])),
        )
        for row in rows
    ]


def labelled_words(workspace: Workspace) -> list[str]:
    return [word for (word,) in workspace.execute("SELECT DISTINCT word FROM labels")]


def annotator_names(workspace: Workspace) -> list[str]:
    sql = "SELECT annotator FROM projects UNION ALL SELECT DISTINCT annotator FROM labels"
    return list(dict.fromkeys(name for (name,) in workspace.execute(sql)))


def labelled_line(dataset: Dataset, identifier: str) -> Line | None:
    """As a label keeps it, even if the corpus no longer has it."""
    sql = "SELECT line FROM labels WHERE corpus = ? AND word = ? AND line_id = ?"
    row = dataset.select(sql, identifier).fetchone()
    return unpack_line(row[0], identifier) if row else None


def is_labelled_table(workspace: Workspace, corpus: Corpus, by_people: bool) -> bool:
    """Whether the corpus is nothing but imported lines, each of which has a label."""
    return corpus.path is None and not workspace.value(
        "SELECT 1 FROM lines WHERE corpus = ? AND NOT EXISTS (SELECT 1 FROM labels WHERE "
        "corpus = lines.corpus AND word = lines.word AND line_id = lines.id AND origin LIKE ?)",
        corpus.name,
        HUMAN if by_people else "%",
    )


def latest_labels(labels: Iterable[Label]) -> dict[str, Label]:
    """By annotator, the last of these labels."""
    return {label.annotator: label for label in labels}


def without_renamed(history: Sequence[Label]) -> Sequence[Label]:
    """Two people's files may have come with no name, and again with theirs. The first are void."""
    unnamed = [label.senses for label in history if label.annotator == UNNAMED_ANNOTATOR]
    named = [label for label in history if label.annotator != UNNAMED_ANNOTATOR]
    repeating = {label.annotator for label in named if label.senses in unnamed}
    return named if len(repeating) > 1 and {*unnamed} <= {x.senses for x in named} else history


def _still_counting(history: Sequence[Label]) -> Sequence[Label]:
    """People's labels go before a model's, and one that settles goes before all earlier ones.

    Of models' labels the last decision counts, as two models that differ are no dispute to settle.
    """
    decided = [label for label in history if label.senses] or history
    history = [label for label in history if label.origin == HUMAN] or decided[-1:]
    settled = max((place for place, label in enumerate(history) if label.settles), default=0)
    return without_renamed(history[settled:])


def decisions(history: Sequence[Label]) -> list[Label]:
    """Each annotator's present answer to a line, *unsure* apart. They may contradict each other."""
    return [label for label in latest_labels(_still_counting(history)).values() if label.senses]


def label_in_force(history: Sequence[Label]) -> Label | None:
    """What a line's labels, oldest first, come to. None while annotators contradict each other."""
    if not (decided := decisions(history)):
        return _still_counting(history)[-1]
    shared = frozenset.intersection(*(label.senses for label in decided))
    return replace(decided[-1], senses=shared) if shared else None


def _keeping_agreement(word: Word, history: Sequence[Label], found: Label | None) -> Label | None:
    """An adjudicator's *unsure* leaves the senses, or the group, that the annotators agreed on."""
    if not found or found.senses or not any(x.settles and x.origin == HUMAN for x in history):
        return found
    earlier = decisions([x for x in history if x.origin == HUMAN and not x.settles] or [found])
    if len(earlier) < 2:
        return found
    senses = [label.senses for label in earlier]
    kept = replace(
        earlier[-1], senses=frozenset.intersection(*senses) or frozenset().union(*senses)
    )
    # What spans groups would be sent to her again and again, as too coarse.
    return kept if len({word.group_of[name] for name in word.senses_possible(kept)}) == 1 else found


@dataclass(frozen=True)
class Labelling:
    """The labels of one word in one corpus. Every mapping here is by line id."""

    word: Word
    history: dict[str, list[Label]]

    @cached_property
    def in_force(self) -> dict[str, Label]:
        outcomes = {
            line: _keeping_agreement(self.word, labels, label_in_force(labels))
            for line, labels in self.history.items()
        }
        return {line: label for line, label in outcomes.items() if label}

    def source_of(self, line: str) -> Label | None:
        """The one stored label that stands for the line's label in force."""
        if not (found := self.in_force.get(line)):
            return None
        history = self.history[line]
        own = [each for each in history if replace(each, senses=found.senses) == found]
        return next((x for x in decisions(history) if x.senses == found.senses), own[-1])

    @cached_property
    def disputed(self) -> list[str]:
        return [line for line in self.history if line not in self.in_force]

    @cached_property
    def people(self) -> dict[str, set[str]]:
        """For each line that a person has answered, who has."""
        names = {
            line: {label.annotator for label in labels if label.origin == HUMAN}
            for line, labels in self.history.items()
        }
        return {line: who for line, who in names.items() if who}


def read_labelling(dataset: Dataset) -> Labelling:
    history = defaultdict(list)
    for label in read_labels(dataset):
        history[label.line.id].append(label)
    return Labelling(dataset.word, dict(history))
