"""uv, told what pip has been told: uv alone would ignore a mirror that is set for pip.

`make.py` runs this file as a script before the package is installed, so it imports only uv.
"""

import ast
import os
import subprocess
import sys
from pathlib import Path

from uv import find_uv_bin

# Settings travel as variables, since other users can read a command line, and a mirror's address
# may hold a password.
_VARIABLES = {
    "UV_DEFAULT_INDEX": "index-url",
    "SSL_CERT_FILE": "cert",
    "SSL_CLIENT_CERT": "client-cert",
    "HTTP_PROXY": "proxy",
    "HTTPS_PROXY": "proxy",
}


def _pip_settings() -> dict[str, str]:
    """What `pip install` would go by, from all its files and variables."""
    listed = subprocess.run(
        [sys.executable, "-m", "pip", "config", "list"],
        env={**os.environ, "PYTHONIOENCODING": "utf-8", "PIP_QUIET": "0"},
        capture_output=True,
        encoding="utf-8",
    ).stdout
    rows = [row.partition("=") for row in listed.splitlines()]
    return {
        name.removeprefix(section): ast.literal_eval(value)
        for section in ("global.", "install.", ":env:.")
        for name, _, value in rows
        if name.startswith(section)
    }


def _places(setting: str) -> list[str]:
    """pip passes over a folder that is gone, where uv would stop."""
    rows = setting.split()
    places = (each if "://" in each else Path(each).expanduser().absolute() for each in rows)
    return [str(each) for each in places if isinstance(each, str) or each.exists()]


def uv_install() -> tuple[list[str], dict[str, str]]:
    """The start of a command that installs, and its environment. uv's own variables win."""
    pip = _pip_settings()
    if "UV_INDEX_URL" in os.environ:
        pip.pop("index-url", None)
    told = {uv: pip.get(name, "") for uv, name in _VARIABLES.items()}
    told["UV_INSECURE_HOST"] = " ".join(pip.get("trusted-host", "").split())
    told["UV_FIND_LINKS"] = ",".join(_places(pip.get("find-links", "")))
    if extra := _places(pip.get("extra-index-url", "")):
        # As in pip, the best version wins, whichever index has it.
        told |= {"UV_INDEX": " ".join(extra), "UV_INDEX_STRATEGY": "unsafe-best-match"}
    # As pip does, so that a university's own certificates count.
    told["UV_SYSTEM_CERTS"] = "1"
    no_index = pip.get("no-index", "").lower() in ("1", "y", "yes", "t", "true", "on")
    command = [find_uv_bin(), "pip", "install", *(["--no-index"] if no_index else [])]
    return command, {name: value for name, value in told.items() if value} | dict(os.environ)


if __name__ == "__main__":
    install, environment = uv_install()
    sys.exit(subprocess.call([*install, *sys.argv[1:]], env=environment))
