"""Follow a corpus's rounds to a Doccano at another address."""

import json

from sense_tagger.annotation.doccano.projects import still_exists
from sense_tagger.annotation.doccano.servers import Servers
from sense_tagger.words import Word
from sense_tagger.workspace.corpora import Corpus
from sense_tagger.workspace.rounds import last_plan, read_projects, read_sendings
from sense_tagger.workspace.store import Workspace


def move_to(workspace: Workspace, corpus: Corpus, word: Word, server: str) -> None:
    """Make `server` the one in use. Projects that it has, as after a restore, are pulled there."""
    plan = last_plan(workspace, corpus, word)
    if not plan or plan["server"] == server:
        return
    doccano, sendings = Servers(workspace).connect(server), read_sendings(workspace, corpus, word)
    moved = [
        (server, project.id)
        for project in read_projects(workspace, corpus, word)
        if still_exists(
            workspace, doccano, project, [each for each in sendings if each.project == project.id]
        )
    ]
    with workspace.transaction():
        workspace.execute_many("UPDATE projects SET server = ? WHERE id = ?", moved)
        workspace.execute(
            "UPDATE rounds SET plan = ? WHERE id = "
            "(SELECT max(id) FROM rounds WHERE corpus = ? AND word = ?)",
            json.dumps(plan | {"server": server}),
            corpus.name,
            word.name,
        )
