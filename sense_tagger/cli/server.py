"""The `server` commands."""

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument

import sense_tagger
from sense_tagger.cli import options
from sense_tagger.cli.output import command, emit

if TYPE_CHECKING:
    from sense_tagger.workflows.server import ServerStatus


def _show(workspace: Path | None, server: "ServerStatus") -> None:
    if not server.running:
        again = command(workspace, "server", "start")
        print(f"Doccano is not running. Its data is kept; start it with: {again}")
        return
    print(f"Doccano is running. Log in at {server.url}/auth")
    for name, password in sense_tagger.annotator_passwords(workspace).items():
        print(f"  as {name}, password {password}")


def start(workspace: options.Workspace = None, as_json: options.Json = False) -> None:
    """Start the workspace's Doccano, installing it if need be.

    Example: sense-tagger server start
    """
    emit(sense_tagger.start_server(workspace=workspace), as_json, partial(_show, workspace))


def stop(workspace: options.Workspace = None, as_json: options.Json = False) -> None:
    """Stop the workspace's Doccano, keeping its data.

    Example: sense-tagger server stop
    """
    told = (
        f"Doccano is stopped, and its data kept. To go on: {command(workspace, 'server', 'start')}"
    )
    emit(sense_tagger.stop_server(workspace=workspace), as_json, lambda _: print(told))


def status(workspace: options.Workspace = None, as_json: options.Json = False) -> None:
    """Show whether Doccano is running, where, and the annotators' logins.

    Example: sense-tagger server status
    """
    emit(sense_tagger.server_status(workspace=workspace), as_json, partial(_show, workspace))


def add_user(
    name: Annotated[str, Argument(help="The annotator's user name.")],
    url: options.Url = None,
    workspace: options.Workspace = None,
    as_json: options.Json = False,
) -> None:
    """Make an annotator's account, and print its password.

    Example: sense-tagger server add-user coder1
    """
    account = sense_tagger.add_user(name, url=url, workspace=workspace)
    login = f"Log in at {account.url}/auth as {account.name}, password {account.password}"
    emit(account, as_json, lambda _: print(login))
