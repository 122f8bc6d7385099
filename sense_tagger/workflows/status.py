"""`status`: where each corpus and word stands. It reads the store alone, so it is instant."""

import shlex
from collections import Counter
from contextlib import closing
from dataclasses import dataclass

from sense_tagger.statistics.shares.sheet import PRELIMINARY_BELOW
from sense_tagger.words import Word
from sense_tagger.workspace.corpora import PHILO, Corpus, known_corpora, resolve_corpus
from sense_tagger.workspace.index import corpus_size, orphans
from sense_tagger.workspace.labels import read_labelling
from sense_tagger.workspace.models import model_in_use
from sense_tagger.workspace.rounds import (
    WAITING,
    State,
    count_states,
    read_lessons,
    read_projects,
)
from sense_tagger.workspace.store import Workspace, WorkspacePath

_WHAT_HAPPENED = {
    State.DELETED: "deleted in Doccano; labels already pulled are kept",
    State.EDITED: "edited in Doccano; no label is taken from an edited line, and earlier ones stay",
    State.BLANK: "confirmed in Doccano with none of our labels; they may be sent again",
    State.PENDING: "not sent, as a command was interrupted; `pre-annotate` or `teach` sends them",
}


@dataclass(frozen=True)
class WordStatus:
    corpus: str
    word: str
    lines: int
    labels: int
    blind_labels: int
    disputed: int
    open_rounds: int
    # As of the last pull.
    waiting: int
    model: str | None
    next: str
    notices: list[str]


@dataclass(frozen=True)
class Status:
    workspace: str
    words: list[WordStatus]
    next: str


def notices(workspace: Workspace, corpus: Corpus, word: Word) -> list[str]:
    """What people did in Doccano, or to the corpus, that the loop did not ask for."""
    states = sum(count_states(workspace, corpus, word).values(), Counter())
    told = [project.notice for project in read_projects(workspace, corpus, word) if project.notice]
    told += [
        f"Lines {what}: {states[state]}." for state, what in _WHAT_HAPPENED.items() if states[state]
    ]
    if lost := len(orphans(workspace, corpus).get(word.name, ())):
        told.append(f"Labelled lines that the corpus no longer has; their labels are kept: {lost}.")
    return [f"{corpus.name}, {word.name}: {notice}" for notice in told]


def _word_status(workspace: Workspace, corpus: Corpus, word: Word, lines: int) -> WordStatus:
    labelling = read_labelling(workspace, corpus, word)
    lessons = read_lessons(workspace, corpus, word)
    rounds = count_states(workspace, corpus, word).values()
    waiting = [sum(states[state] for state in WAITING) for states in rounds]
    enough = lessons and lessons[-1]["stopped_paying"]
    if (enough and len(labelling.blind) >= PRELIMINARY_BELOW) or (rounds and not any(waiting)):
        command = "estimate"
    elif rounds:
        command = "teach"
    else:
        command = "pre-annotate" if len(labelling.in_force) < lines else "evaluate"
    return WordStatus(
        corpus.name,
        word.name,
        lines,
        labels=len(labelling.in_force),
        blind_labels=len(labelling.blind),
        disputed=len(labelling.disputed),
        open_rounds=sum(map(bool, waiting)),
        waiting=sum(waiting),
        model=model_in_use(workspace, word, corpus.is_sample),
        next=f"{'label in Doccano, then: ' * (command == 'teach')}sense-tagger {command} "
        + shlex.quote(corpus.name),
        notices=notices(workspace, corpus, word),
    )


def status(corpus: str | None = None, *, workspace: WorkspacePath = None) -> Status:
    with closing(Workspace(workspace, create=False)) as store:
        corpora = [resolve_corpus(store, corpus)] if corpus else known_corpora(store).values()
        words = {word.name: word for word in store.words()}
        rows = [
            _word_status(store, each, words[name], lines)
            for each in corpora
            for name, lines in corpus_size(store, each).lines.items()
            if name in words
        ]
    first = f"sense-tagger pre-annotate {shlex.quote(corpus or PHILO)}"
    return Status(str(store.folder), rows, rows[-1].next if rows else first)
