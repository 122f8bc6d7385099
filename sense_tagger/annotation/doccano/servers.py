"""Reach the Doccano that a round lives on, and keep its annotators' accounts."""

import os
import re
from urllib.parse import urlsplit

from sense_tagger.annotation.doccano.client import Doccano
from sense_tagger.annotation.doccano.server import (
    ADMIN,
    DEFAULT_ANNOTATOR,
    LocalServer,
    new_password,
)
from sense_tagger.errors import SenseTaggerError
from sense_tagger.workspace.store import Workspace

# What stands for the workspace's own Doccano where a URL would, since its port may change.
OWN = ""


def server_address(url: str) -> str:
    if url.strip().lower() == "local":
        return OWN
    parts = urlsplit(url.strip())
    if parts.scheme not in ("http", "https") or not parts.hostname or "@" in parts.netloc:
        raise SenseTaggerError(
            "--url takes an address such as https://doccano.example.org, with the login in "
            "DOCCANO_USERNAME and DOCCANO_PASSWORD and not in the address; or 'local', for the "
            "workspace's own Doccano."
        )
    return f"{parts.scheme}://{parts.netloc}{parts.path}".rstrip("/")


class Servers:
    """Logs in to each server once, and starts the workspace's own if need be."""

    def __init__(self, workspace: Workspace) -> None:
        self.own = LocalServer(workspace.folder)
        self._clients: dict[str, Doccano] = {}

    def connect(self, server: str) -> Doccano:
        if server not in self._clients:
            self._clients[server] = self._log_in(server)
        return self._clients[server]

    def disconnect(self) -> None:
        self._clients.clear()

    def _log_in(self, server: str) -> Doccano:
        if server == OWN:
            return Doccano(self.own.start(), ADMIN, self.own.read_secrets().admin)
        username, password = os.environ.get("DOCCANO_USERNAME"), os.environ.get("DOCCANO_PASSWORD")
        if not username or not password:
            raise SenseTaggerError(
                f"There is no login for the Doccano at {server}; set DOCCANO_USERNAME and "
                "DOCCANO_PASSWORD to a superuser's."
            )
        return Doccano(server, username, password)

    def add_annotator(self, server: str, name: str) -> str:
        """Make an account, and give its password. On our own server this can be repeated."""
        if not re.fullmatch(r"[A-Za-z0-9][A-Za-z0-9_.-]{0,39}", name) or name.lower() == ADMIN:
            raise SenseTaggerError(
                f"'{name}' cannot name an annotator; use up to 40 plain letters, digits, dots and "
                f"hyphens, other than '{ADMIN}'."
            )
        doccano = self.connect(server)
        kept = self.own.read_secrets()
        password = kept.annotators.get(name) if server == OWN else None
        exists = doccano.user_id(name) is not None
        if exists and not password:
            raise SenseTaggerError(f"Doccano already has a user '{name}'; choose another name.")
        password = password or new_password()
        if not exists:
            if server == OWN:
                # Saved first, as an account whose password was lost could never be used.
                kept.annotators[name] = password
                self.own.save_secrets(kept)
            doccano.create_user(name, password)
        return password

    def annotators(self, server: str, named: tuple[str, ...]) -> tuple[str, ...]:
        """Those named, else everyone added to our own server, else one default account."""
        doccano = self.connect(server)
        if server != OWN:
            named = named or (doccano.username,)
        elif not named:
            added = self.own.read_secrets().annotators.keys() - {DEFAULT_ANNOTATOR}
            named = tuple(sorted(added)) or (DEFAULT_ANNOTATOR,)
        for name in named:
            if server == OWN and name in (DEFAULT_ANNOTATOR, ADMIN):
                self.add_annotator(server, name)
            elif doccano.user_id(name) is None:
                raise SenseTaggerError(
                    f"Doccano has no user '{name}'; make one with: sense-tagger server add-user "
                    f"{name}"
                )
        return tuple(dict.fromkeys(named))
