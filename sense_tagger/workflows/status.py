"""`status`: where each corpus and word stands. It reads the store alone, so it is instant."""

from contextlib import closing
from dataclasses import dataclass

from sense_tagger.hints import quoted
from sense_tagger.workspace.corpora import PHILO, known_corpora, resolve_corpus
from sense_tagger.workspace.dataset import Dataset
from sense_tagger.workspace.index import corpus_size
from sense_tagger.workspace.labels import read_labels
from sense_tagger.workspace.models import model_in_use
from sense_tagger.workspace.notices import notices
from sense_tagger.workspace.rounds import (
    SHEET,
    WAITING,
    State,
    count_states,
    read_lessons,
    read_notes,
    read_projects,
    read_sendings,
)
from sense_tagger.workspace.sample import Sample
from sense_tagger.workspace.staleness import stale_model_notice
from sense_tagger.workspace.store import Workspace, WorkspacePath

_EXCERPT = 50


@dataclass(frozen=True)
class LineNote:
    """What an annotator wrote on a line, as of the last pull."""

    id: str
    annotator: str
    note: str
    excerpt: str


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
    notes: list[LineNote]
    # What to do, if the model in use has not learned today's labels.
    stale_model: str | None


@dataclass(frozen=True)
class Status:
    workspace: str
    words: list[WordStatus]
    next: str


def _next_step(sample: Sample, lines: int) -> str:
    dataset = sample.dataset
    name, sendings = quoted(dataset.corpus.name), read_sendings(dataset)
    projects = {project.id: project for project in read_projects(dataset)}
    waiting = [projects[each.project] for each in sendings if each.state in WAITING]
    if file := next((p.file for p in waiting if p.server == SHEET and p.file), None):
        return f"fill in the sheet, then: sense-tagger labels import {name} {quoted(file)}"
    if waiting:
        return f"label in Doccano, then: sense-tagger teach {name}"
    if sendings and sendings[-1].state != State.WITHDRAWN:
        lessons = read_lessons(dataset)
        untaught = read_labels(dataset, after=lessons[-1]["last_label"] if lessons else 0)
        return f"sense-tagger {'teach' if untaught else 'estimate'} {name}"
    command = "pre-annotate" if len(sample.labelling.people) < lines else "evaluate"
    return f"sense-tagger {command} {name}"


def _word_status(dataset: Dataset, lines: int) -> WordStatus:
    sample = Sample(dataset)
    waiting = [sum(states[x] for x in WAITING) for states in count_states(dataset).values()]
    return WordStatus(
        *dataset.key,
        lines,
        labels=len(sample.labelling.in_force),
        blind_labels=len(sample.blind),
        disputed=len(sample.labelling.disputed),
        open_rounds=sum(map(bool, waiting)),
        waiting=sum(waiting),
        model=model_in_use(dataset.workspace, dataset.word, dataset.corpus.is_sample),
        next=_next_step(sample, lines),
        notes=[
            LineNote(line.id, annotator, text, line.marked(_EXCERPT, _EXCERPT))
            for line, annotator, text in read_notes(dataset)
        ],
        notices=notices(dataset),
        stale_model=stale_model_notice(dataset),
    )


def status(corpus: str | None = None, *, workspace: WorkspacePath = None) -> Status:
    with closing(Workspace(workspace, create=False)) as store:
        corpora = [resolve_corpus(store, corpus)] if corpus else known_corpora(store).values()
        words = {word.name: word for word in store.words()}
        rows = [
            _word_status(Dataset(store, each, words[name]), lines)
            for each in corpora
            for name, lines in corpus_size(store, each).lines.items()
            if name in words
        ]
    first = f"sense-tagger pre-annotate {quoted(corpus or PHILO)}"
    return Status(str(store.folder), rows, rows[-1].next if rows else first)
