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

import psutil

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


@dataclass
class Secrets:
    key: str = field(default_factory=lambda: secrets.token_urlsafe(48), repr=False)
    admin: str = field(default_factory=new_password, repr=False)
    annotators: dict[str, str] = field(default_factory=dict, repr=False)


class LocalServer:
    def __init__(self, workspace_folder: Path) -> None:
        self.home = workspace_folder / "doccano"
        self._secrets = self.home / "secrets.json"

    def read_secrets(self) -> Secrets:
        if not self._secrets.exists():
            return Secrets()
        return Secrets(**json.loads(self._secrets.read_text(encoding="utf-8")))

    def save_secrets(self, kept: Secrets) -> None:
        with written_whole(self._secrets) as draft:
            draft.touch(mode=0o600)
            draft.write_text(json.dumps(asdict(kept), indent=1), encoding="utf-8")

    def _address(self) -> dict[str, int]:
        file = self.home / "address.json"
        return json.loads(file.read_text()) if file.exists() else {"pid": 0, "port": 0}

    def _processes(self) -> list[psutil.Process]:
        """Known by their command line, since a stored pid may by now be another program's."""
        return [
            process
            for process in psutil.process_iter(["cmdline"])
            if len(words := process.info["cmdline"] or ()) == 4
            and (Path(words[1]).name, words[2]) == ("serve.py", str(self.home))
        ]

    def url(self) -> str | None:
        """Where it answers, or None if it is not running."""
        address = self._address()
        running = any(process.pid == address["pid"] for process in self._processes())
        return f"http://127.0.0.1:{address['port']}" if running else None

    def launch(self) -> None:
        """Set it starting, unless it is already, and return at once."""
        from sense_tagger.annotation import install

        if self._processes():
            return
        installation = install.installed_doccano()
        log.info("Starting Doccano.")
        self.home.mkdir(exist_ok=True)
        self.home.chmod(0o700)
        self.save_secrets(kept := self.read_secrets())
        if not (self.home / install.DATABASE).exists():
            with written_whole(self.home / install.DATABASE) as draft:
                shutil.copyfile(installation / install.DATABASE, draft)
        port = str(self._address()["port"])
        with (self.home / "server.log").open("ab") as output:
            subprocess.Popen(
                [install.python_of(installation), install.SERVE, self.home, port],
                env=install.server_environment(SECRET_KEY=kept.key, ADMIN_PASSWORD=kept.admin),
                cwd=installation,
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
                start_new_session=os.name != "nt",
                creationflags=getattr(subprocess, "DETACHED_PROCESS", 0),
            )

    def start(self) -> str:
        self.launch()
        started = time.monotonic()
        while not (url := self.url()):
            waited = time.monotonic() - started
            if waited > _START_SECONDS or (waited > 1 and not self._processes()):
                raise SenseTaggerError(
                    f"Doccano did not start; mend the cause at the end of {self.home}/server.log, "
                    "then run: sense-tagger server start"
                )
            time.sleep(0.1)
        return url

    def stop(self) -> bool:
        """False if it was not running."""
        processes = self._processes()
        for process in processes:
            with suppress(psutil.NoSuchProcess):
                process.terminate()
        deadline = time.monotonic() + 10
        while self._processes() and time.monotonic() < deadline:
            time.sleep(0.05)
        return bool(processes)
