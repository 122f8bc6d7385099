"""`server`: the workspace's own Doccano, and annotators' accounts."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from sense_tagger.annotation.doccano.links import is_our_page, lone_login, open_in_browser
from sense_tagger.annotation.doccano.server import LocalServer
from sense_tagger.annotation.doccano.servers import OWN, Servers, server_address
from sense_tagger.workspace.store import WorkspacePath, open_workspace, workspace_folder

if TYPE_CHECKING:
    from sense_tagger.annotation.rounds import OpenRound


@dataclass(frozen=True)
class ServerStatus:
    running: bool
    url: str | None
    annotators: list[str]


@dataclass(frozen=True)
class Account:
    name: str
    password: str
    url: str


def annotator_passwords(workspace: WorkspacePath = None) -> dict[str, str]:
    """Kept apart from every result, so that no password reaches a file by way of --json."""
    return LocalServer(workspace_folder(workspace)).read_secrets().annotators


def personal_link(rounds: "Sequence[OpenRound]", workspace: WorkspacePath = None) -> str | None:
    """The link, if the lines are for whoever runs the command. It may hold her login."""
    if len({each.annotator for each in rounds}) != 1 or not is_our_page(link := rounds[0].url):
        return None
    server, annotator = LocalServer(workspace_folder(workspace)), rounds[0].annotator
    is_own_account = annotator == os.environ.get("DOCCANO_USERNAME")
    return lone_login(server, link, annotator) or (link if is_own_account else None)


def open_page(rounds: "Sequence[OpenRound]", workspace: WorkspacePath = None) -> None:
    if link := personal_link(rounds, workspace):
        open_in_browser(LocalServer(workspace_folder(workspace)), link)


def server_status(*, workspace: WorkspacePath = None) -> ServerStatus:
    url = LocalServer(workspace_folder(workspace)).url()
    return ServerStatus(url is not None, url, list(annotator_passwords(workspace)))


def start_server(*, workspace: WorkspacePath = None) -> ServerStatus:
    with open_workspace(workspace) as store:
        Servers(store).annotators(OWN, ())
    return server_status(workspace=workspace)


def stop_server(*, workspace: WorkspacePath = None) -> ServerStatus:
    LocalServer(workspace_folder(workspace)).stop()
    return server_status(workspace=workspace)


def add_user(name: str, *, url: str | None = None, workspace: WorkspacePath = None) -> Account:
    server = OWN if url is None else server_address(url)
    with open_workspace(workspace) as store:
        servers = Servers(store)
        return Account(name, servers.add_annotator(server, name), servers.connect(server).url)
