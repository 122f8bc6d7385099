"""`pre-annotate`: tag a corpus, and send a round of it to Doccano."""

from collections.abc import Sequence
from dataclasses import dataclass

from sense_tagger.annotation.doccano.servers import OWN, Servers
from sense_tagger.annotation.rounds import OpenRound, plan_for, synchronise
from sense_tagger.arguments import as_list
from sense_tagger.errors import SenseTaggerError
from sense_tagger.model.device import using_device
from sense_tagger.progress import log
from sense_tagger.statistics.shares.parts import Query
from sense_tagger.workspace.models import ModelName
from sense_tagger.workspace.opening import CorpusName, WordNames, open_corpus
from sense_tagger.workspace.store import WorkspacePath, open_workspace


@dataclass(frozen=True)
class Rounds:
    corpus: str
    rounds: list[OpenRound]


def pre_annotate(
    corpus: CorpusName,
    words: WordNames = None,
    *,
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

    With a `margin` in points, it sends the blind lines that `estimate` still needs with the same
    `by` and `where`, whether or not a round is open.
    """
    if ((by or where) and margin is None) or (margin is not None and (send_all or n or blind)):
        raise SenseTaggerError(
            "--margin chooses the lines itself, and --by and --where only go with it; give "
            "--margin, and leave out -n, --blind and --all."
        )
    query = None if margin is None else Query().changed(by=by, where=where, margin=margin)
    with using_device(device), open_workspace(workspace) as store:
        found, present = open_corpus(store, corpus, words, or_sample=True)
        servers, rounds = Servers(store), []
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
            # Our own server starts while we tag. Another's is asked first, in case it refuses.
            servers.own.launch() if plan.server == OWN else servers.connect(plan.server)
            waiting = synchronise(store, servers, found, word)
            if waiting and not (send_all or query):
                log.info("A round of '%s' is still open, so no new lines were sent.", word.name)
            else:
                # Imported here so that pointing to an open round loads no machine learning.
                from sense_tagger.loop.margin import draws_for_margin
                from sense_tagger.loop.next_round import NextRound
                from sense_tagger.workflows.training import current_tagger

                tagger = current_tagger(store, found, word, model)
                next_round = NextRound(store, found, word, plan, tagger)
                if query:
                    for size, among in draws_for_margin(store, found, word, tagger, query):
                        next_round.add_blind(size, among)
                elif not waiting:
                    next_round.add_uncertain(plan.n)
                    next_round.add_blind(plan.blind)
                if send_all:
                    next_round.add_the_rest()
                waiting = next_round.send(servers)
            rounds += waiting
        return Rounds(found.name, rounds)
