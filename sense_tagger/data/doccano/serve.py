"""Run by the Python of Doccano's own venv: `serve.py HOME [PORT]`.

It prepares the database in HOME. Given a port, it then serves on loopback: on that port if it is
free, else on another, which it writes to HOME/address.json.
"""

import json
import os
import socket
import sys
import sysconfig
import threading
import time
from contextlib import suppress
from pathlib import Path

import django
from django.contrib.auth import get_user_model
from django.core.management import call_command
from waitress import create_server

_KEEP_FILES_SECONDS = 600


def prepare(home: Path) -> None:
    sys.path.insert(0, str(Path(sysconfig.get_path("purelib")) / "backend"))
    os.environ |= {"DOCCANO_HOME": str(home), "DJANGO_SETTINGS_MODULE": "local_settings"}
    os.environ["DEBUG"] = "False"
    # With this set, Doccano serves its exports to anyone.
    os.environ.pop("STANDALONE", None)
    (home / "media").mkdir(exist_ok=True)
    django.setup()
    call_command("migrate", verbosity=0, skip_checks=True)
    call_command("create_roles", verbosity=0, skip_checks=True)
    users, password = get_user_model().objects, os.environ.get("ADMIN_PASSWORD")
    if password and not users.filter(username="admin").exists():
        users.create_superuser("admin", password=password)


def keep_house(home: Path) -> None:
    """Clear away the exports that Doccano leaves, and end once the folder is moved or deleted."""
    while home.exists():
        for file in home.glob("media/**/*"):
            with suppress(OSError):
                if file.is_file() and file.stat().st_mtime < time.time() - _KEEP_FILES_SECONDS:
                    file.unlink()
        time.sleep(2)
    os._exit(0)


def serve(home: Path, port: int) -> None:
    from config.wsgi import application

    try:
        listener = socket.create_server(("127.0.0.1", port))
    except OSError:
        listener = socket.create_server(("127.0.0.1", 0))
    # A proxy in front, which only this machine can be, says whether the request came by TLS.
    proxy = {"trusted_proxy": "127.0.0.1", "trusted_proxy_headers": "x-forwarded-proto"}
    server = create_server(application, sockets=[listener], threads=4, **proxy)
    draft = home / "address.draft"
    draft.write_text(json.dumps({"pid": os.getpid(), "port": listener.getsockname()[1]}))
    draft.replace(home / "address.json")
    threading.Thread(target=keep_house, args=[home], daemon=True).start()
    server.run()


if __name__ == "__main__":
    prepare(Path(sys.argv[1]))
    if sys.argv[2:]:
        serve(Path(sys.argv[1]), int(sys.argv[2]))
