import json
import shutil
import subprocess
import sys
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest
from test_formats import bnc_text, write

from sense_tagger import SenseTaggerError, add_corpus, fetch_corpus, import_labels, list_corpora
from sense_tagger.corpus import mirror
from sense_tagger.corpus.gutenberg import philo_books

FREE = [number for number, book in philo_books().items() if book["rights"] == "life+70"]


@pytest.fixture(autouse=True)
def project(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("SENSE_TAGGER_WORKSPACE", raising=False)


def listed():
    return {entry.name: entry for entry in list_corpora()}


def test_add_reports_what_it_read():
    write(Path("texts/a.txt"), "I saw it, and was aware of seeing it.")
    write(Path("texts/b.png"), "")
    added = add_corpus("mine", "texts")
    assert (added.formats, added.documents, added.words) == ({"text": 1}, 1, 9)
    assert (added.lines, added.left_out) == ({"see": 2, "aware": 1}, ["b.png"])
    assert listed()["mine"].state == "ready"
    Path("texts").rename("moved")
    assert listed()["mine"].state == "missing"


def test_a_failed_add_changes_nothing():
    add_corpus("mine", write(Path("good.txt"), "I saw it"))
    write(Path("texts/a.txt"), "We see")
    write(Path("texts/b.txt"), "I saw the café".encode("cp1252"))
    for name in ("mine", "new"):
        with pytest.raises(SenseTaggerError, match="b.txt.*--encoding"):
            add_corpus(name, "texts", encoding="utf-8")
    assert "new" not in listed()
    assert (listed()["mine"].path.name, listed()["mine"].lines) == ("good.txt", {"see": 1})
    assert add_corpus("new", "texts", encoding="cp1252").lines == {"see": 2}


def test_acprose_shares_the_files_of_the_bnc():
    write(Path("bnc/A00.xml"), bnc_text())
    write(Path("bnc/A01.xml"), bnc_text("NEWS", "A01"))
    assert add_corpus("BNC", "bnc").documents == 2
    assert listed()["ACPROSE"].path == listed()["BNC"].path
    assert add_corpus("ACPROSE", "bnc").documents == 1


def test_imported_lines_give_way_to_real_files():
    import_labels("mine", write(Path("labels.csv"), "doc,text,sense\na.txt,I saw it,eyes\n"))
    assert add_corpus("mine", write(Path("a.txt"), "I saw it").parent / "a.txt").words == 3
    assert import_labels("mine", "labels.csv").already_stored == 1


def test_the_command_line():
    def run(*arguments):
        command = [sys.executable, "-m", "sense_tagger", *arguments]
        return subprocess.run(command, capture_output=True, encoding="utf-8")

    write(Path("kwic.csv"), "left,hit,right,sense\nby the,bank,of the river,shore\na,bank,loan,\n")
    assert "word add bank" in run("corpus", "add", "kwic", "kwic.csv").stdout
    assert "added 1 label" in run("labels", "import", "kwic", "kwic.csv", "--word", "bank").stdout
    assert json.loads(run("labels", "export", "-o", "out.tsv", "--json").stdout)["labels"] == 1
    refused = run("corpus", "add", "other", "nowhere")
    assert refused.returncode == 1 and len(refused.stderr.splitlines()) == 1


@pytest.fixture
def server(tmp_path):
    """A mirror on loopback. `replies` overrides its answer for a book."""
    for number in philo_books():
        write(tmp_path / f"mirror/cache/epub/{number}/pg{number}.txt", f"I saw book {number}.")

    class Handler(SimpleHTTPRequestHandler):
        def do_GET(self):
            server.requests.append((self.path, self.headers["User-Agent"]))
            if not (reply := server.replies.get(self.path.split("/")[3])):
                return super().do_GET()
            status, headers, body = reply
            self.send_response(status)
            for header in ({"Content-Length": str(len(body))} | headers).items():
                self.send_header(*header)
            self.end_headers()
            return self.wfile.write(body)

        def log_message(self, *_):
            pass

    server = ThreadingHTTPServer(("127.0.0.1", 0), partial(Handler, directory=tmp_path / "mirror"))
    server.requests, server.replies = [], {}
    server.url = f"http://127.0.0.1:{server.server_port}"
    threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
    yield server
    server.shutdown()
    server.server_close()


@pytest.mark.parametrize(
    ("reply", "message"),
    [
        ((503, {}, b""), "503"),
        ((200, {}, b"\n<!DOCTYPE html><p>Blocked"), "web page"),
        ((200, {"Content-Type": "text/html"}, b"Blocked"), "web page"),
        ((200, {"Content-Length": "999"}, b"half a book"), "failed"),
        ((200, {}, b""), "nothing"),
    ],
)
def test_a_failed_fetch_is_no_corpus_and_resumes(server, reply, message):
    server.replies[FREE[2]] = reply
    with pytest.raises(SenseTaggerError, match=message):
        fetch_corpus("PHILO", mirror=server.url)
    assert "PHILO" not in listed()
    server.replies.clear()
    assert fetch_corpus("PHILO", mirror=server.url).downloaded == len(FREE) - 2
    assert listed()["PHILO"].lines == {"see": len(FREE)}
    assert all("sense-tagger" in agent for _, agent in server.requests)


def test_us_only_books_come_only_when_asked(server):
    assert fetch_corpus("PHILO", mirror="mirror").books == len(FREE) < len(philo_books())
    assert fetch_corpus("PHILO", mirror="mirror", us_only=True).books == len(philo_books())
    assert fetch_corpus("PHILO", mirror="mirror").downloaded == 0


def test_remote_requests_wait_their_turn(server, monkeypatch):
    waits = []
    monkeypatch.setattr(mirror, "_LOOPBACK", ())
    monkeypatch.setattr(mirror.time, "monotonic", lambda: 100.0)
    monkeypatch.setattr(mirror.time, "sleep", waits.append)
    fetch_corpus("PHILO", mirror=server.url)
    assert waits == [0.0] + [2.0] * (len(FREE) - 1)


def test_a_site_that_forbids_robots_is_never_asked(server, monkeypatch):
    monkeypatch.setattr(mirror, "_FORBIDS_ROBOTS", ("localhost",))
    forbidden = f"http://localhost:{server.server_port}"
    server.replies[FREE[0]] = (302, {"Location": f"{forbidden}/cache/epub/0/pg0.txt"}, b"")
    for url in (forbidden, server.url):
        with pytest.raises(SenseTaggerError, match="blocks programs"):
            fetch_corpus("PHILO", mirror=url)
    assert len(server.requests) == 1


def test_the_real_books_from_loopback(shared_data, server, tmp_path):
    shutil.copytree(shared_data / "gutenberg", tmp_path / "mirror" / "real")
    fetch_corpus("PHILO", mirror=f"{server.url}/real/", us_only=True)
    assert (listed()["PHILO"].documents, listed()["PHILO"].lines["aware"]) == (28, 507)
