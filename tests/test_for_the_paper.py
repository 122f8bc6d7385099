"""What `estimate` prints and saves: several words, conditions, charts, tables and LaTeX."""

import os
import re
import shutil
import subprocess
from pathlib import Path
from xml.etree import ElementTree

import pytest
from study_helpers import write_rows
from typer.testing import CliRunner

import sense_tagger
from sense_tagger import SenseTaggerError
from sense_tagger.cli.app import app
from sense_tagger.report.figures import share_text
from sense_tagger.statistics.intervals import difference
from sense_tagger.tables.table import read_table

ODD = r"[Müller] & Co_ $x$ 100% \input{x} <b>#1~^"
SENSES = {
    "see": ["eyes", "eyes", "understand", "reference", "imagine", "eyes", "regard"],
    "hear": ["perceptual", "non-perceptual", "non-perceptual", "non-perceptual", "perceptual"],
}


@pytest.fixture(scope="module")
def frozen(tmp_path_factory):
    """A snapshot of a random sample of two words, by two authors over two centuries."""
    folder = tmp_path_factory.mktemp("paper")
    options = {"workspace": folder / "workspace"}
    for word, senses in SENSES.items():
        rows = [
            {"text": f"On day {n} we {word} it.", "sense": senses[n % len(senses)]}
            | {"author": ["William James", ODD][n % 2], "date": f"{n % 28 + 1} May {1800 + 3 * n}"}
            for n in range(63)
        ]
        file = write_rows(rows, folder / f"{word}.csv")
        sense_tagger.import_labels("notes", file, word, random=True, **options)
    sense_tagger.estimate("notes", ["see", "hear"], snapshot=folder / "notes.json", **options)
    return str(folder / "notes.json")


def printed(*arguments):
    return CliRunner().invoke(app, ["estimate", *arguments], catch_exceptions=False).stdout


def svg_text(name):
    return " ".join(each.text for each in ElementTree.parse(name).iterfind(".//{*}text"))


def records(name):
    return [cells for _, cells in read_table(Path(name), header=["word", "level"]).records()]


def test_words_that_share_a_group_get_one_table_one_chart_and_their_difference(frozen):
    found = sense_tagger.estimate(frozen, output="both.svg")
    see, hear = (word.parts[0] for word in found.words)
    first = found.differences[0]
    assert (first.first, first.second, first.group) == ("see", "hear", "perceptual")
    assert first.difference == difference(see.groups[0].share, hear.groups[0].share)
    plain = difference(see.without_contested[0].share, hear.groups[0].share)
    assert first.without_contested == plain != first.difference
    text = printed(frozen)
    assert len(re.findall(r"^word +perceptual.*\nsee .*\nhear ", text, re.M)) == 1
    assert "higher for 'see' than for 'hear'" in text.partition("\n\n")[0]
    assert svg_text("both.svg").count("Share of uses") == 1
    by_author = sense_tagger.estimate(frozen, by="author").differences
    assert {each.within for each in by_author} == {"notes", "notes: William James", f"notes: {ODD}"}


def test_the_console_leads_with_the_answer_and_has_no_empty_column(frozen):
    text = printed(frozen, "-w", "hear", "--by", "century", "--senses")
    share = share_text(sense_tagger.estimate(frozen, "hear").words[0].parts[0].groups[0])
    assert text.startswith(f"In notes, 'hear' is perceptual in {share}")
    assert "points a century" in text.splitlines()[1]
    assert "per million" not in text and "contested" not in text and "–" not in text
    assert printed(frozen, "--group", "Non-Perceptual").startswith("In notes, 'see' is non-perc")
    with pytest.raises(SenseTaggerError, match="no group 'eyes'.*--regroup"):
        sense_tagger.estimate(frozen, group="eyes")


@pytest.mark.parametrize(
    ("senses", "first"),
    [
        (["no", "no", "yes", "L"], "'yes'"),
        (["literal", "literal", "metaphorical"], "metaphorical"),
        (["literal", "non-literal"], "non-literal"),
        (["cord", "phone", "product", "product"], "product"),
    ],
)
def test_the_group_of_interest_is_not_the_alphabets_first(senses, first):
    rows = [{"text": f"The {n}th line.", "sense": sense} for n, sense in enumerate(senses)]
    sense_tagger.import_labels("few", write_rows(rows), "line")
    assert printed("few").startswith(f"In few, 'line' is {first} in")


