"""The manual's worked studies: their commands run on the real material, and print what is shown."""

import csv
import json
import re
import shlex
import shutil
from pathlib import Path

import pytest
from study_helpers import read_rows, write_rows
from typer.testing import CliRunner

from sense_tagger.cli.app import app

ROOT = Path(__file__).parents[1]


def stand_off(name):
    with (ROOT / "corpora" / "labels" / name).open(encoding="utf-8") as file:
        return {row["id"]: row["sense"] for row in csv.DictReader(file, delimiter="\t")}


def majorities(data):
    """Of MoVerb's coders. Our file has the lines of *could* in the order of theirs."""
    rows = (data / "studies" / "modal-verbs.jsonl").read_text(encoding="utf-8").splitlines()
    votes = [row["res"]["palmer"] for row in map(json.loads, rows) if row["mv"] == "could"]
    senses = ("unsure" if x[1:] else x[0] if x == ["epistemic"] else "root" for x in votes)
    return dict(zip(stand_off("could.tsv"), senses, strict=True))


# By page, what gives the labels that answer its rounds. Its figures then vary with the draw.
STUDIES = {
    "over-time.md": lambda _: stand_off("sotu-want.tsv"),
    "across-words.md": None,
    "by-grammar.md": None,
    "llm-labels.md": majorities,
}


def steps(page):
    """The commands of each block, and the lines of output that the next block shows."""
    blocks = re.findall(r"^```(\w*)\n(.*?)^```$", page, re.M | re.S)
    for (kind, code), (next_kind, shown) in zip(blocks, [*blocks[1:], ("sh", "")], strict=True):
        if kind == "sh":
            rows = code.replace("\\\n", " ").splitlines()
            yield [shlex.split(row, comments=True)[1:] for row in rows], shown * (not next_kind)


def run(*arguments):
    result = CliRunner().invoke(app, arguments, catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result.stdout


def answer_sheets(printed, senses):
    """Fills in the sheet that a command announces."""
    sheets = re.findall(r"^Waiting in (\S+):", printed, re.M)
    for sheet in sheets:
        write_rows([row | {"your_sense": senses[row["id"]]} for row in read_rows(sheet)], sheet)
    return sheets


def shape(text, figures):
    text = " ".join(text.split())
    return text if figures else re.sub(r"[+-]?\d[\d.,]*[%*]?|\*", "#", text)


@pytest.mark.parametrize("name", STUDIES)
def test_a_study_runs_and_prints_what_its_page_shows(name, shared_data):
    page = (ROOT / "docs" / name).read_text(encoding="utf-8")
    if "spacy download" in page:
        pytest.importorskip("en_core_web_sm")
    labels = STUDIES[name] and STUDIES[name](shared_data)
    shutil.copytree(ROOT / "corpora" / "labels", "corpora/labels")
    for commands, shown in steps(page):
        printed = ""
        for command in commands:
            printed += (last := run(*(x.replace("DATA", str(shared_data)) for x in command)))
            # The page hands back the first sheet itself, and says to repeat that for the others.
            while labels and (sheets := answer_sheets(last, labels)) and command[0] == "teach":
                run("labels", "import", command[1], *sheets)
                printed += (last := run(*command))
        for line in shown.replace("...", "\n").splitlines():
            assert shape(line, not labels) in shape(printed, not labels)
    charts = re.findall(r"!\[.*?\]\((.*?)\)", page)
    assert charts and all(Path(chart).stat().st_size for chart in charts)
