"""Take people's decisions from Doccano. A decision is a confirmed line with exactly one label."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

from sense_tagger.annotation.doccano.client import Doccano
from sense_tagger.annotation.doccano.plug_in import delete_unconfirmed
from sense_tagger.annotation.doccano.projects import our_label_names, still_exists
from sense_tagger.corpus.labelling_tools import underline
from sense_tagger.lines import Label, now
from sense_tagger.workspace.dataset import Dataset
from sense_tagger.workspace.labels import add_labels
from sense_tagger.workspace.rounds import (
    WAITING,
    Project,
    Sending,
    State,
    save_project,
    save_sendings,
)
from sense_tagger.workspace.store import Workspace
from sense_tagger.workspace.word_files import save_with_senses

Row = dict[str, Any]


def _give_up(workspace: Workspace, project: Project, sendings: Sequence[Sending]) -> None:
    project.deleted = True
    project.notice = (
        f"The project of {project.annotator} was deleted in Doccano. Labels that were pulled are "
        "kept, and the next round makes a new project."
    )
    for sending in sendings:
        if sending.state in WAITING:
            sending.state = State.DELETED
    with workspace.transaction():
        save_project(workspace, project)
        save_sendings(workspace, sendings)


def _label(
    doccano: Doccano, project: Project, sending: Sending, row: Row, users: dict[int, str]
) -> Label:
    states = doccano.get_example_states(project.remote_id, row["id"])["results"]
    annotator = users.get(states[0]["confirmed_by"]) if states else None
    changed = sending.state == State.ANSWERED
    return Label(
        sending.line,
        frozenset(project.meanings[sending.answer or ""]),
        annotator or project.annotator,
        time=now() if changed or not states else f"{states[0]['confirmed_at'][:19]}+00:00",
        guideline=sending.guideline,
        pre_label=sending.pre_label,
        settles=sending.kind.settles,
        offered=project.offered,
    )


def _is_intact(sending: Sending, row: Row) -> bool:
    """An underline that was moved to another word makes the answer one about that word."""
    start, end = underline(sending.text, sending.start, sending.line.target)
    on_target = [first < end and start < last for first, last, _ in row["entities"]]
    return row["text"] == sending.text and (any(on_target) or not on_target)


def _notice(project: Project, names: dict[str, str], strangers: int, unconfirmed: int) -> str:
    told = [
        f"A label was renamed in Doccano, from '{project.texts[ours]}' to '{shown}'; it keeps its "
        "first meaning."
        for shown, ours in names.items()
        if shown != project.texts[ours]
    ]
    if strangers:
        told.append(
            "Lines in Doccano that this workspace did not send, and takes no label from: "
            f"{strangers}. If a copy of it sent them, run `teach` there."
        )
    if unconfirmed:
        told.append(
            f"Lines whose answer {project.annotator} changed, but which are not confirmed: "
            f"{unconfirmed}. The earlier answer stays in force until they are confirmed again."
        )
    return " ".join(told)


def pull_project(
    dataset: Dataset, doccano: Doccano, project: Project, sendings: Sequence[Sending]
) -> None:
    """Store notes and new or changed decisions, and delete copies and withdrawn lines."""
    workspace = dataset.workspace
    if not still_exists(workspace, doccano, project, sendings):
        _give_up(workspace, project, sendings)
        return
    # A project that was given up comes back when its server is restored from a backup.
    project.deleted = False
    assert project.remote_id is not None
    names = our_label_names(doccano, project)
    rows = doccano.export_rows(project.remote_id, confirmed_only=False)
    confirmed = {row["id"]: row for row in doccano.export_rows(project.remote_id, True)}
    members = doccano.get(f"v1/projects/{project.remote_id}/members")
    users = {member["user"]: member["username"] for member in members}
    copies = defaultdict(list)
    for row in rows:
        copies[row.get("key")].append(row)

    def has_our_label(row: Row) -> bool:
        return len(row["cats"]) == 1 and row["cats"][0] in names

    labels, spare, changed = [], [], 0
    for sending in sendings:
        same = [row for row in copies[sending.key] if _is_intact(sending, row)]
        done = [confirmed[row["id"]] for row in same if row["id"] in confirmed]
        done = [row for row in done if _is_intact(sending, row)]
        unconfirmed = sorted(
            (r for r in same if r["id"] not in confirmed), key=lambda r: not r["entities"]
        )
        spare += [row["id"] for row in (unconfirmed if done else unconfirmed[1:])]
        if same:
            sending.note = "\n".join(note for row in same for note in row["Comments"])
        if sending.answer and not done:
            changed += any(has_our_label(r) and names[r["cats"][0]] != sending.answer for r in same)
        if decided := list(filter(has_our_label, done)):
            if (answer := names[decided[-1]["cats"][0]]) != sending.answer:
                sending.answer = answer
                labels.append(_label(doccano, project, sending, decided[-1], users))
            sending.state = State.ANSWERED
        elif sending.state == State.WITHDRAWN:
            spare += [row["id"] for row in copies[sending.key] if row["id"] not in confirmed]
        elif not same and sending.state != State.PENDING:
            sending.state = State.EDITED if copies[sending.key] else State.DELETED
        # Both exports must agree, as a line that is confirmed during one comes without its label.
        elif done and sending.answer is None and not any(map(has_our_label, same)):
            sending.state = State.BLANK
        elif sending.state in (State.BLANK, State.EDITED, State.DELETED):
            sending.state = State.ANSWERED if sending.answer else State.OPEN

    keys = {sending.key for sending in sendings}
    strangers = sum(row.get("key") not in keys for row in rows)
    project.notice = _notice(project, names, strangers, changed)
    answered = {sense for label in labels for sense in label.senses}
    dataset.word = save_with_senses(workspace, dataset.word, answered)
    with workspace.transaction():
        add_labels(workspace, project.corpus, labels)
        save_sendings(workspace, sendings)
        save_project(workspace, project)
    if spare and doccano.has_plug_in:
        delete_unconfirmed(doccano, project.remote_id, spare)
    else:
        doccano.delete_examples(project.remote_id, spare)
