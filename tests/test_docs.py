"""The manual's examples run, its commands parse, and its links lead somewhere."""

import re
import shlex
from pathlib import Path

import pytest
import typer
from doccano_helpers import Page
from typer.testing import CliRunner

import sense_tagger
from sense_tagger.cli.app import app

ROOT = Path(__file__).parents[1]
PAGES = sorted(
    [
        *ROOT.glob("*.md"),
        *(p for d in ("docs", "doccano", "corpora", "recipes") for p in ROOT.glob(f"{d}/*.md")),
    ]
)
each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))


def blocks(page, language=r"\w*"):
    found = re.findall(r"^```(\w*)\n(.*?)^```$", page.read_text(encoding="utf-8"), re.M | re.S)
    return [code for kind, code in found if re.fullmatch(language, kind)]


def commands(page):
    rows = "".join(blocks(page)).replace("\\\n", " ").splitlines()
    return [shlex.split(row, comments=True)[1:] for row in rows if row.startswith("sense-tagger ")]


@each_page
def test_commands_parse(page):
    for arguments in commands(page):
        command = typer.main.get_command(app)
        while hasattr(command, "commands"):
            command = command.commands[arguments.pop(0)]
        assert not command.make_context("sense-tagger", arguments).args


@each_page
def test_links_lead_to_files_and_headings(page):
    for link in re.findall(r"\]\((?!https?:)([^)\s]+)\)", page.read_text(encoding="utf-8")):
        path, _, anchor = link.partition("#")
        target = page.parent / path if path else page
        assert target.exists(), link
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(encoding="utf-8"), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", h).lower().replace(" ", "-") for h in headings]


@pytest.mark.parametrize(
    "page", [page for page in PAGES if blocks(page, "python")], ids=lambda page: page.name
)
def test_python_examples_run(page, essays, tmp_path):
    from sense_tagger.tables.table import write_table

    (tmp_path / "texts").mkdir()
    essays.rename(tmp_path / "texts" / "essays")
    write_table(tmp_path / "my-labels.xlsx", ["text", "sense"], [["She saw the lights.", "eyes"]])
    (tmp_path / "pairs.tsv").write_text("first\tsecond\ncar\tautomobile\ncar\tbanana\n")
    for arguments in commands(page):
        if arguments[:2] == ["word", "add"] and {"--example", "--meaning"} & {*arguments}:
            assert CliRunner().invoke(app, arguments, catch_exceptions=False).exit_code == 0
    names = {}
    for code in blocks(page, "python"):
        exec(code, names)


def test_the_tutorial_goes_from_the_books_to_a_report(shared_data, tmp_path):
    """On two short books, with small rounds and an annotator who always says the same."""
    mirror, workspace = shared_data / "gutenberg", tmp_path / "workspace"
    smaller = {"fetch": ["--mirror", str(mirror)], "--margin": ["--margin", "25"]}
    try:
        for arguments in commands(ROOT / "docs" / "tutorial.md"):
            arguments = [each.replace("DATA", str(shared_data)) for each in arguments]
            arguments += [more for key in smaller if key in arguments for more in smaller[key]]
            if arguments == ["pre-annotate", "PHILO", "--word", "see"]:
                arguments += ["-n", "4", "--blind", "4"]
                for book in Path("corpora/PHILO").glob("pg*.txt"):
                    if book.stem not in ("pg4723", "pg5117"):
                        book.unlink()
            result = CliRunner().invoke(app, arguments, catch_exceptions=False)
            assert result.exit_code == 0, result.output
            if "/projects/" in result.stdout:
                (waiting,) = sense_tagger.pre_annotate("PHILO", "see").rounds
                page = Page(workspace, waiting)
                page.answer(page.waiting(), "perceptual")
    finally:
        sense_tagger.stop_server()
    assert "Methods" in (tmp_path / "report.html").read_text(encoding="utf-8")
    assert (tmp_path / "finding.json").exists() and (tmp_path / "see.csv").exists()
