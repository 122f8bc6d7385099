"""A round's life: shared out among annotators, recorded, pushed, and pulled back."""

import math
import secrets
from collections.abc import Sequence
from dataclasses import dataclass

from sense_tagger.annotation.choices import choices_of, follow_word
from sense_tagger.annotation.doccano import page
from sense_tagger.annotation.doccano.client import Doccano
from sense_tagger.annotation.doccano.links import page_link
from sense_tagger.annotation.doccano.projects import prepare_project
from sense_tagger.annotation.doccano.publish import publish
from sense_tagger.annotation.doccano.pull import pull_project
from sense_tagger.annotation.doccano.push import push_pending
from sense_tagger.annotation.doccano.server import DEFAULT_ANNOTATOR
from sense_tagger.annotation.doccano.servers import OWN, Servers
from sense_tagger.annotation.plans import Plan, plan_for
from sense_tagger.errors import SenseTaggerError
from sense_tagger.lines import Line, Prediction
from sense_tagger.progress import log
from sense_tagger.workspace.dataset import Dataset
from sense_tagger.workspace.rounds import (
    SHEET,
    WAITING,
    Kind,
    Project,
    Sending,
    State,
    add_round,
    project_for,
    read_projects,
    read_sendings,
    save_project,
    save_sendings,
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
                choices = choices_of(dataset.word, fine)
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


def projects_in_use(dataset: Dataset) -> dict[int, Project]:
    """By Doccano's id, those on the server that new rounds go to."""
    plan = plan_for(dataset)
    on_server = (each for each in read_projects(dataset) if each.server == plan.server)
    found = {each.remote_id: each for each in on_server if each.remote_id and not each.deleted}
    return {} if plan.sheet else found


def _exchange(
    dataset: Dataset, doccano: Doccano, project: Project, sendings: Sequence[Sending], fine: bool
) -> None:
    workspace = dataset.workspace
    if project.remote_id:
        pull_project(dataset, doccano, project, sendings)
    is_open = any(sending.state in WAITING for sending in sendings)
    if project.deleted or not (is_open or project.remote_id):
        return
    fine = fine or any(sending.kind == Kind.FINER for sending in sendings)
    if follow_word(dataset.word, project, sendings, fine) or is_open:
        prepare_project(workspace, doccano, project, dataset.word)
        with workspace.transaction():
            save_project(workspace, project)
            save_sendings(workspace, sendings)
    push_pending(workspace, doccano, project, sendings)
    if doccano.has_plug_in:
        publish(dataset, doccano, project, sendings)
    elif is_open and project.remote_id:
        doccano.assign_lines(project.remote_id, project.annotator)


def synchronise(dataset: Dataset, servers: Servers) -> list[OpenRound]:
    """Pull every decision, push whatever is pending or changed, and say where lines are waiting."""
    all_sendings, plan, waiting = read_sendings(dataset), plan_for(dataset), []
    for project in read_projects(dataset):
        sendings, link = [each for each in all_sendings if each.project == project.id], ""
        if project.server != SHEET:
            try:
                doccano = servers.connect(project.server)
            except SenseTaggerError as error:
                if project.server == plan.server:
                    raise
                # A server that the team has left must not hold up the loop for ever.
                project.notice = f"An earlier server's answers could not be pulled. {error}"
                save_project(dataset.workspace, project)
                continue
            _exchange(dataset, doccano, project, sendings, plan.senses)
            link = page_link(doccano, project.remote_id or 0)
        if lines := sum(sending.state in WAITING for sending in sendings):
            # A command may have been cut short between storing a round and writing its sheet.
            file = None if any(each.state == State.PENDING for each in sendings) else project.file
            waiting.append(OpenRound(dataset.word.name, link, lines, project.annotator, file))
    return waiting


def bring_up_to_date(dataset: Dataset, servers: Servers) -> None:
    """After a word has changed. It starts no server, and the change stands if none answers."""
    plan, projects = plan_for(dataset), projects_in_use(dataset)
    if projects and (plan.server != OWN or servers.own.url()):
        try:
            synchronise(dataset, servers)
        except SenseTaggerError as error:
            log.info("%s The rounds of %s get this change at the next `teach`.", error, dataset)
