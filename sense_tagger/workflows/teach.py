"""`teach`: pull the decisions, retrain, and push the next round."""

import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from sense_tagger.annotation.doccano.client import DoccanoError
from sense_tagger.annotation.doccano.servers import Servers
from sense_tagger.annotation.rounds import OpenRound, plan_for, synchronise
from sense_tagger.arguments import as_list
from sense_tagger.learning.retraining import held_out_probabilities, likely_slips
from sense_tagger.lines import Label, Line
from sense_tagger.loop.lessons import Lesson, learn
from sense_tagger.loop.next_round import NextRound
from sense_tagger.model.device import using_device
from sense_tagger.progress import log
from sense_tagger.words import Word
from sense_tagger.workflows.status import notices
from sense_tagger.workflows.training import loop_method, training_examples
from sense_tagger.workspace.corpora import Corpus
from sense_tagger.workspace.labels import (
    Labelling,
    corpora_trained_together,
    decisions,
    training_labels,
)
from sense_tagger.workspace.opening import CorpusName, WordNames, open_corpus
from sense_tagger.workspace.rounds import Kind, read_projects
from sense_tagger.workspace.store import Workspace, WorkspacePath, open_workspace

_POLL_SECONDS = 2


@dataclass(frozen=True)
class Taught:
    corpus: str
    words: list[Lesson]
    rounds: list[OpenRound]
    notices: list[str]


def _answer(word: Word, label: Label) -> str:
    choices = (*word.choices(), *word.choices(fine=True))
    named = (choice.name for choice in choices if choice.senses == label.senses)
    return next(named, word.label_group(label) or " or ".join(sorted(label.senses)))


def _disputes(word: Word, labelling: Labelling) -> Iterator[tuple[Line, str]]:
    for line in labelling.disputed:
        rivals = decisions(labelling.history[line])
        answers = " / ".join(sorted({_answer(word, label) for label in rivals}))
        yield labelling.history[line][-1].line, f"Annotators differ: {answers}. You settle it."


def _second_looks(
    workspace: Workspace, corpus: Corpus, word: Word, labelling: Labelling
) -> list[tuple[Line, str]]:
    method = loop_method(workspace, word)
    labels = training_labels(workspace, corpora_trained_together(workspace, corpus), word)
    examples = training_examples(method, word, labels)
    if (held_out := held_out_probabilities(method, examples)) is None:
        return []
    return [
        (label.line, f"A second look: this was labelled {_answer(word, label)}.")
        for label in likely_slips(examples, held_out)
        if label.line.id in labelling.training and not label.settles
    ]


def _open(workspace: Workspace, name: CorpusName, words: WordNames) -> tuple[Corpus, list[Word]]:
    """With no word named, those that have had a round."""
    corpus, present = open_corpus(workspace, name, words, or_sample=True)
    begun = [word for word in present if read_projects(workspace, corpus, word)]
    return corpus, present if words or not begun else begun


def teach(
    corpus: CorpusName,
    words: WordNames = None,
    *,
    n: int | None = None,
    blind: int | None = None,
    senses: bool | None = None,
    review: bool = False,
    annotators: Sequence[str] | str | None = None,
    overlap: float | None = None,
    readers: int | None = None,
    adjudicator: str | None = None,
    url: str | None = None,
    device: str = "auto",
    workspace: WorkspacePath = None,
) -> Taught:
    """Takes `pre_annotate`'s options for the next round. With `review`, it is of likely slips."""
    with using_device(device), open_workspace(workspace) as store:
        found, present = _open(store, corpus, words)
        servers, taught = Servers(store), Taught(found.name, [], [], [])
        for word in present:
            plan = plan_for(
                store,
                found,
                word,
                url,
                n=n,
                blind=blind,
                senses=senses,
                annotators=as_list(annotators) or None,
                overlap=overlap,
                readers=readers,
                adjudicator=adjudicator,
            )
            waiting = synchronise(store, servers, found, word)
            lesson, tagger = learn(store, found, word)
            if review or lesson.labels or not waiting:
                next_round = NextRound(store, found, word, plan, tagger)
                next_round.add_settling(Kind.ADJUDICATION, _disputes(word, next_round.labelling))
                if review:
                    looks = _second_looks(store, found, word, next_round.labelling)
                    log.info("%d labels of '%s' look like slips.", len(looks), word.name)
                    next_round.add_settling(Kind.REVIEW, looks[: plan.n or None])
                else:
                    next_round.add_uncertain(plan.n)
                    next_round.add_blind(plan.blind)
                waiting = next_round.send(servers)
            taught.words.append(lesson)
            taught.rounds.extend(waiting)
            taught.notices.extend(notices(store, found, word))
        return taught


def _has_moved(
    workspace: Workspace, servers: Servers, corpus: Corpus, word: Word, seen: dict[int, Any]
) -> bool:
    """A cheap look at Doccano's own counts, which spares pulling every two seconds."""
    server = plan_for(workspace, corpus, word).server
    projects = [p for p in read_projects(workspace, corpus, word) if p.server == server]
    before = dict(seen)
    for project in projects:
        seen[project.id] = servers.connect(project.server).progress(project.remote_id)
    return seen != before or not projects


def watch(
    corpus: CorpusName, words: WordNames = None, *, workspace: WorkspacePath = None, **options: Any
) -> Iterator[Taught]:
    """Teach whenever a word's round is finished, until no line is left. `options` are `teach`'s."""
    with open_workspace(workspace) as store:
        found, present = _open(store, corpus, words)
        servers = Servers(store)
        # A wrong password should end the command here; later faults are waited out.
        for word in present:
            synchronise(store, servers, found, word)
    log.info("Watching %s for finished rounds. Ctrl-C stops.", found.name)
    seen: dict[int, Any] = {}
    while present:
        try:
            for word in list(present):
                with open_workspace(workspace) as store:
                    moved = _has_moved(store, servers, found, word, seen)
                    finished = moved and not synchronise(store, servers, found, word)
                if finished:
                    yield (taught := teach(found.name, word.name, workspace=workspace, **options))
                    if not taught.rounds:
                        present.remove(word)
        except DoccanoError as error:
            log.info("%s Still watching.", error)
            seen.clear()
            servers.disconnect()
            time.sleep(4 * _POLL_SECONDS)
        time.sleep(_POLL_SECONDS)
