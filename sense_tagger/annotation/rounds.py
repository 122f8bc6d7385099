"""A round's life: shared out among annotators, recorded, pushed, and pulled back."""

import math
import secrets
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from typing import Any

from sense_tagger.annotation.doccano import page
from sense_tagger.annotation.doccano.client import DoccanoError
from sense_tagger.annotation.doccano.moving import move_to
from sense_tagger.annotation.doccano.pull import pull_project
from sense_tagger.annotation.doccano.push import push_pending
from sense_tagger.annotation.doccano.servers import OWN, Servers, server_address
from sense_tagger.errors import SenseTaggerError
from sense_tagger.lines import Line, Prediction
from sense_tagger.words import Word
from sense_tagger.workspace.corpora import Corpus
from sense_tagger.workspace.rounds import (
    WAITING,
    Kind,
    Sending,
    add_round,
    last_plan,
    project_for,
    read_projects,
    read_sendings,
    save_project,
)
from sense_tagger.workspace.store import Workspace


@dataclass(frozen=True)
class Plan:
    """What a round is made of, and who gets it. A corpus's next round repeats its last plan."""

    n: int = 50
    blind: int = 20
    senses: bool = False
    annotators: tuple[str, ...] = ()
    # The share of lines that go to several annotators, and to how many.
    overlap: float = 0.2
    readers: int = 2
    adjudicator: str | None = None
    server: str = OWN

    def __post_init__(self) -> None:
        if min(self.n, self.blind) < 0 or not 0 <= self.overlap <= 1 or self.readers < 2:
            raise SenseTaggerError(
                "A round cannot be made so; give -n and --blind as 0 or more, --overlap from 0 "
                "to 1, and --readers as 2 or more."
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
    url: str
    lines: int
    annotator: str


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
    workspace: Workspace,
    corpus: Corpus,
    word: Word,
    picks: Sequence[Pick],
    plan: Plan,
    team: Sequence[str],
    model: str | None = None,
    taken: Mapping[str, str] | None = None,
) -> None:
    """Store the round before any of it is sent, so that `synchronise` can always finish it.

    `taken` has the blind lines that it gives to training, each with the role that it had.
    """
    sendings, projects = [], {}
    offered = {fine: word.choices(fine) for fine in (False, True)}
    texts = {choice.name: page.label_text(choice) for choice in offered[plan.senses]}
    for pick, readers in zip(picks, share_out(picks, team, plan), strict=True):
        fine = plan.senses or pick.kind == Kind.FINER
        for reader in readers:
            if (reader, fine) not in projects:
                choices = {page.label_text(each): sorted(each.senses) for each in offered[fine]}
                project = project_for(workspace, corpus, word, reader, plan.server, choices)
                projects[reader, fine] = project.id
            sendings.append(
                Sending(
                    # The letter keeps Doccano's importer from reading a key as a number.
                    f"k{secrets.token_hex(6)}",
                    projects[reader, fine],
                    pick.line,
                    pick.kind,
                    *page.passage(pick.line, pick.remark),
                    pre_label=texts[pick.pre_label] if pick.pre_label else None,
                    predicted=pick.prediction.group if pick.prediction else None,
                    confidence=pick.prediction.probability if pick.prediction else None,
                )
            )
    if sendings:
        add_round(workspace, corpus, word, model, asdict(plan), sendings, taken or {})


def synchronise(
    workspace: Workspace, servers: Servers, corpus: Corpus, word: Word
) -> list[OpenRound]:
    """Pull every decision, push whatever is pending, and say where lines are waiting."""
    all_sendings, waiting = read_sendings(workspace, corpus, word), []
    in_use = plan_for(workspace, corpus, word).server
    for project in read_projects(workspace, corpus, word):
        try:
            doccano = servers.connect(project.server)
        except DoccanoError as error:
            if project.server == in_use:
                raise
            # A server that the team has left must not hold up the loop for ever.
            project.notice = f"An earlier server's answers could not be pulled. {error}"
            save_project(workspace, project)
            continue
        sendings = [sending for sending in all_sendings if sending.project == project.id]
        first = pull_project(workspace, doccano, project, sendings) if project.remote_id else 1
        push_pending(workspace, doccano, project, word, sendings)
        if lines := sum(sending.state in WAITING for sending in sendings):
            # Any other page would open on a confirmed line, which Enter would un-confirm.
            path = f"projects/{project.remote_id}/intent-detection-and-slot-filling?page={first}"
            waiting.append(OpenRound(word.name, f"{doccano.url}/{path}", lines, project.annotator))
    return waiting


def plan_for(
    workspace: Workspace, corpus: Corpus, word: Word, url: str | None = None, **changes: Any
) -> Plan:
    """The last round's plan, with the changes that are not None. A new `url` is kept at once."""
    fields = last_plan(workspace, corpus, word) or {}
    fields |= {name: value for name, value in changes.items() if value is not None}
    if url is not None:
        fields["server"] = server_address(url)
        move_to(workspace, corpus, word, fields["server"])
    fields["annotators"] = tuple(fields.get("annotators", ()))
    return Plan(**fields)
