"""`teach`: pull the decisions, retrain, and push the next round."""

import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from sense_tagger.annotation.doccano.client import Doccano, DoccanoError
from sense_tagger.annotation.doccano.heartbeat import Heartbeat
from sense_tagger.annotation.doccano.lookout import POLL_SECONDS, Lookout
from sense_tagger.annotation.doccano.servers import Servers
from sense_tagger.annotation.plans import keep_plan, plan_for
from sense_tagger.annotation.rounds import OpenRound, projects_in_use, synchronise
from sense_tagger.errors import SenseTaggerError
from sense_tagger.loop.delivery import deliver, later_sheet
from sense_tagger.loop.drawing import keep_predictions
from sense_tagger.loop.lessons import Lesson, learn
from sense_tagger.loop.next_round import NextRound
from sense_tagger.loop.outlook import tell_annotators
from sense_tagger.loop.planning import Planner
from sense_tagger.loop.progress import Progress
from sense_tagger.loop.rehearsal import rehearse
from sense_tagger.loop.second_looks import disputes, doubted_labels
from sense_tagger.model.device import using_device
from sense_tagger.progress import log
from sense_tagger.workspace.dataset import Dataset
from sense_tagger.workspace.notices import notices
from sense_tagger.workspace.opening import CorpusName, WordNames, open_corpus
from sense_tagger.workspace.rounds import Kind, read_projects
from sense_tagger.workspace.store import Workspace, WorkspacePath, open_workspace

_MOST_SECOND_LOOKS = 50


@dataclass(frozen=True)
class Taught:
    corpus: str
    words: list[Lesson]
    rounds: list[OpenRound]
    notices: list[str]
    progress: list[Progress]


def _open(workspace: Workspace, name: CorpusName, words: WordNames) -> list[Dataset]:
    """With no word named, those that have had a round."""
    datasets = open_corpus(workspace, name, words, or_sample=True)
    return datasets if words else list(filter(read_projects, datasets)) or datasets


def teach(
    corpus: CorpusName,
    words: WordNames = None,
    *,
    output: str | Path | None = None,
    n: int | None = None,
    blind: int | None = None,
    margin: float | None = None,
    by: str | None = None,
    where: Sequence[str] | str | None = None,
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
    """Takes `pre_annotate`'s options for the next round. With `review`, it is of likely slips.

    At the margin there is no next round, unless `n` or `blind` asks for one. After a round in a
    sheet, the next is in a sheet beside it.
    """
    has_aim = margin is not None or bool(by or where)
    with using_device(device), open_workspace(workspace) as store:
        datasets, servers = _open(store, corpus, words), Servers(store)
        taught, planned = Taught(datasets[0].corpus.name, [], [], [], []), []
        beside = None if output or url else later_sheet(datasets)
        for dataset in datasets:
            plan = plan_for(
                dataset,
                url=url,
                output=output,
                margin=margin,
                by=by,
                where=where,
                n=n,
                blind=blind,
                senses=senses,
                annotators=annotators,
                overlap=overlap,
                readers=readers,
                adjudicator=adjudicator,
            )
            plan = replace(plan, sheet=str(beside)) if beside and plan.sheet else plan
            waiting = synchronise(dataset, servers)
            lesson, tagger = learn(dataset)
            keep_predictions(dataset, tagger)
            planner, sent = Planner(next_round := NextRound(dataset, plan, tagger)), 0
            goes_on = review or bool(n or blind) or not planner.done
            if goes_on and (review or has_aim or lesson.labels or not waiting):
                next_round.add_settling(Kind.ADJUDICATION, disputes(next_round.sample))
                if review:
                    looks = doubted_labels(next_round.sample)
                    log.info("%d labels of '%s' look like slips.", len(looks), dataset.word.name)
                    next_round.add_settling(Kind.REVIEW, looks[: plan.n or _MOST_SECOND_LOOKS])
                else:
                    planner.fill()
                sent = next_round.store(servers)
            elif not beside:
                keep_plan(dataset, plan)
            lost = any(each.file and not Path(each.file).exists() for each in waiting)
            if sent or (goes_on and (output or lost or not all(x.url or x.file for x in waiting))):
                planned.append((dataset, plan))
            else:
                taught.rounds.extend(each for each in waiting if goes_on or each.url)
            taught.words.append(lesson)
            taught.progress.append(planner.progress())
        taught.rounds.extend(deliver(planned, servers))
        for dataset, progress in zip(datasets, taught.progress, strict=True):
            tell_annotators(dataset, servers, progress)
        taught.notices.extend(notice for dataset in datasets for notice in notices(dataset))
        return taught


def _is_finished(dataset: Dataset, servers: Servers, lookout: Lookout) -> bool:
    """Answers are pulled as they come. The last ones are left to `teach`, which pulls anyway."""
    server = plan_for(dataset).server
    projects = [(servers.connect(server), remote) for remote in projects_in_use(dataset)]
    if not lookout.has_moved(dataset.word, projects):
        return False
    return lookout.all_confirmed(dataset.word) or not synchronise(dataset, servers)


def _watched(datasets: Sequence[Dataset], servers: Servers) -> dict[Doccano, list[int]]:
    projects: dict[Doccano, list[int]] = {}
    for dataset in datasets:
        for remote, project in projects_in_use(dataset).items():
            projects.setdefault(servers.connect(project.server), []).append(remote)
    return projects


def watch(
    corpus: CorpusName, words: WordNames = None, *, workspace: WorkspacePath = None, **options: Any
) -> Iterator[Taught]:
    """Teach whenever a word's round is finished, until all is done. `options` are `teach`'s."""
    with open_workspace(workspace) as store:
        datasets, servers = _open(store, corpus, words), Servers(store)
        if options.get("output") or any(plan_for(each).sheet for each in datasets):
            raise SenseTaggerError(
                "A sheet cannot be watched; bring it back with `labels import`, then run `teach`."
            )
        # A wrong password should end the command here; later faults are waited out.
        for dataset in datasets:
            synchronise(dataset, servers)
    found, names = datasets[0].corpus, [dataset.word.name for dataset in datasets]
    log.info("Watching %s for finished rounds. Ctrl-C stops.", found.name)
    lookout, is_warm = Lookout(), False
    with Heartbeat() as heartbeat:
        while names:
            try:
                with open_workspace(workspace) as store:
                    datasets = [Dataset(store, found, word) for word in store.words(names)]
                    heartbeat.cover(_watched(datasets, servers))
                    finished = [x.word.name for x in datasets if _is_finished(x, servers, lookout)]
                    if not (finished or is_warm):
                        with using_device(options.get("device", "auto")):
                            rehearse(datasets)
                    is_warm = True
                for name in finished:
                    yield (taught := teach(found.name, name, workspace=workspace, **options))
                    if not taught.rounds:
                        names.remove(name)
                if names:
                    lookout.rest()
            except DoccanoError as error:
                log.info("%s Still watching.", error)
                lookout = Lookout()
                servers.disconnect()
                time.sleep(4 * POLL_SECONDS)
