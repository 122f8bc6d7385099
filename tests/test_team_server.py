"""The files in doccano/, on private instances of PostgreSQL and nginx."""

import json
import os
import shlex
import shutil
import stat
import subprocess
import sys
import tempfile
from contextlib import contextmanager, suppress
from pathlib import Path

import pytest
import requests
from doccano_helpers import RemotePage, free_ports, log_in, running, stored

import sense_tagger
from sense_tagger import SenseTaggerError

SCRIPT = Path(__file__).parents[1] / "doccano" / "team-server"
NGINX_MAIN = """
daemon off; master_process off; pid nginx.pid; events {}
http {
    access_log off;
    client_body_temp_path temp; proxy_temp_path temp; fastcgi_temp_path temp;
    uwsgi_temp_path temp; scgi_temp_path temp;
    include site.conf;
}
"""


def run(*command, fails=False, **options):
    done = subprocess.run(command, capture_output=True, text=True, **options)
    assert bool(done.returncode) == fails, done.stderr
    return done.stderr if fails else done.stdout


@contextmanager
def postgresql():
    """A new cluster with an empty database, of which nothing is left afterwards."""
    # Not in pytest's folder, which the user that PostgreSQL needs in place of root cannot enter.
    with tempfile.TemporaryDirectory() as folder:
        owner = {"cwd": folder}
        if os.geteuid() == 0:
            shutil.chown(folder, "postgres")
            owner["user"] = "postgres"
        password = Path(folder, "password")
        password.write_text(os.environ["PGPASSWORD"])
        login = ("--username=postgres", f"--pwfile={password}", "--auth=scram-sha-256")
        run("initdb", "data", *login, "--encoding=UTF8", "--no-locale", "--no-sync", **owner)
        server = ["postgres", "-D", "data", "-h", "127.0.0.1", "-k", "", "-F"]
        with running(server, lambda: not subprocess.call(["pg_isready", "-q"]), **owner):
            role = f"CREATE ROLE doccano LOGIN PASSWORD '{os.environ['PGPASSWORD']}'"
            run("psql", "--username=postgres", "--command", role)
            run("createdb", "--username=postgres", "--owner=doccano", "doccano")
            yield


class Team:
    """The steps of doccano/README.md, with a folder and ports of our own."""

    def __init__(self, folder, port):
        self.folder, self.port = folder, port
        self.settings = Path(os.environ["DOCCANO_SETTINGS"])
        run(SCRIPT, "configure", "127.0.0.1")
        written = (row.partition("=") for row in self.settings.read_text().splitlines())
        self.password = next(value for name, _, value in written if name == "ADMIN_PASSWORD")
        self.certificate, key = folder / "certificate.pem", folder / "key.pem"
        run(
            "openssl",
            "req",
            "-x509",
            "-newkey",
            "rsa:2048",
            "-nodes",
            "-subj",
            "/CN=127.0.0.1",
            "-addext",
            "subjectAltName=IP:127.0.0.1",
            "-out",
            self.certificate,
            "-keyout",
            key,
        )
        self.set(DOCCANO_HOME=folder / "home", DOCCANO_PORT=port)
        self.set(TLS_CERTIFICATE=self.certificate, TLS_KEY=key)
        run(SCRIPT, "install")

    def set(self, **values):
        with self.settings.open("a") as file:
            file.writelines(f"{name}={shlex.quote(str(value))}\n" for name, value in values.items())

    def status(self, path):
        with suppress(requests.ConnectionError):
            return requests.get(f"{self.url}/{path}", verify=self.certificate).status_code

    @contextmanager
    def serving(self, tls_port):
        self.url = f"https://127.0.0.1:{tls_port}"
        self.set(TLS_LISTEN=f"127.0.0.1:{tls_port}")
        (self.folder / "site.conf").write_text(run(SCRIPT, "nginx"))
        (self.folder / "nginx.conf").write_text(NGINX_MAIN)
        nginx = ["nginx", "-p", self.folder, "-c", "nginx.conf", "-e", "nginx.log"]
        with (
            running(nginx, lambda: self.status("v1/me") == 502),
            running([SCRIPT, "serve"], lambda: self.status("v1/me") == 403),
        ):
            yield self.url


