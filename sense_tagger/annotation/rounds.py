"""A round's life: shared out among annotators, recorded, pushed, and pulled back."""

import math
import secrets
from collections.abc import Sequence
from dataclasses import dataclass

from sense_tagger.annotation.doccano import page
from sense_tagger.annotation.doccano.client import DoccanoError
from sense_tagger.annotation.doccano.pull import pull_project
from sense_tagger.annotation.doccano.push import push_pending
from sense_tagger.annotation.doccano.server import DEFAULT_ANNOTATOR
from sense_tagger.annotation.doccano.servers import Servers
from sense_tagger.annotation.plans import Plan, plan_for
from sense_tagger.lines import Line, Prediction
from sense_tagger.workspace.dataset import Dataset
from sense_tagger.workspace.rounds import (
    SHEET,
    WAITING,
    Kind,
    Sending,
    add_round,
    project_for,
    read_projects,
    read_sendings,
    save_project,
)


@dataclass(frozen=True)
class Pick:
    """A line to send, why, and what the model thinks of it."""

    line: Line
    kind: Kind
    prediction: Prediction | None = None
    # The name of the choice to show as already made.
    pre_label: str | None = None
    remark: str = ""


@dataclass(frozen=True)
class OpenRound:
    word: str
    # Empty for a round in a spreadsheet, which has a `file`.
    url: str
    lines: int
    annotator: str
    file: str | None = None


def share_out(picks: Sequence[Pick], team: Sequence[str], plan: Plan) -> list[list[str]]:
    """Who gets each line. Blind lines are the first to be read twice, as estimates rest on them."""
    adjudicator = plan.adjudicator or team[0]
    ordinary = [place for place, pick in enumerate(picks) if not pick.kind.settles]
    ordinary.sort(key=lambda place: picks[place].kind != Kind.BLIND)
    shared = math.ceil(round(plan.overlap * len(ordinary), 6))
    readers, turn = [[adjudicator] for _ in picks], 0
    for number, place in enumerate(ordinary):
        count = min(plan.readers, len(team)) if number < shared else 1
        readers[place] = [team[(turn + step) % len(team)] for step in range(count)]
        turn += count
    return readers


def record_round(
    dataset: Dataset,
    picks: Sequence[Pick],
    readers: Sequence[Sequence[str]],
    plan: Plan,
    model: str | None,
) -> None:
    """Store the round before any of it is sent, so that `synchronise` can always finish it."""
    sendings, projects = [], {}
    server = SHEET if plan.sheet else plan.server
    for pick, names in zip(picks, readers, strict=True):
        fine = plan.senses or pick.kind == Kind.FINER
        for reader in names:
            if (reader, fine) not in projects:
                choices = {each.name: sorted(each.senses) for each in dataset.word.choices(fine)}
                projects[reader, fine] = project_for(dataset, reader, server, choices).id
            sendings.append(
                Sending(
                    # The letter keeps Doccano's importer from reading a key as a number.
                    f"k{secrets.token_hex(6)}",
                    projects[reader, fine],
                    pick.line,
                    pick.kind,
                    *page.passage(pick.line, pick.remark),
                    pre_label=pick.pre_label,
                    predicted=pick.prediction.group if pick.prediction else None,
                    confidence=pick.prediction.probability if pick.prediction else None,
                    remark=pick.remark,
                )
            )
    if sendings:
        add_round(dataset, model, sendings)


def team_for(servers: Servers, plan: Plan) -> tuple[str, ...]:
    """The round's annotators. In Doccano they and the adjudicator must have accounts."""
    if plan.sheet:
        return tuple(dict.fromkeys(plan.annotators)) or (DEFAULT_ANNOTATOR,)
    if plan.adjudicator:
        servers.annotators(plan.server, (plan.adjudicator,))
    return servers.annotators(plan.server, plan.annotators)


def synchronise(dataset: Dataset, servers: Servers) -> list[OpenRound]:
    """Pull every decision, push whatever is pending, and say where lines are waiting."""
    workspace, word, waiting = dataset.workspace, dataset.word, []
    all_sendings, in_use = read_sendings(dataset), plan_for(dataset).server
    for project in read_projects(dataset):
        sendings = [sending for sending in all_sendings if sending.project == project.id]
        if project.server == SHEET:
            if lines := sum(sending.state in WAITING for sending in sendings):
                waiting.append(OpenRound(word.name, "", lines, project.annotator, project.file))
            continue
        try:
            doccano = servers.connect(project.server)
        except DoccanoError as error:
            if project.server == in_use:
                raise
            # A server that the team has left must not hold up the loop for ever.
            project.notice = f"An earlier server's answers could not be pulled. {error}"
            save_project(workspace, project)
            continue
        first = pull_project(workspace, doccano, project, sendings) if project.remote_id else 1
        push_pending(workspace, doccano, project, word, sendings)
        if lines := sum(sending.state in WAITING for sending in sendings):
            # Any other page would open on a confirmed line, which Enter would un-confirm.
            path = f"projects/{project.remote_id}/intent-detection-and-slot-filling?page={first}"
            waiting.append(OpenRound(word.name, f"{doccano.url}/{path}", lines, project.annotator))
    return waiting
