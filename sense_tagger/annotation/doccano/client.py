"""doccano-client, with the timeouts and checks that it lacks."""

import io
import ipaddress
import json
import os
import time
import zipfile
from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Any
from urllib.parse import urlsplit

import requests
from doccano_client import DoccanoClient
from requests.adapters import HTTPAdapter, Retry

from sense_tagger.errors import SenseTaggerError

PROJECT_TYPE = "IntentDetectionAndSlotFilling"
_TIMEOUTS = (10, 300)
_TASK_SECONDS = 300
_LOGIN = "v1/auth/login/"
_AFTER_A_FAULT = "nothing is lost, so check its log and its free disk space, then try again"


class DoccanoError(SenseTaggerError):
    def __init__(self, message: str, status: int | None = None) -> None:
        super().__init__(message)
        self.status = status


def _is_this_machine(url: str) -> bool:
    host = urlsplit(url).hostname or ""
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


def check_encrypted(url: str) -> None:
    in_the_clear = urlsplit(url).scheme != "https" and not _is_this_machine(url)
    if in_the_clear and os.environ.get("DOCCANO_ALLOW_HTTP") != "1":
        raise DoccanoError(
            f"The password and the corpus's lines would go to {url} unencrypted; give its https "
            "address, or set DOCCANO_ALLOW_HTTP to 1 if you trust the whole network."
        )


class _Session(requests.Session):
    """Every request of the client passes through here."""

    def __init__(self, url: str, username: str, password: str) -> None:
        super().__init__()
        check_encrypted(url)
        self._url, self._login = url, {"username": username, "password": password}
        self.headers["Referer"] = url
        # A proxy from the environment would be handed our password, and cannot reach loopback.
        self.trust_env = url.startswith("https:") or not _is_this_machine(url)
        # Only reading is retried: confirming a line is a toggle, and an import would be doubled.
        retry = Retry(2, allowed_methods=["GET"], status_forcelist=[500, 502, 503, 504])
        self.mount(
            url, HTTPAdapter(max_retries=retry.new(backoff_factor=0.2, raise_on_status=False))
        )

    def _send(self, method: str, url: str, **options: Any) -> requests.Response:
        # A redirect could carry the password to another host.
        options |= {"timeout": _TIMEOUTS, "allow_redirects": False, "stream": False}
        try:
            return super().request(method, url, **options)
        except requests.exceptions.SSLError as error:
            raise DoccanoError(
                f"The certificate of {self._url} is not trusted; name its authority's file in "
                "REQUESTS_CA_BUNDLE."
            ) from error
        except requests.RequestException as error:
            raise DoccanoError(
                f"Doccano does not answer at {self._url}; nothing is lost, so run this again "
                "once it is up."
            ) from error

    def log_in(self) -> None:
        self.cookies.clear()
        self.headers.pop("Authorization", None)
        reply = self._send("POST", self._url + _LOGIN, json=self._login)
        if reply.status_code == 400:
            raise DoccanoError(
                f"Doccano at {self._url} refused the password of '{self._login['username']}'; "
                "check DOCCANO_USERNAME and DOCCANO_PASSWORD."
            )
        key = self._checked(reply, json_only=True).json().get("key")
        # With a token and no cookie, Django asks for no CSRF check.
        self.cookies.clear()
        self.headers["Authorization"] = f"Token {key}"

    def _checked(self, reply: requests.Response, json_only: bool = False) -> requests.Response:
        status, kind = reply.status_code, reply.headers.get("Content-Type", "")
        if status in (401, 403):
            problem = f"does not let '{self._login['username']}' do this; use a superuser's account"
        elif status >= 500:
            problem = f"failed with error {status}; {_AFTER_A_FAULT}"
        elif status >= 400 and "json" in kind:
            problem = f"refused a request ({reply.text[:200]}); mend that and try again"
        elif status >= 300 or "html" in kind or (json_only and "json" not in kind):
            problem = f"did not answer as Doccano does (status {status}); check the address"
        else:
            return reply
        raise DoccanoError(
            f"The server at {self._url} {problem}.", status if "json" in kind else None
        )

    def request(self, method: str, url: str, **options: Any) -> requests.Response:  # type: ignore[override]
        reply = self._send(method, url, **options)
        if reply.status_code in (401, 403):
            # The login has expired. A refused request did nothing, so it is safe to repeat.
            self.log_in()
            reply = self._send(method, url, **options)
        return self._checked(reply)