def test_a_word_that_was_never_given_a_code_has_none_of_it_and_needs_no_model():
    codes = {"soar": ["yes", "no"], "go": ["no"], "bank": ["river", "money"]}
    rows = [
        {"text": f"On day {n} they {word} there.", "word": word, "sense": own[n % len(own)]}
        for word, own in codes.items()
        for n in range(10)
    ]
    sense_tagger.import_labels("verbs", write_rows(rows))
    found = sense_tagger.estimate("verbs", list(codes))
    first, _ = found.differences
    assert (first.second, first.group, first.difference.value) == ("go", "yes", 0.5)
    assert {each.name for each in found.words[2].parts[0].groups} == {"river", "money"}
    assert all(word.parts[0].model is None for word in found.words)


def test_every_file_names_its_conditions_and_rounds_once(frozen):
    files = [f"out/paper.{suffix}" for suffix in ("svg", "pdf", "png", "csv", "xlsx", "tex")]
    asked = ["--by", "year:50", "--where", "author=James", "--regroup", "imagine=perceptual"]
    text = printed(frozen, *asked, *(x for file in files for x in ("-o", file)))
    rows, latex = records("out/paper.csv"), Path("out/paper.tex").read_text(encoding="utf-8")
    for saved in (
        text,
        latex,
        svg_text("out/paper.svg"),
        next(row for row in rows if row["word"] == "see")["conditions"],
    ):
        assert "Only author: William James." in saved and "is counted as perceptual" in saved
    assert all("William James" in row["conditions"] for row in rows)
    levels = {"sense", "difference", "difference between words", "trend per century"}
    assert levels < {row["level"] for row in rows}
    shown = [row for row in rows if row["name"] == "perceptual" and "contested" not in row["level"]]
    for row in shown:
        form = "z.1f" if row["level"] == "group" else "+z.1f"
        limits = "({} to {})".format(*(f"{100 * float(row[x]):{form}}" for x in ("low", "high")))
        assert limits in text and limits in latex.replace("$-$", "-")
    assert [row["level"] for row in records("out/paper.xlsx")] == [row["level"] for row in rows]
    assert "points a century" in svg_text("out/paper.svg") and "1900" in svg_text("out/paper.svg")
    assert ElementTree.parse("out/paper.svg").getroot().get("width") == "238pt"
    assert Path("out/paper.pdf").read_bytes().startswith(b"%PDF")
    assert Path("out/paper.png").read_bytes().startswith(b"\x89PNG")


def test_a_charts_text_stays_text_and_within_its_column(frozen):
    from matplotlib.image import imread

    sense_tagger.estimate(frozen, by="author", where="author=Müller", output=["a.svg", "a.png"])
    assert ODD in svg_text("a.svg")
    picture = imread("a.png")[..., :3]
    assert all(edge.min() == 1 for edge in (*picture[[0, -1]], *picture.swapaxes(0, 1)[[0, -1]]))


def test_the_latex_compiles_with_no_package_and_fits_one_column(frozen):
    if not shutil.which("pdflatex"):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("pdflatex is missing")
    sense_tagger.estimate(frozen, by="author", where="author!=James", output="odd.tex")
    sense_tagger.estimate(frozen, by="year:5", output="long.tex")
    body = r"\documentclass[twocolumn]{article}\begin{document}\input{odd}\input{long}"
    Path("paper.tex").write_text(body + r"\end{document}")
    command = ["pdflatex", "-halt-on-error", "-no-shell-escape", "paper.tex"]
    run = subprocess.run(command, capture_output=True, stdin=subprocess.DEVNULL)
    assert run.returncode == 0 and b"Overfull" not in run.stdout, run.stdout.decode()


def test_books_go_by_their_titles():
    Path("books").mkdir()
    for name in ("pg1", "pg2", "pg3"):
        Path(f"books/{name}.txt").write_text(f"In {name} we see it.")
    Path("books/metadata.csv").write_text("doc,title\npg1,Essays\npg2,Essays\npg3,A Treatise")
    parts = sense_tagger.estimate("books", "see", by="doc").words[0].parts[1:]
    assert [part.label for part in parts] == ["A Treatise", "Essays (pg1)", "Essays (pg2)"]
    (whole,) = sense_tagger.estimate("books", "see", where="doc=treatise").words[0].parts
    assert whole.chosen == ["Only doc: A Treatise."]
    for output, message in (
        ("a.docx", ".svg"),
        ("a.json", "--snapshot"),
        ("books/a.csv", "corpus"),
    ):
        with pytest.raises(SenseTaggerError, match=message):
            sense_tagger.estimate("books", "see", output=output)
