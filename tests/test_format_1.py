"""What release 0.1.0 stored opens whole.

That release made the files in format_1/ from six essays of the sample. They hold a round of 8
uncertain and 30 blind lines, 19 more blind lines from one essay, and an open round of 6. After the
snapshot and the export, a second coder's answers to 20 blind lines were imported.
"""

import gzip
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from study_helpers import ESSAYS, read_rows

import sense_tagger
from sense_tagger.loop.lessons import learn
from sense_tagger.workspace import store
from sense_tagger.workspace.opening import open_corpus
from sense_tagger.workspace.rounds import read_plan, read_sendings

FILES = Path(__file__).with_name("format_1")
# What that release found, before the import took lines from the sample.
SHARE, BLIND, COUNTED, LABELS = 0.4558, 49, 8, 79


@pytest.fixture(autouse=True)
def old_project(own_folder):
    for folder in ("essays", "workspace/words"):
        Path(folder).mkdir(parents=True)
    for essay in ESSAYS[:6]:
        shutil.copy(essay, "essays")
    shutil.copy(FILES / "colour.toml", "workspace/words")
    with closing(sqlite3.connect("workspace/store.sqlite3")) as db:
        db.executescript(gzip.decompress((FILES / "store.sql.gz").read_bytes()).decode())


def whole(*corpus, **options):
    return sense_tagger.estimate(*corpus, "see", **options).words[0].parts[0]


def test_a_workspace_keeps_its_labels_and_gets_its_blind_lines_back():
    part = whole("essays")
    assert (part.lines.blind, part.lines.counted, part.lines.waiting) == (BLIND, COUNTED, 6)
    assert part.groups[0].share.low < SHARE < part.groups[0].share.high
    assert part.groups[0].share.value == pytest.approx(SHARE, abs=0.03)
    assert sense_tagger.export_labels(output="now.csv").labels == LABELS
    now = read_rows("now.csv")
    for row in read_rows(FILES / "labels.csv"):
        assert any(row.items() <= again.items() for again in now)


def test_its_rounds_go_on_and_a_colon_in_a_sense_is_no_correction():
    with store.open_workspace(None) as space:
        see, colour = (open_corpus(space, "essays", word)[0] for word in ("see", "colour"))
        assert {each.answer for each in read_sendings(see)} == {
            "perceptual",
            "non-perceptual",
            None,
        }
        assert "blind" not in read_plan(colour) and read_plan(colour)["n"] == 2
        lesson, _ = learn(colour)
    assert (lesson.pre_labelled, lesson.corrected) == (2, 0)


def test_a_migration_that_is_cut_short_leaves_the_store_as_it_was(monkeypatch):
    migrate, before = store.from_format_1, Path("workspace/store.sqlite3").read_bytes()

    def interrupted(*arguments):
        migrate(*arguments)
        raise KeyboardInterrupt

    with monkeypatch.context() as patched, pytest.raises(KeyboardInterrupt):
        patched.setattr(store, "from_format_1", interrupted)
        sense_tagger.status()
    assert Path("workspace/store.sqlite3").read_bytes() == before
    assert whole("essays").lines.blind == BLIND


def test_a_read_only_store_still_exports(monkeypatch):
    connect, before = sqlite3.connect, Path("workspace/store.sqlite3").read_bytes()

    def read_only(file, *others, **options):
        address = file if file == ":memory:" else f"{file.as_uri()}?mode=ro"
        return connect(address, *others, uri=True, **options)

    monkeypatch.setattr(sqlite3, "connect", read_only)
    assert sense_tagger.export_labels(output="now.csv").labels == LABELS
    assert Path("workspace/store.sqlite3").read_bytes() == before


def test_a_snapshot_gives_its_figure():
    part = whole(FILES / "finding.json")
    assert (part.lines.blind, part.lines.counted) == (BLIND, COUNTED)
    assert part.groups[0].share.value == pytest.approx(SHARE, abs=1e-4)


def test_an_export_brings_its_sample_though_it_has_no_draws():
    sense_tagger.add_corpus("essays", "essays", workspace="new")
    for added in (BLIND + COUNTED, 0):
        assert (
            sense_tagger.import_labels("essays", FILES / "labels.csv", workspace="new").added
            == added
        )
    part = whole("essays", workspace="new")
    assert (part.lines.blind, part.lines.counted) == (BLIND, COUNTED)
    assert part.groups[0].share.low < SHARE < part.groups[0].share.high