@pytest.fixture
def team(tmp_path, monkeypatch):
    debian = sorted(Path("/usr/lib/postgresql").glob("*/bin"))[-1:]
    # The script installs Doccano with the python3 that it finds first.
    folders = (Path(sys.executable).parent, *debian, os.environ["PATH"], "/usr/sbin")
    monkeypatch.setenv("PATH", os.pathsep.join(map(str, folders)))
    if missing := [name for name in ("initdb", "nginx", "openssl") if not shutil.which(name)]:
        refuse = pytest.fail if os.environ.get("CI") else pytest.skip
        refuse(f"install PostgreSQL, nginx and OpenSSL to run this; {missing[0]} is missing")
    database_port, port = free_ports(2)
    for name, value in {
        "DOCCANO_SETTINGS": tmp_path / "doccano.env",
        **{"PGHOST": "127.0.0.1", "PGPORT": database_port},
        **{"PGUSER": "doccano", "PGPASSWORD": os.urandom(12).hex()},
    }.items():
        monkeypatch.setenv(name, str(value))
    made = Team(tmp_path, port)
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setenv("DOCCANO_USERNAME", "admin")
    monkeypatch.setenv("DOCCANO_PASSWORD", made.password)
    yield made
    shutil.rmtree(tmp_path / "home")


def answer_first_line(browser, open_round, password):
    page = browser.context.browser.new_page(ignore_https_errors=True)
    # Only a workspace's own server takes a login from a link.
    page.goto(f"{open_round.url}#login={open_round.annotator}:{password}")
    log_in(page, open_round.annotator, password)
    page.wait_for_selector(".st-concordance mark")
    page.keyboard.press("1")
    page.wait_for_selector("text=All saved")
    assert all(cookie["secure"] for cookie in page.context.cookies() if "session" in cookie["name"])
    page.close()


def test_a_team_labels_over_tls_and_a_backup_brings_its_answers_back(
    team, essays, browser, tmp_path, monkeypatch
):
    first_port, second_port = free_ports(2)
    backup = tmp_path / "doccano.dump"
    assert "exists already" in run(SCRIPT, "configure", "127.0.0.1", fails=True)

    with postgresql(), team.serving(first_port) as url:
        assert f"cannot use port {team.port}" in run(SCRIPT, "serve", fails=True, timeout=120)
        assert team.status("swagger/") == team.status("v1/health/") == 404
        with pytest.raises(SenseTaggerError, match="REQUESTS_CA_BUNDLE"):
            sense_tagger.add_user("first", url=url)
        monkeypatch.setenv("REQUESTS_CA_BUNDLE", str(team.certificate))
        add_user = (sys.executable, "-m", "sense_tagger", "server", "add-user", "--json", "--url")
        passwords = {
            name: json.loads(run(*add_user, url, name))["password"] for name in ("first", "second")
        }
        plan = {"n": 3, "blind": 2, "annotators": list(passwords), "overlap": 0.4}
        rounds = sense_tagger.pre_annotate(essays, "see", url=url, **plan).rounds
        pages = [RemotePage(url, each, passwords[each.annotator]) for each in rounds]
        assert sorted(len(page.examples()) for page in pages) == [3, 4]

        answer_first_line(browser, rounds[0], passwords[rounds[0].annotator])
        assert sense_tagger.teach(essays, n=0, blind=0).words[0].labels == 1
        for page in pages:
            page.answer(page.waiting(), "perceptual")

        run(SCRIPT, "backup", backup)
        assert "exists already" in run(SCRIPT, "backup", backup, fails=True)
        assert "not empty" in run(SCRIPT, "restore", backup, fails=True)

    assert {stat.S_IMODE(file.stat().st_mode) for file in (backup, team.settings)} == {0o600}
    with postgresql():
        run(SCRIPT, "restore", backup)
        with team.serving(second_port) as url:
            assert sense_tagger.teach(essays, url=url, n=0, blind=0).words[0].labels == 6
            assert not RemotePage(url, rounds[1], passwords[rounds[1].annotator]).waiting()

    sample, _ = stored(None, essays)
    labels = [label for history in sample.labelling.history.values() for label in history]
    assert len(labels) == 7 and len(sample.labelling.in_force) == 5 and len(sample.blind) == 2
    assert {(x.annotator, *x.senses) for x in labels} == {("first", "eyes"), ("second", "eyes")}
    assert not sense_tagger.server_status().running
