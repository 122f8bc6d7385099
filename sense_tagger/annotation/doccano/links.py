"""The link that leads an annotator to her first waiting line."""

import html
import os
import sys
import webbrowser

from sense_tagger.annotation.doccano.client import Doccano
from sense_tagger.annotation.doccano.server import DEFAULT_ANNOTATOR, LocalServer
from sense_tagger.files import written_whole

_OUR_PAGE = "label"
# Under this filter the first line is always one that waits, and Enter alone moves on. With it,
# Doccano 1.8.5 keeps the order of the lines only if told to.
_STOCK_PAGE = "intent-detection-and-slot-filling?page=1&isChecked=false&ordering=created_at"


def page_link(doccano: Doccano, project: int) -> str:
    return f"{doccano.url}/projects/{project}/{_OUR_PAGE if doccano.has_plug_in else _STOCK_PAGE}"


def is_our_page(link: str) -> bool:
    return link.endswith(f"/{_OUR_PAGE}")


def server_of(link: str) -> str:
    return link.rpartition("/projects/")[0]


def lone_login(server: LocalServer, link: str, annotator: str) -> str | None:
    """The link with her login in it, if it is to our own server and no team has accounts there.

    Other users of the machine can reach that server too, so it never opens without a secret.
    """
    passwords = server.read_secrets().annotators
    is_lone = passwords.keys() - {DEFAULT_ANNOTATOR} <= {annotator} and annotator in passwords
    if is_lone and server_of(link) == server.url():
        return f"{link}#login={annotator}:{passwords[annotator]}"
    return None


def open_in_browser(server: LocalServer, link: str) -> None:
    # With no desktop, Python would start a text browser in this terminal.
    has_desktop = any(map(os.environ.get, ("DISPLAY", "WAYLAND_DISPLAY", "BROWSER")))
    if sys.platform == "linux" and not has_desktop:
        return
    if "#" not in link:
        webbrowser.open(link)
        return
    # By way of a private file, since every user of the machine can read a browser's command line.
    forwarder = server.home / "open.html"
    with written_whole(forwarder) as draft:
        draft.touch(mode=0o600)
        refresh = f'<meta http-equiv="refresh" content="0;url={html.escape(link)}">'
        draft.write_text(f"<!doctype html>{refresh}", encoding="utf-8")
    webbrowser.open(forwarder.resolve().as_uri())
