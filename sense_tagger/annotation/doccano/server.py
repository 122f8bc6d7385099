"""The workspace's own Doccano: a process on loopback that outlives the command."""

import json
import os
import secrets
import shutil
import subprocess
import time
from contextlib import suppress
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

import psutil
from filelock import FileLock

from sense_tagger.errors import SenseTaggerError
from sense_tagger.files import written_whole
from sense_tagger.progress import log

ADMIN = "admin"
DEFAULT_ANNOTATOR = "annotator"
_START_SECONDS = 180


def new_password() -> str:
    """Easy to type: no capitals, and no letter that looks like a digit."""
    letters = "abcdefghjkmnpqrstuvwxyz23456789"
    return "-".join("".join(secrets.choice(letters) for _ in range(5)) for _ in range(3))


def _command_line(process: psutil.Process) -> list[str]:
    try:
        return process.cmdline()
    # On Windows a process that is starting or ending can give a plain OSError.
    except (psutil.Error, OSError):
        return []


@dataclass
class Secrets:
    key: str = field(default_factory=lambda: secrets.token_urlsafe(48), repr=False)
    admin: str = field(default_factory=new_password, repr=False)
    annotators: dict[str, str] = field(default_factory=dict, repr=False)


class LocalServer:
    def __init__(self, workspace_folder: Path) -> None:
        self.home = workspace_folder / "doccano"
        self._secrets = self.home / "secrets.json"
        self._address_file = self.home / "address.json"

    def read_secrets(self) -> Secrets:
        if not self._secrets.exists():
            return Secrets()
        return Secrets(**json.loads(self._secrets.read_text(encoding="utf-8")))

    def save_secrets(self, kept: Secrets) -> None:
        with written_whole(self._secrets) as draft:
            draft.touch(mode=0o600)
            draft.write_text(json.dumps(asdict(kept), indent=1), encoding="utf-8")

    def _address(self) -> dict[str, Any]:
        file = self._address_file
        return json.loads(file.read_text()) if file.exists() else {"pid": 0, "port": 0}

    def processes(self) -> list[psutil.Process]:
        """Known by their command line, since a stored pid may by now be another program's."""
        return [
            process
            for process in psutil.process_iter()
            if len(words := _command_line(process)) == 4
            and (Path(words[1]).name, words[2]) == ("serve.py", str(self.home))
        ]

    def url(self) -> str | None:
        """Where it answers, or None if it is not running."""
        address = self._address()
        running = any(process.pid == address["pid"] for process in self.processes())
        return f"http://127.0.0.1:{address['port']}" if running else None

    def launch(self) -> None:
        """Set it starting, unless it is already, and return at once."""
        from sense_tagger.annotation.doccano import install

        # On Windows only this mode, and no later one, keeps other users out.
        self.home.mkdir(mode=0o700, exist_ok=True)
        self.home.chmod(0o700)
        edition = install.edition()
        with FileLock(self.home / "launch.lock"):
            # One that another release started has that release's page and guards.
            if not self.processes() or self._address().get("edition") != edition:
                self._launch_anew(edition)

    def _launch_anew(self, edition: str) -> None:
        from sense_tagger.annotation.doccano import install

        installation = install.installed_doccano()
        log.info("Restarting Doccano, to update it." if self.stop() else "Starting Doccano.")
        self.save_secrets(kept := self.read_secrets())
        if not (self.home / install.DATABASE).exists():
            with written_whole(self.home / install.DATABASE) as draft:
                shutil.copyfile(installation / install.DATABASE, draft)
        port = self._address()["port"]
        # After a reboot, the new process could have the old one's id, and seem ready too soon.
        with written_whole(self._address_file) as draft:
            draft.write_text(json.dumps({"pid": 0, "port": port, "edition": edition}))
        logins = {"SECRET_KEY": kept.key, "ADMIN_PASSWORD": kept.admin}
        switches = {"EDITION": edition, "OR_ANY_PORT": "1", "LINKS_LOG_IN": "1"}
        with (self.home / "server.log").open("ab") as output:
            subprocess.Popen(
                [install.python_of(installation), install.SERVE, self.home, str(port)],
                env=install.server_environment(**logins, **switches),
                cwd=installation,
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
                start_new_session=os.name != "nt",
                # A hidden console of its own. With none, the Python that a venv's launcher starts
                # would open a blank window, and end when that is closed.
                creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
            )

    def start(self) -> str:
        deadline = time.monotonic() + _START_SECONDS
        # Twice, since the process that is found at first may be one that is about to end.
        for _ in range(2):
            self.launch()
            while not (url := self.url()) and time.monotonic() < deadline:
                time.sleep(0.2)
                if not self.processes():
                    break
            if url:
                return url
        raise SenseTaggerError(
            f"Doccano did not start; check the free disk space and the end of {self.home}"
            "/server.log, then run: sense-tagger server start"
        )

    def stop(self) -> bool:
        """False if it was not running."""
        processes = self.processes()
        for process in processes:
            with suppress(psutil.NoSuchProcess):
                process.terminate()
        deadline = time.monotonic() + 10
        while self.processes() and time.monotonic() < deadline:
            time.sleep(0.05)
        return bool(processes)
