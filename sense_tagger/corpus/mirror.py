"""Get Project Gutenberg's books from a mirror, or from a folder laid out like one."""

import re
import time
from pathlib import Path
from typing import Any
from urllib.parse import urljoin, urlsplit

from sense_tagger.errors import SenseTaggerError
from sense_tagger.tables import limits

DEFAULT_MIRROR = "https://gutenberg.pglaf.org"
SECONDS_BETWEEN_REQUESTS = 2.0
_USER_AGENT = "sense-tagger (corpus linguistics; fetches a short list of books once)"
_FORBIDS_ROBOTS = ("gutenberg.org", "gutenberg.net")
_LOOPBACK = ("localhost", "127.0.0.1", "::1")
_LONGEST_BOOK = 50 * limits.MB
_URL = re.compile(r"https?://(?:[^/\[\]]+|\[[0-9a-f:]+\](?::\d+)?)(?:/|$)", re.IGNORECASE)
_HTML = re.compile(rb"\W*<(?:!doctype|html|head|body|\?xml|!--)", re.IGNORECASE)
_RESUME = "run the command again to go on from here, or give another --mirror."


def check_host(url: str) -> None:
    host = (urlsplit(url).hostname or "").rstrip(".")
    if any(host == site or host.endswith(f".{site}") for site in _FORBIDS_ROBOTS):
        raise SenseTaggerError(
            f"Project Gutenberg blocks programs on its own site, {host}; give a mirror with "
            f"--mirror, such as {DEFAULT_MIRROR}."
        )


class Mirror:
    def __init__(self, place: str | Path) -> None:
        self._place = str(place)
        self._is_url = bool(_URL.match(self._place))
        self._next_request = 0.0
        if self._is_url:
            check_host(self._place)
        elif not Path(place).expanduser().is_dir():
            raise SenseTaggerError(
                f"The mirror {place} is neither a folder nor an http(s) URL; check it."
            )

    def book(self, number: str) -> bytes:
        relative = f"cache/epub/{number}/pg{number}.txt"
        where = f"{self._place.rstrip('/')}/{relative}"
        if self._is_url:
            data = self._download(where)
        elif (path := Path(where).expanduser()).is_file():
            data = path.read_bytes()
        else:
            raise SenseTaggerError(f"The mirror has no {where}; {_RESUME}")
        if _HTML.match(data[:1000]) or not data.strip():
            sent = "a web page" if data.strip() else "nothing"
            raise SenseTaggerError(f"{where} gave {sent} in place of a book; {_RESUME}")
        try:
            data.decode()
        except UnicodeError:
            raise SenseTaggerError(f"{where} is not UTF-8 text; {_RESUME}") from None
        return data

    def _wait_turn(self, url: str) -> None:
        if urlsplit(url).hostname not in _LOOPBACK:
            time.sleep(max(0.0, self._next_request - time.monotonic()))

    def _download(self, url: str) -> bytes:
        import requests

        def before_following(response: Any, **_: Any) -> None:
            self._next_request = time.monotonic() + SECONDS_BETWEEN_REQUESTS
            if response.is_redirect:
                check_host(following := urljoin(response.url, response.headers["location"]))
                self._wait_turn(following)

        self._wait_turn(url)
        options: dict[str, Any] = {
            "timeout": 60,
            "stream": True,
            "hooks": {"response": before_following},
        }
        data = bytearray()
        try:
            with requests.get(url, headers={"User-Agent": _USER_AGENT}, **options) as response:
                if response.status_code != 200:
                    raise SenseTaggerError(
                        f"{url} gave HTTP status {response.status_code}; {_RESUME}"
                    )
                if "html" in response.headers.get("content-type", ""):
                    raise SenseTaggerError(f"{url} gave a web page in place of a book; {_RESUME}")
                for chunk in response.iter_content(65_536):
                    data += chunk
                    if len(data) > _LONGEST_BOOK:
                        raise SenseTaggerError(f"{url} is too long to be a book; {_RESUME}")
        except requests.RequestException as error:
            raise SenseTaggerError(
                f"Fetching {url} failed ({type(error).__name__}); check the network, then {_RESUME}"
            ) from error
        return bytes(data)
