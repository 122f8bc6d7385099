"""The PCA map, as a picture and as a page."""

import json
import re
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest
from matplotlib.image import imread
from scipy.sparse import csr_matrix

import sense_tagger
from sense_tagger.report.maps.projection import project
from sense_tagger.words import Sense, Word
from sense_tagger.workspace.corpora import known_corpora
from sense_tagger.workspace.index import read_lines
from sense_tagger.workspace.store import open_workspace
from sense_tagger.workspace.word_files import save_word


def import_rows(name, rows, **options):
    Path("rows.jsonl").write_text("".join(f"{json.dumps(row)}\n" for row in rows))
    sense_tagger.import_labels(name, "rows.jsonl", **options)


def svg_text(path):
    return " ".join(" ".join(ElementTree.parse(path).getroot().itertext()).split())


@pytest.mark.parametrize("kind", [np.array, csr_matrix])
def test_projection_finds_the_clusters_and_copes_with_next_to_nothing(kind):
    vectors = np.random.default_rng(0).normal(size=(40, 30))
    vectors[:20, :10] += 8
    points, explained = project(kind(vectors))
    assert len(set(points[:20, 0] > 0)) == 1 and (points[:20, 0] * points[20:, 0] < 0).all()
    assert 1 > explained[0] > explained[1] > 0
    for few in (vectors[:1], vectors[:2], np.ones((5, 30))):
        points, explained = project(kind(few))
        assert points.shape == (len(few), 2) and np.isfinite([*points.flat, *explained]).all()


def test_a_sample_keeps_every_label_and_tells_the_sources_apart(essays):
    sense_tagger.tag(essays, "tagged.jsonl", "see")
    rows = [json.loads(row) for row in Path("tagged.jsonl").read_text("utf-8").splitlines()]
    origins = ["human"] * 3 + ["model-labelled"] * 2
    given = zip(rows, origins, strict=False)
    import_rows(essays.name, [{"id": r["id"], "sense": "eyes", "source": o} for r, o in given])
    (panel,) = sense_tagger.plot(essays, "map.svg", "see", sample=4).panels
    assert panel.sources == {"human": 3, "model-labelled": 2, "model": 4}
    for told in ("labelled by a person", "model-labelled", "predicted", f"9 of its {len(rows)}"):
        assert told in svg_text("map.svg")
    sense_tagger.plot(essays, "again.svg", "see", sample=4)
    assert Path("again.svg").read_bytes() == Path("map.svg").read_bytes()
    sense_tagger.plot(essays, "map.png", by="sense", model="bundled")
    assert imread("map.png").shape[1] > 1500


def test_a_word_with_many_senses_and_no_model():
    senses = tuple(Sense(f"$s{n}$", f"$s{n}$") for n in range(30))
    with open_workspace(None) as space:
        save_word(space, Word("line", ("line",), senses))
    texts = [f"The line {n} is w{n % 30}." for n in range(70)]
    Path("lines.txt").write_text("\n\n".join(texts))
    sense_tagger.add_corpus("lines", "lines.txt")
    with open_workspace(None) as space:
        lines = list(read_lines(space, known_corpora(space)["lines"], space.words("line")))
    rows = [{"id": line.id, "sense": f"$s{n % 30}$"} for n, line in enumerate(lines[:60])]
    import_rows("lines", rows, word="line", random=True)
    sense_tagger.plot("lines", "map.svg", by="sense", preset="centroid-1")
    assert len(re.findall(r"\$s\d+\$", svg_text("map.svg"))) == 20
    assert "all rarer ones" in svg_text("map.svg") and "bags of words" in svg_text("map.svg")
    assert "not labelled" in svg_text("map.svg")
    sense_tagger.report("lines")
    assert "imported as a random sample" in Path("report.html").read_text("utf-8")
    assert not Path("workspace/models").exists()


def test_a_page_shows_the_line_under_the_pointer(browser):
    Path("one.txt").write_text("I <b>plainly</b> saw </script><i>a heron</i>.")
    sense_tagger.plot("one.txt", "map.html")
    browser.goto(Path("map.html").resolve().as_uri())
    browser.locator("canvas").hover()
    assert "I <b>plainly</b> saw </script><i>a heron</i>." in browser.inner_text(".picked")
    browser.reload()
    browser.get_by_label("predicted").uncheck()
    browser.locator("canvas").hover()
    assert "heron" not in browser.inner_text(".picked")
    browser.get_by_label("predicted").check()
    browser.locator("canvas").press("ArrowRight")
    assert "heron" in browser.inner_text(".picked")


@pytest.mark.parametrize(
    ("name", "text", "shown"), [("BNC", None, False), ("BNC", True, True), ("own", False, False)]
)
def test_a_page_withholds_lines(name, text, shown):
    import_rows(name, [{"text": "I saw a heron.", "sense": "eyes"}], word="see")
    found = sense_tagger.plot(name, "map.html", text=text)
    assert ("heron" in Path("map.html").read_text("utf-8")) == shown == (not found.withheld)


def test_a_wrong_place_or_kind_of_file_is_refused(essays):
    with pytest.raises(sense_tagger.SenseTaggerError, match="end it in one of"):
        sense_tagger.plot(essays, "map.doc")
    with pytest.raises(sense_tagger.SenseTaggerError, match="become part of it"):
        sense_tagger.plot(essays, essays / "map.html")


def test_a_bag_of_words_model_gives_the_answers_but_not_the_vectors(synthetic_rows):
    import_rows("few", synthetic_rows[:12])
    model = sense_tagger.train("few", "see", preset="centroid-1").model
    sense_tagger.plot("few", "map.svg", model=model)
    assert "roberta" in svg_text("map.svg") and "bags of words" not in svg_text("map.svg")
