"""Run by the Python of Doccano's own venv: `serve.py HOME [PORT]`.

It prepares the database in HOME. Given a port, it then serves on loopback, and writes where to
HOME/address.json. A port that is taken is an error, unless OR_ANY_PORT is set.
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


def clear_old_files(home: Path) -> None:
    """Doccano keeps every export and upload."""
    for path in (*home.glob("media/**/*"), *home.glob("uploads/**/*")):
        with suppress(OSError):
            if path.stat().st_mtime < time.time() - _KEEP_FILES_SECONDS:
                path.rmdir() if path.is_dir() else path.unlink()


def keep_house(home: Path, address: Path) -> None:
    """End once the folder is moved, deleted or replaced, lest answers go to a file that is gone."""
    with suppress(FileNotFoundError), address.open() as ours:
        while os.path.samestat(os.fstat(ours.fileno()), address.stat()):
            # A folder can vanish while it is listed.
            with suppress(OSError):
                clear_old_files(home)
            time.sleep(1)
    os._exit(0)


def listen(port: int) -> socket.socket:
    try:
        return socket.create_server(("127.0.0.1", port))
    except OSError as error:
        if "OR_ANY_PORT" not in os.environ:
            sys.exit(f"Doccano cannot use port {port} ({error.strerror}); free it, or set another.")
        return socket.create_server(("127.0.0.1", 0))


def serve(home: Path, port: int) -> None:
    listener = listen(port)
    prepare(home)
    from config.wsgi import application

    # A proxy in front, which only this machine can be, says whether the request came by TLS.
    proxy = {"trusted_proxy": "127.0.0.1", "trusted_proxy_headers": "x-forwarded-proto"}
    server = create_server(application, sockets=[listener], threads=4, **proxy)
    draft = home / "address.draft"
    where = {"pid": os.getpid(), "port": listener.getsockname()[1]}
    draft.write_text(json.dumps(where | {"edition": os.environ.get("EDITION")}))
    address = draft.replace(home / "address.json")
    threading.Thread(target=keep_house, args=[home, address], daemon=True).start()
    server.run()


if __name__ == "__main__":
    if sys.argv[2:]:
        serve(Path(sys.argv[1]), int(sys.argv[2]))
    else:
        prepare(Path(sys.argv[1]))
