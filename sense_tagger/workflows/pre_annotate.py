"""`pre-annotate`: tag a corpus, and send a round of it to Doccano or to a sheet."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from sense_tagger.annotation.doccano.servers import OWN, Servers
from sense_tagger.annotation.plans import keep_plan, plan_for
from sense_tagger.annotation.rounds import OpenRound, synchronise
from sense_tagger.loop.delivery import deliver
from sense_tagger.loop.new_words import give_senses, lacks_senses, making_words
from sense_tagger.loop.outlook import tell_annotators
from sense_tagger.loop.progress import Progress
from sense_tagger.model.device import using_device
from sense_tagger.progress import log
from sense_tagger.words import Proposal
from sense_tagger.workspace.dataset import Dataset
from sense_tagger.workspace.models import ModelName
from sense_tagger.workspace.opening import CorpusName, WordNames, open_corpus
from sense_tagger.workspace.store import WorkspacePath, open_workspace


@dataclass(frozen=True)
class Rounds:
    corpus: str
    rounds: list[OpenRound]
    # For each word that had no round open.
    progress: list[Progress]
    # For each word that had no senses, those that it now has.
    proposed: dict[str, list[Proposal]]


def pre_annotate(
    corpus: CorpusName,
    words: WordNames = None,
    *,
    output: str | Path | None = None,
    n: int | None = None,
    blind: int | None = None,
    senses: bool | None = None,
    send_all: bool = False,
    margin: float | None = None,
    by: str | None = None,
    where: Sequence[str] | str | None = None,
    annotators: Sequence[str] | str | None = None,
    overlap: float | None = None,
    readers: int | None = None,
    adjudicator: str | None = None,
    url: str | None = None,
    model: ModelName = None,
    device: str = "auto",
    workspace: WorkspacePath = None,
) -> Rounds:
    """Send a round for each word that has none open. An option left None is as last time.

    A named word that has no senses gets WordNet's. With `output`, the round is a spreadsheet. Once
    rounds have begun, a `margin` in points sends at once the blind lines that `estimate` still
    needs with the same `by` and `where`, whether or not a round is open.
    """
    has_aim = margin is not None or bool(by or where)
    with using_device(device), open_workspace(workspace) as store:
        with making_words(store, words) as named:
            datasets, servers = open_corpus(store, corpus, named, or_sample=True), Servers(store)
            new = (each for each in datasets if named and lacks_senses(each.word))
            proposed = {each.word.name: give_senses(each) for each in new}
        found, planned = Rounds(datasets[0].corpus.name, [], [], proposed), []
        progress: dict[Dataset, Progress] = {}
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
            if not output and not plan.sheet:
                # Our own server starts while we tag. Another's is asked first, in case it refuses.
                servers.own.launch() if plan.server == OWN else servers.connect(plan.server)
            if (waiting := synchronise(dataset, servers)) and not (send_all or has_aim):
                log.info(
                    "A round of '%s' is still open, so it has no new lines.", dataset.word.name
                )
                if output or not all(each.url or each.file for each in waiting):
                    keep_plan(dataset, plan)
                    planned.append((dataset, plan))
                else:
                    found.rounds.extend(waiting)
                continue
            # Imported here so that pointing to an open round loads no machine learning.
            from sense_tagger.loop.models import fit_to_corpus, model_for
            from sense_tagger.loop.next_round import NextRound
            from sense_tagger.loop.planning import Planner

            if not model:
                fit_to_corpus(dataset)
            plan = plan if output else replace(plan, sheet=None)
            planner = Planner(next_round := NextRound(dataset, plan, model_for(dataset, model)))
            if send_all or bool(n or blind) or not planner.done:
                planner.fill(at_once=has_aim, only_blind=bool(waiting))
                if send_all:
                    next_round.add_the_rest()
                next_round.store(servers)
                planned.append((dataset, plan))
            else:
                keep_plan(dataset, plan)
            progress[dataset] = planner.progress()
        found.rounds.extend(deliver(planned, servers))
        for dataset, reached in progress.items():
            tell_annotators(dataset, servers, reached)
            found.progress.append(reached)
        return found