class Doccano(DoccanoClient):
    def __init__(self, url: str, username: str, password: str) -> None:
        # The library's constructor would log in through a session with no timeout.
        self.url, self.username = url.rstrip("/"), username
        self.baseurl = f"{self.url}/"
        self.session = _Session(self.baseurl, username, password)
        self.session.log_in()

    def get(self, endpoint: str, params: Mapping[str, Any] | None = None) -> Any:
        try:
            return super().get(endpoint, params)
        except requests.JSONDecodeError as error:
            raise DoccanoError(
                f"The server at {self.url} did not answer with JSON; check it and try again."
            ) from error

    @cached_property
    def has_plug_in(self) -> bool:
        # Not by trying one of its paths: some servers answer an unknown path with error 500.
        return "Sense-Tagger-Plug-In" in self.session.get(f"{self.baseurl}v1/me").headers

    def assign_lines(self, project: int, annotator: str) -> None:
        """From 1.8.5 on, Doccano shows annotators only the lines that are assigned to them."""
        path = f"v1/projects/{project}"
        if any("assignments" in x for x in self.get(f"{path}/examples", {"limit": 1})["results"]):
            members = self.get(f"{path}/members")
            workloads = [
                {"member_id": member["id"], "weight": 100}
                for member in members
                if member["username"] == annotator
            ]
            # This takes the lines that have no assignment yet, so it can be repeated.
            job = {"strategy_name": "weighted_sequential", "workloads": workloads}
            self.post(f"{path}/assignments/bulk_assign", json=job, as_json=False)

    def user_id(self, name: str) -> int | None:
        users = self.get("v1/users", {"q": name})
        return next((user["id"] for user in users if user["username"] == name), None)

    def create_user(self, name: str, password: str) -> None:
        account = {"username": name, "password1": password, "password2": password}
        self.post("v1/users/create", json=account)

    def progress(self, project: int | None) -> Any:
        """Doccano's own counts of a project's lines, or None if there is no such project."""
        try:
            return self.get(f"v1/projects/{project}/metrics/progress") if project else None
        except DoccanoError as error:
            if error.status == 404:
                return None
            raise

    def update_project(self, project: int, **fields: Any) -> None:
        self.session.patch(f"{self.baseurl}v1/projects/{project}", json=fields)

    def delete_examples(self, project: int, ids: Sequence[int]) -> None:
        # An empty list would delete every example, and a form would be read digit by digit.
        if ids:
            url = f"{self.baseurl}v1/projects/{project}/examples"
            self.session.delete(url, json={"ids": list(ids)})

    def _finished(self, task: Mapping[str, Any]) -> Any:
        deadline = time.monotonic() + _TASK_SECONDS
        while not (status := self.get(f"v1/tasks/status/{task['task_id']}"))["ready"]:
            if time.monotonic() > deadline:
                raise DoccanoError(
                    f"Doccano at {self.url} did not finish a task; check that its worker "
                    "('doccano task') is running, then try again."
                )
            time.sleep(0.2)
        result = status["result"]
        if error := status["error"] or (isinstance(result, dict) and result.get("error")):
            raise DoccanoError(
                f"Doccano at {self.url} failed in a task ({str(error)[:200]}); {_AFTER_A_FAULT}."
            )
        return result

    def import_rows(self, project: int, rows: Sequence[Mapping[str, Any]]) -> None:
        # Bytes, not a stream, so that a repeat after an expired login sends the same.
        file = ("round.jsonl", "".join(f"{json.dumps(row)}\n" for row in rows).encode())
        upload = self.post("v1/fp/process/", files={"filepond": file}, as_json=False).text
        job = {"uploadIds": [upload], "format": "JSONL", "task": PROJECT_TYPE, "encoding": "utf_8"}
        self._finished(self.post(f"v1/projects/{project}/upload", json=job))

    def export_rows(self, project: int, confirmed_only: bool) -> list[dict[str, Any]]:
        """The examples in the order of the page."""
        path = f"v1/projects/{project}/download"
        task = self.post(path, json={"format": "JSONL", "exportApproved": confirmed_only})
        self._finished(task)
        reply = self.get_file(path, {"taskId": task["task_id"]})
        with zipfile.ZipFile(io.BytesIO(reply.content)) as archive:
            if "all.jsonl" not in archive.namelist():
                raise DoccanoError(
                    f"Project {project} at {self.url} no longer shares annotations among its "
                    "members; turn that on again in its settings."
                )
            # Not splitlines(), which would also break at the U+2028 that a text may hold.
            rows = archive.read("all.jsonl").split(b"\n")
        return sorted((json.loads(row) for row in rows if row.strip()), key=lambda row: row["id"])
