"""The report: its figures, what it withholds, and how it behaves in Chromium."""

import csv
import json
import re
from dataclasses import replace
from pathlib import Path

import pytest
from typer.testing import CliRunner

import sense_tagger
from sense_tagger.cli.app import app
from sense_tagger.lines import Line
from sense_tagger.report.page import write_report
from sense_tagger.report.share_latex import escape_latex
from sense_tagger.report.uses import Use, without_folders
from sense_tagger.workspace.corpora import known_corpora
from sense_tagger.workspace.dataset import Dataset
from sense_tagger.workspace.rounds import add_lesson
from sense_tagger.workspace.store import open_workspace

MARKUP = "<img src=x onerror=alert(1)></script><!--"


def import_rows(name, rows, **options):
    Path("rows.jsonl").write_text("".join(f"{json.dumps(row)}\n" for row in rows))
    sense_tagger.import_labels(name, "rows.jsonl", **options)


def open_page(browser, name="report.html"):
    """Gives a list that gathers errors, and requests for anything but the page."""
    address, faults = Path(name).resolve().as_uri(), []
    browser.on("pageerror", faults.append)
    browser.on("console", lambda message: faults.append(message.text))
    browser.on("request", lambda asked: asked.url == address or faults.append(asked.url))
    browser.goto(address)
    return faults


def test_a_whole_report(synthetic_rows, browser, tmp_path):
    coded = [row | {"coder1": "a", "coder2": "ab"[n < 4]} for n, row in enumerate(synthetic_rows)]
    import_rows("first", coded[:70], word="see", origin="model-labelled")
    import_rows("second", synthetic_rows[70:130], word="see", random=True)
    arguments = ["report", "first", "second", "-w", "see", "--csv", "s.csv", "--latex", "s.tex"]
    assert json.loads(CliRunner().invoke(app, [*arguments, "--json"]).stdout)["withheld"] == []
    faults = open_page(browser)

    share = sense_tagger.estimate("second", "see").words[0].parts[0].groups[0].share
    figure = f"{share.value:.1%} ({100 * share.low:.1f} to {100 * share.high:.1f})"
    assert figure in browser.inner_text(".findings")
    assert "from a sample of 60 lines" in browser.inner_text(".findings")
    assert "70 predictions model-labelled" in browser.inner_text(".findings")
    assert figure.replace("%", r"\%") in Path("s.tex").read_text("utf-8")
    rows = list(csv.DictReader(Path("s.csv").read_text("utf-8").splitlines()))
    row = next(row for row in rows if row["corpus"] == "second")
    assert float(row["low"]) == pytest.approx(share.low, abs=1e-4)
    for link, file in (("CSV", "s.csv"), ("LaTeX", "s.tex")):
        with browser.expect_download() as download:
            browser.get_by_role("link", name=link).click()
        assert download.value.path().read_text("utf-8") == Path(file).read_text("utf-8")

    checks = browser.inner_text("#checks-1")
    for told in ("5-fold", "random subsets", "Tested on second", "coder1, coder2", "4 disagree"):
        assert told in checks
    for told in ("themselves a sample", "70 are model-labelled", "‘bundled’"):
        assert told in browser.inner_text("#methods-1")
    browser.set_viewport_size({"width": 375, "height": 700})
    assert browser.evaluate("document.documentElement.scrollWidth") == 375
    assert not faults and str(tmp_path) not in Path("report.html").read_text("utf-8")
    assert browser.evaluate("fetch('data:,x').then(() => 'allowed', () => 'refused')") == "refused"


