"""Follow a corpus's rounds to a Doccano at another address."""

from sense_tagger.annotation.doccano.projects import still_exists
from sense_tagger.annotation.doccano.servers import OWN, Servers
from sense_tagger.workspace.dataset import Dataset
from sense_tagger.workspace.rounds import (
    read_plan,
    read_projects,
    read_sendings,
    save_plan,
    save_project,
)


def move_to(dataset: Dataset, server: str) -> None:
    """Make `server` the one in use. Projects that it has, as after a restore, are pulled there."""
    plan, workspace = read_plan(dataset), dataset.workspace
    if not plan or plan.get("server", OWN) == server:
        return
    doccano, sendings = Servers(workspace).connect(server), read_sendings(dataset)
    moved = [
        project
        for project in read_projects(dataset)
        if still_exists(
            workspace, doccano, project, [each for each in sendings if each.project == project.id]
        )
    ]
    with workspace.transaction():
        for project in moved:
            project.server = server
            save_project(workspace, project)
        if server == OWN and not moved:
            # The accounts of the other server are not known here.
            plan |= {"annotators": [], "adjudicator": None}
        save_plan(dataset, plan | {"server": server})
