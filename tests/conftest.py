import json
import os
import random
import re
import shutil
import uuid
from importlib.util import find_spec
from pathlib import Path

import pytest
from hypothesis import settings

import sense_tagger
from sense_tagger.grammar import pipelines
from sense_tagger.words import DATA

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")

if data := os.environ.get("SENSE_TAGGER_TEST_DATA"):
    os.environ["NLTK_DATA"] = str(Path(data, "wordnet").resolve())


@pytest.fixture(scope="session")
def shared_data():
    folder = os.environ.get("SENSE_TAGGER_TEST_DATA")
    if not folder:
        pytest.skip("set SENSE_TAGGER_TEST_DATA to the folder of evaluation data")
    return Path(folder).resolve()


@pytest.fixture(autouse=True)
def own_folder(tmp_path, monkeypatch):
    """No test may find the developer's own ./workspace or ./corpora."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("SENSE_TAGGER_WORKSPACE", raising=False)


@pytest.fixture(scope="session")
def served(tmp_path_factory):
    """A workspace whose Doccano stays up for the whole run. Each test brings its own corpus."""
    workspace = tmp_path_factory.mktemp("served") / "workspace"
    sense_tagger.start_server(workspace=workspace)
    yield workspace
    sense_tagger.stop_server(workspace=workspace)


@pytest.fixture
def essays(tmp_path):
    """Three essays of the sample, as a corpus under a name that no other test has."""
    folder = tmp_path / f"essays-{uuid.uuid4().hex[:8]}"
    folder.mkdir()
    for essay in sorted((DATA / "PHILO-sample").glob("*.txt"))[:3]:
        shutil.copy(essay, folder / f"{folder.name}-{essay.name}")
    return folder


@pytest.fixture
def parser():
    if not find_spec(pipelines.DEFAULT):
        if os.environ.get("CI"):
            pytest.fail(f"{pipelines.DEFAULT} is missing")
        pytest.skip(f"run: python -m spacy download {pipelines.DEFAULT}")


@pytest.fixture
def browser():
    """A page in Chromium that can reach nothing but loopback and local files."""
    from playwright.sync_api import sync_playwright

    program = next(
        filter(None, map(shutil.which, ("chromium", "chromium-browser", "chrome"))), None
    )
    if not program:
        if os.environ.get("CI"):
            pytest.fail("Chromium is missing")
        pytest.skip("install Chromium to run the browser tests")
    with sync_playwright() as playwright:
        offline = "--host-resolver-rules=MAP * ~NOTFOUND , EXCLUDE 127.0.0.1"
        chromium = playwright.chromium.launch(executable_path=program, args=[offline])
        yield chromium.new_page(viewport={"width": 1280, "height": 720})
        chromium.close()


@pytest.fixture(scope="session")
def synthetic_rows():
    """320 of our synthetic lines of *see*, as rows of a label table."""
    file = Path(__file__).parents[1] / "corpora" / "synthetic" / "see-written.tsv"
    rows = []
    for row in random.Random(0).sample(file.read_text(encoding="utf-8").splitlines()[1:], 320):
        sense, left, target, right = re.split("\t|<<<|>>>", row)
        where = {"start": len(left), "end": len(left + target)}
        rows.append({"text": left + target + right, **where, "sense": sense})
    return rows


@pytest.fixture
def labelled(synthetic_rows, tmp_path):
    """The name of a corpus in ./workspace that has those labels."""
    file = tmp_path / "labels.jsonl"
    file.write_text("".join(f"{json.dumps(row)}\n" for row in synthetic_rows), encoding="utf-8")
    sense_tagger.import_labels("written", file)
    return "written"