def test_words_share_one_chart_and_table_and_the_first_lines_tell_the_trend(browser):
    def rows(word, seen):
        return [
            {"text": f"Then we {word} thing {year} {n}.", "year": year, "doc": f"{year}-{n}"}
            | {"sense": "perceptual" if n < share else "non-perceptual"}
            for year, share in seen.items()
            for n in range(20)
        ]

    import_rows("old", rows("see", {1810: 4, 1910: 18}), word="see", random=True)
    import_rows("old", rows("aware", {1810: 2, 1910: 2})[1:], word="aware", random=True)
    sense_tagger.report("old", words=["see", "aware"], by="century")
    sense_tagger.estimate("old", ["see", "aware"], by="century", output="chart.svg")
    faults = open_page(browser)
    first_lines = browser.inner_text(".findings")
    for told in ("share of ‘see’ rises: +70.0 (", "higher for ‘see’ than for ‘aware’: +47.3 ("):
        assert told in first_lines
    assert browser.locator(".shares").count() == browser.locator(".chart svg").count() == 1
    assert "periods of 100 years" in browser.inner_text("#methods-2")
    assert "correct" not in first_lines + browser.inner_text("#methods-2")

    for kind, start in (
        ("PNG", b"\x89PNG"),
        ("PDF", b"%PDF"),
        ("SVG", Path("chart.svg").read_bytes()),
    ):
        with browser.expect_download() as download:
            browser.get_by_role("link", name=kind).click()
        assert download.value.path().read_bytes().startswith(start)

    browser.locator(".chart svg a").nth(1).click()
    summary = browser.inner_text("#concordance-1 .summary")
    assert summary.startswith("18 of 40 lines of ‘see’") and "Period: 1900-1999" in summary
    browser.locator(".findings li", has_text="‘aware’ is").get_by_role("link").click()
    assert browser.inner_text("#concordance-2 .chosen") == "3 of 39"
    browser.locator("#checks-1 tbody a").nth(1).click()
    scored = browser.locator("#concordance-1 .remark").all_inner_texts()
    assert len(scored) == 25 and scored[0].startswith("the model said") and not faults


def test_methods_say_which_lines_the_model_had_learned(essays):
    sense_tagger.tag(essays, "tagged.jsonl", "see")
    rows = [json.loads(row) for row in Path("tagged.jsonl").read_text("utf-8").splitlines()]
    import_rows(essays.name, [{"id": row["id"], "sense": "eyes"} for row in rows[:3]])
    sense_tagger.report(essays, words="see", text=False)
    assert f"It had learned none of the {len(rows)} lines" in Path("report.html").read_text("utf-8")
    sense_tagger.train(essays, "see")
    sense_tagger.report(essays, words="see")
    page = Path("report.html").read_text("utf-8")
    assert f"learned 3 of the {len(rows)} lines of {essays.name}, from our labels." in page
    assert "#word=see&amp;learned=yes" in page and "is not shown the model’s answer" in page


def test_with_no_labels_each_section_says_so_and_rounds_give_the_curve(essays):
    sense_tagger.report(essays, words="see")
    page = Path("report.html").read_text("utf-8")
    for told in ("Too few labels to train", "for a learning curve", "No line has two", "biased"):
        assert told in page
    with open_workspace(None) as space:
        dataset = Dataset(space, known_corpora(space)[essays.name], space.words("see")[0])
        for labels, right in ((10, 0.7), (30, 0.9)):
            after = {"lines": 20, "accuracy": right, "low": 0.5, "high": 0.95}
            add_lesson(dataset, 0, {"training_labels": labels, "after": after, "kept_aside": None})
    sense_tagger.report(essays, words="see")
    assert "30 labels: 90.0% (50.0 to 95.0)" in Path("report.html").read_text("utf-8")


@pytest.mark.parametrize(
    ("name", "text", "lines", "phrases"),
    [("BNC", None, False, True), ("BNC", True, True, True), ("own", False, False, False)],
)
def test_withheld_text_is_nowhere_in_the_file(name, text, lines, phrases):
    rows = [{"text": f"We saw the point zq{n}x.", "sense": "understand"} for n in range(8)]
    rows += [{"text": f"Now zq{n}y, they saw a heron fly.", "sense": "eyes"} for n in range(8)]
    rows += [{"text": "I saw zq9z.", "sense": "eyes", "doc": f"copy {n}"} for n in range(8)]
    import_rows(name, [row | {"coder1": "a", "coder2": "b"} for row in rows], word="see")
    sense_tagger.report(name, text=text)
    page = Path("report.html").read_text("utf-8")
    assert "24 disagreements" in page
    assert bool(re.search(r"\bzq\d[xyz]\b", page)) == lines
    assert ("saw a heron fly" in page) == ("heron" in page) == phrases


