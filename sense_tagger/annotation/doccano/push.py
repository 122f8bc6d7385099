"""Send recorded lines to Doccano, exactly once, however often it is interrupted."""

from collections.abc import Sequence
from typing import Any

from sense_tagger.annotation.doccano.client import Doccano
from sense_tagger.annotation.doccano.projects import TARGET, our_label_names
from sense_tagger.corpus.labelling_tools import underline
from sense_tagger.progress import track
from sense_tagger.workspace.rounds import Project, Sending, State, save_sendings
from sense_tagger.workspace.store import Workspace

# Doccano saves an import 1,000 rows at a time, and after a fault repeats it with no rollback.
_ROWS_PER_FILE = 1000


def _row(sending: Sending, shown_names: dict[str, str]) -> dict[str, Any]:
    return {
        "text": sending.text,
        "cats": [shown_names[sending.pre_label]] if sending.pre_label in shown_names else [],
        "entities": [[*underline(sending.text, sending.start, sending.line.target), TARGET]],
        "key": sending.key,
    }


def push_pending(
    workspace: Workspace, doccano: Doccano, project: Project, sendings: Sequence[Sending]
) -> None:
    """Pull first: a line that a person has already confirmed is then no longer pending."""
    pending = [sending for sending in sendings if sending.state == State.PENDING]
    if not pending:
        return
    remote = project.remote_id
    assert remote is not None
    keys = {sending.key for sending in pending}
    confirmed = {row["id"] for row in doccano.export_rows(remote, confirmed_only=True)}
    arrived = [row for row in doccano.export_rows(remote, False) if row.get("key") in keys]
    # Doccano stores texts, then labels, then underlines, so a row with no underline is unfinished.
    unfinished = [
        row["id"] for row in arrived if not row["entities"] and row["id"] not in confirmed
    ]
    doccano.delete_examples(remote, unfinished)
    whole = {row["key"] for row in arrived if row["id"] not in unfinished}
    names = our_label_names(doccano, project).items()
    shown_names = {ours: shown for shown, ours in names if ours in project.choices}
    for first in track(range(0, len(pending), _ROWS_PER_FILE), "Sending"):
        part = pending[first : first + _ROWS_PER_FILE]
        if rows := [_row(sending, shown_names) for sending in part if sending.key not in whole]:
            doccano.import_rows(remote, rows)
        for sending in part:
            sending.state = State.OPEN
        save_sendings(workspace, part)
