"""Licensed lines, passwords and control characters stay where they belong."""

import gzip
import json
import shutil
import sqlite3
import subprocess
from contextlib import closing
from pathlib import Path

import pytest
from test_formats import bnc_text, write
from typer.testing import CliRunner

import sense_tagger
from sense_tagger.cli.app import app
from sense_tagger.cli.output import emit, print_table
from sense_tagger.corpus.rows import holds_licensed_rows
from sense_tagger.report.share_latex import escape_latex
from sense_tagger.tables.table import read_table
from sense_tagger.workspace.corpora import known_corpora
from sense_tagger.workspace.index import corpus_size, read_cells
from sense_tagger.workspace.store import Workspace

KWIC = "Left,KWIC,Right,sense\nby the pond I,saw,a heron.,eyes\n"


@pytest.fixture
def licensed():
    """Under a name that tells nothing."""
    sense_tagger.add_corpus("mills", write(Path("A00.xml"), bnc_text()))
    sense_tagger.tag("mills", "tagged.jsonl")
    line = json.loads(Path("tagged.jsonl").read_text("utf-8"))["id"]
    sense_tagger.import_labels("mills", write(Path("one.csv"), f"id,sense\n{line},eyes\n"))


def exported_marks(name, **options):
    sense_tagger.export_labels(name, output="again.csv", **options)
    return [cells["licensed"] for _, cells in read_table("again.csv").records()]


def test_the_mark_goes_through_every_file_that_we_write(licensed):
    sense_tagger.export_labels(output="labels.csv")
    files = {"a.csv": None, "a.xlsx": None, "a.spacy": None, "b.jsonl": "doccano"}
    for file, format in files.items():
        sense_tagger.tag("mills", file, format=format)
    sense_tagger.add_corpus("more", write(Path("A01.xml"), bnc_text(key="A01")))
    sense_tagger.pre_annotate("more", "see", output="round.csv")
    for number, file in enumerate([*files, "labels.csv", "tagged.jsonl", "round.csv"]):
        assert sense_tagger.add_corpus(f"copy {number}", file, free=True).licensed, file
    assert sense_tagger.report("a.csv", "page.html").withheld == ["copy 0"]
    assert "sadly" not in Path("page.html").read_text(encoding="utf-8")


@pytest.mark.parametrize("has_files", [False, True])
def test_an_export_stays_licensed_under_another_name(licensed, has_files):
    sense_tagger.export_labels(output="labels.csv")
    if has_files:
        sense_tagger.add_corpus("mine", write(Path("a.txt"), "I see."), workspace="other")
    sense_tagger.import_labels("mine", "labels.csv", workspace="other")
    assert exported_marks("mine", workspace="other") == ["true"]


def test_labels_stay_licensed_when_their_corpus_gets_other_files(licensed):
    sense_tagger.add_corpus("mills", write(Path("a.txt"), "I see."), free=True)
    assert exported_marks("mills") == ["true"]


@pytest.mark.parametrize("bring", [sense_tagger.add_corpus, sense_tagger.import_labels])
def test_a_concordance_is_withheld_until_she_says_that_it_is_free(bring):
    bring("hits", write(Path("hits.csv"), KWIC))
    printed = CliRunner().invoke(app, ["plot", "hits", "-o", "map.html"]).stdout
    assert "--with-text" in printed and "--free" in printed
    assert "heron" not in Path("map.html").read_text(encoding="utf-8")
    bring("hits", "hits.csv", free=True)
    sense_tagger.tag("hits", "tagged.csv")
    assert sense_tagger.plot(["hits", "tagged.csv"], "map.html").withheld == []
    assert "heron" in Path("map.html").read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        ({"Left": "so I", "KWIC": "saw", "Right": "it go"}, True),
        ({"column 1": "and so I", "column 2": "saw", "column 3": "it go by"}, True),
        ({"text": "I saw it", "licensed": "true"}, True),
        ({"text": "I saw it", "licensed": "WAHR"}, True),
        ({"id": "abcdefghij-abcdefgh", "text": "I saw it", "licensed": "PRAWDA"}, True),
        ({"id": "abcdefghij-abcdefgh", "text": "I saw it", "licensed": "FAUX"}, False),
        ({"text": "I saw it", "sense": "eyes"}, False),
        ({}, False),
    ],
)
def test_stored_rows_tell_whether_they_are_licensed(cells, expected):
    assert holds_licensed_rows([cells]) == expected


def test_a_download_stays_licensed_when_she_names_its_column():
    path = write(Path("hits.txt"), "1\tA0\tthen we <<< saw >>> it go\n")
    assert sense_tagger.add_corpus("hits", path, columns="text=3").licensed


@pytest.mark.skipif(not shutil.which("git"), reason="needs git")
@pytest.mark.parametrize(
    ("there", "added"),
    [
        ([".DS_Store", "Thumbs.db"], []),
        (["store.sqlite3", ".DS_Store"], []),
        (["notes.txt"], [".gitignore", "notes.txt"]),
        ([".gitignore"], [".gitignore"]),
    ],
)
def test_git_takes_no_password_and_keeps_her_own_files(there, added):
    for name in there:
        write(Path("workspace", name), "*.bak" if name == ".gitignore" else "")
    with closing(Workspace()):
        write(Path("workspace/doccano/passwords.json"), "{}")
    subprocess.run(["git", "init", "-q"], check=True)
    command = ["git", "ls-files", "--others", "--exclude-per-directory=.gitignore"]
    found = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    assert found.split() == [f"workspace/{name}" for name in added]


def test_control_characters_reach_neither_console_nor_latex(capsys):
    name = "a\x1b]0;title\x07b\x9bc"
    emit(name, False, lambda text: (print(text), print_table([text], [[text]])))
    assert capsys.readouterr().out.count("a ]0;title b c") == 3
    assert escape_latex(name) == "a ]0;title b c"


def test_a_concordance_in_an_older_workspace_keeps_its_cells_and_is_withheld():
    dump = Path(__file__).with_name("format_1") / "store.sql.gz"
    cells = [{"Left": "so I", "KWIC": "saw", "Right": right} for right in ("it", "it", "her")]
    Path("workspace").mkdir()
    with closing(sqlite3.connect("workspace/store.sqlite3")) as db, db:
        db.executescript(gzip.decompress(dump.read_bytes()).decode())
        db.execute("INSERT INTO corpora (name, seed) VALUES ('hits', '')")
        db.execute("INSERT INTO documents VALUES ('hits', 'a', 'f', '{}', 0, 1, 9, 3)")
        db.executemany(
            "INSERT INTO lines VALUES ('hits', 'f', ?, ?, 'see', 'a', 0, 3, '', 'saw', '', 0, ?)",
            [(n, f"line {n}", json.dumps(own)) for n, own in enumerate(cells)],
        )
    with closing(Workspace()) as store:
        hits, essays = (known_corpora(store)[name] for name in ("hits", "essays"))
        assert list(read_cells(store, hits).values()) == cells
        assert corpus_size(store, hits).licensed and not corpus_size(store, essays).licensed
