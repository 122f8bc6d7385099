"""`withdraw`: take back the lines that wait for an answer."""

from dataclasses import dataclass

from sense_tagger.annotation.doccano.pull import pull_project
from sense_tagger.annotation.doccano.servers import Servers
from sense_tagger.errors import SenseTaggerError
from sense_tagger.progress import log
from sense_tagger.workspace.corpora import resolve_corpus
from sense_tagger.workspace.dataset import Dataset
from sense_tagger.workspace.draw_store import drop_last_draws
from sense_tagger.workspace.opening import CorpusName, WordNames
from sense_tagger.workspace.rounds import (
    WAITING,
    State,
    read_projects,
    read_sendings,
    save_sendings,
)
from sense_tagger.workspace.sample import Sample
from sense_tagger.workspace.store import WorkspacePath, open_workspace


@dataclass(frozen=True)
class WordWithdrawn:
    word: str
    lines: int
    # Those that belong to a round that was begun, and so go out again with the next.
    owed: int


@dataclass(frozen=True)
class Withdrawn:
    corpus: str
    words: list[WordWithdrawn]


def _clear_servers(dataset: Dataset, servers: Servers) -> bool:
    """False if some server may still have answers to the withdrawn lines."""
    sendings, cleared = read_sendings(dataset), True
    for project in read_projects(dataset):
        own = [each for each in sendings if each.project == project.id]
        if project.remote_id and any(each.state == State.WITHDRAWN for each in own):
            try:
                # The first pull deletes the lines. The second takes what was answered meanwhile.
                for _ in range(2):
                    pull_project(dataset, servers.connect(project.server), project, own)
            except SenseTaggerError as error:
                log.info("%s Its lines are removed once it can be reached.", error)
                cleared = False
    return cleared


def _withdraw(dataset: Dataset, servers: Servers) -> WordWithdrawn:
    waiting = [each for each in read_sendings(dataset) if each.state in WAITING]
    for sending in waiting:
        sending.state = State.WITHDRAWN
    save_sendings(dataset.workspace, waiting)
    if _clear_servers(dataset, servers):
        drop_last_draws(dataset, Sample(dataset).draws_not_begun)
    keys, sample = {each.key for each in waiting}, Sample(dataset)
    gone = [x for x in read_sendings(dataset) if x.key in keys and x.state == State.WITHDRAWN]
    return WordWithdrawn(dataset.word.name, len(gone), sum(sample.owes(x.line.id) for x in gone))


def withdraw(
    corpus: CorpusName, words: WordNames = None, *, workspace: WorkspacePath = None
) -> Withdrawn:
    """Answers that were given are kept. A round that nobody has begun is as if never sent."""
    with open_workspace(workspace) as store:
        found, servers = resolve_corpus(store, corpus, or_sample=True), Servers(store)
        datasets = (Dataset(store, found, word) for word in store.words(words))
        return Withdrawn(found.name, [_withdraw(x, servers) for x in datasets if read_projects(x)])
