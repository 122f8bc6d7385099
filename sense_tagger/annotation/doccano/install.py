"""Doccano in a venv of its own, since its dependencies cannot stand beside spaCy's."""

import os
import secrets
import shutil
import subprocess
import sys
from pathlib import Path

from filelock import FileLock

from sense_tagger.errors import SenseTaggerError
from sense_tagger.files import cache_folder
from sense_tagger.installer import uv_install
from sense_tagger.lines import digest
from sense_tagger.progress import log, progress_bar
from sense_tagger.words import DATA

FILES = DATA / "doccano"
SERVE = FILES / "serve.py"
DATABASE = "db.sqlite3"
_INHERITED = (
    *("PATH", "TMPDIR", "LANG", "LD_LIBRARY_PATH", "HOME"),
    *("SYSTEMROOT", "TEMP", "TMP", "USERPROFILE", "USERNAME"),
)


def server_environment(**settings: str) -> dict[str, str]:
    """Little is inherited: a stray DEBUG or DATABASE_URL would change what Doccano does."""
    inherited = {name: os.environ[name] for name in _INHERITED if name in os.environ}
    return {**inherited, "PYTHONUTF8": "1", **settings}


def edition() -> str:
    """Differs whenever the files that the server runs do."""
    kept = (file for file in sorted(FILES.rglob("*.*")) if "__pycache__" not in file.parts)
    return digest("".join(file.read_text("utf-8", "replace") for file in kept), 10)


def python_of(installation: Path) -> Path:
    return installation / "venv" / ("Scripts/python.exe" if os.name == "nt" else "bin/python")


def _run(*command: str | Path, environment: dict[str, str] | None = None) -> None:
    done = subprocess.run(command, cwd=FILES, env=environment, capture_output=True)
    if done.returncode:
        said = done.stderr.decode("utf-8", "replace").strip() or "no message"
        cause = said.splitlines()[-1].strip()
        raise SenseTaggerError(
            f"Doccano could not be installed ({cause}); check that this machine reaches PyPI, or "
            "the mirror that pip is set to, and has 1 GB free, then run this again."
        )


def installed_doccano() -> Path:
    """A folder with Doccano's venv, and an empty database that a new workspace can copy."""
    pins = (FILES / "requirements.txt").read_text() + (FILES / "overrides.txt").read_text()
    folder = cache_folder("doccano") / digest(f"{pins}{sys.base_prefix}{sys.version}", 10)
    finished = folder / "finished"
    with FileLock(folder.with_suffix(".lock")):
        if not finished.exists() or not python_of(folder).exists():
            log.info("Installing Doccano (a download of about 110 MB) in %s, once.", folder)
            shutil.rmtree(folder, ignore_errors=True)
            (install, settings), python = uv_install(), python_of(folder)
            with progress_bar("Installing Doccano"):
                _run(sys.executable, "-m", "venv", "--without-pip", folder / "venv")
                pinned = ("-r", "requirements.txt", "--override", "overrides.txt")
                _run(*install, "--python", python, *pinned, environment=settings)
                environment = server_environment(SECRET_KEY=secrets.token_urlsafe())
                _run(python, SERVE, folder, environment=environment)
            finished.touch()
    return folder