def test_users_text_stays_text(browser):
    senses, authors = [MARKUP, "=1+1", "50%_&"], ["/home/me/a.txt", "[x] " + MARKUP]
    rows = [
        {"text": f"A bank {MARKUP} {n}.", "sense": senses[n % 3], "author": authors[n % 2]}
        for n in range(12)
    ]
    import_rows("banks", rows, word="bank", random=True)
    sense_tagger.report("banks", by="author", title=MARKUP, csv="s.csv", latex="s.tex")
    faults = open_page(browser)
    browser.fill("[name=search]", "alert(1)")
    assert browser.inner_text("h1") == MARKUP in browser.inner_text(".lines")
    assert not faults and not browser.locator("img").count()
    assert ",'=1+1," in Path("s.csv").read_text("utf-8") and r"50\%\_\&" in Path("s.tex").read_text(
        "utf-8"
    )
    for file in ("report.html", "s.csv", "s.tex"):
        assert "/home/me" not in Path(file).read_text("utf-8")


def test_where_and_regroup_reach_the_concordance(browser):
    rows = [
        {"text": "I see it in my mind.", "sense": "imagine", "author": "James"},
        {"text": "I see the point.", "sense": "understand", "author": "James"},
        {"text": "I see a heron.", "sense": "eyes", "author": "Locke"},
    ]
    import_rows("few", rows, word="see")
    sense_tagger.report("few", where="author=James", regroup="imagine=perceptual")
    open_page(browser)
    assert "50.0%" in browser.inner_text(".findings") and "heron" not in browser.content()
    browser.select_option("[name=group]", label="perceptual")
    assert browser.locator(".lines .right").all_inner_texts() == [" it in my mind."]


def test_a_concordance_of_200_000_lines(browser, monkeypatch):
    def with_many_lines(path, content):
        (chapter,) = content.chapters
        senses = [("perceptual", "eyes"), ("non-perceptual", "understand")]
        lines = (
            Line(
                f"{n}-a", "see", "d", 0, 3, f"z{n} then l{199_999 - n:06} ", "see", f" r{n * 7:07}"
            )
            for n in range(200_000)
        )
        uses = [Use(line, *senses[n % 2], "model") for n, line in enumerate(lines)]
        # Counting phrases is not what this is about, and would take most of the time.
        monkeypatch.setattr(type(chapter), "_wording_allowed", lambda self: [])
        chapter = replace(chapter, corpora=[replace(chapter.corpora[0], uses=uses)])
        write_report(path, replace(content, chapters=[chapter]))

    monkeypatch.setattr("sense_tagger.workflows.report.write_report", with_many_lines)
    Path("one.txt").write_text("I see.")
    sense_tagger.report("one.txt")
    faults, rows = open_page(browser), browser.locator(".lines li")
    assert "1 to 25 of 200,000" in browser.inner_text(".pager") and rows.count() == 25
    browser.select_option("[name=sort]", "left")
    assert "l000000" in rows.first.inner_text()
    browser.select_option("[name=sense]", label="understand")
    browser.select_option("[name=sort]", "right")
    browser.click("[name=next]")
    assert "26 to 50 of 100,000" in browser.inner_text(".pager")
    assert f"r{51 * 7:07}" in rows.first.inner_text()
    browser.fill("[name=search]", "L199998 SEE")
    assert rows.count() == 1 and not faults


def test_latex_and_paths():
    assert escape_latex("[a\\b\n~") == r"{[}a\textbackslash{}b \textasciitilde{}"
    assert without_folders(r"Only doc: C:\My files\a.txt; /x/b; c/d.") == "Only doc: a.txt; b; c/d."
    assert without_folders("Either/Or") == "Either/Or"


@pytest.mark.parametrize("bring", [sense_tagger.import_labels, sense_tagger.add_corpus])
@pytest.mark.parametrize(
    ("name", "file", "licensed"),
    [
        ("bnc-gold", "mine/rows.csv", True),
        ("mine", "mine/SEP_see.csv", True),
        ("mine", "acprose/rows.csv", True),
        ("Joseph", "separate/rows.csv", False),
    ],
)
def test_a_table_is_licensed_by_its_name_its_file_or_its_folder(bring, name, file, licensed):
    Path(file).parent.mkdir()
    Path(file).write_text("text,sense\nI saw a heron.,eyes\n")
    bring(name, file)
    assert sense_tagger.plot(name, "map.html").withheld == [name] * licensed
    assert ("heron" in Path("map.html").read_text("utf-8")) != licensed


def test_rows_of_a_licensed_corpus_stay_licensed_under_another_name():
    import_rows("mine", [{"text": "I saw a heron.", "sense": "eyes", "corpus": "BNC"}])
    assert sense_tagger.plot("mine", "map.html").withheld == ["mine"]
