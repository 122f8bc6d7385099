"""What runs on CUDA, held against the CPU."""

import json
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np
import pytest
import torch

import sense_tagger
from sense_tagger.corpus.concordance import find_lines
from sense_tagger.lines import Document
from sense_tagger.model.device import using_device
from sense_tagger.model.encoder import Encoder
from sense_tagger.model.mlp import MLPHead
from sense_tagger.model.tagger import Tagger
from sense_tagger.model.tied import TiedHead
from sense_tagger.words import DATA

pytestmark = pytest.mark.skipif(not torch.cuda.is_available(), reason="torch finds no CUDA device")

SEE = Tagger.load(DATA / "bundled" / "see")


@pytest.fixture(scope="module")
def lines():
    essays = sorted((DATA / "PHILO-sample").glob("*.txt"))
    texts = ["See!", *(path.read_text(encoding="utf-8") for path in essays)]
    return [line for text in texts for line in find_lines(Document("", text), SEE.word)]


@pytest.fixture(scope="module")
def encoder():
    return Encoder(SEE.settings, "cuda")


def test_vectors_are_close_to_those_of_full_precision(encoder, lines):
    full = Encoder(replace(encoder.settings, quantised=False), "cpu").encode(lines, cached=False)
    errors = np.linalg.norm(encoder.encode(lines, cached=False) - full, axis=1)
    assert (errors < 0.01 * np.linalg.norm(full, axis=1)).all()


def test_a_lines_batch_changes_its_vector_only_by_rounding(encoder, lines):
    together = encoder.encode(lines, cached=False)
    with ThreadPoolExecutor(4) as threads:
        alone = list(threads.map(lambda line: encoder.encode([line], cached=False)[0], lines))
    errors = np.linalg.norm(alone - together, axis=1)
    assert (errors < 0.01 * np.linalg.norm(together, axis=1)).all()


def test_the_component_and_the_command_line_agree(essays, tmp_path):
    essay = next(essays.iterdir())
    sense_tagger.tag(essay, tmp_path / "tagged.jsonl", device="cuda")
    rows = map(json.loads, (tmp_path / "tagged.jsonl").read_text(encoding="utf-8").splitlines())
    doc = sense_tagger.load(device="cuda")(essay.read_text(encoding="utf-8"))
    spans = doc.spans["senses"]
    assert len(spans) > 5
    for row, span in zip(rows, spans, strict=True):
        assert (row["start"], row["sense"]) == (span.start_char, span.label_)
        assert row["probability"] == pytest.approx(span._.sense_probability, abs=0.01)


@pytest.mark.parametrize("head", [MLPHead(), TiedHead(SEE.network)], ids=["MLP", "tied"])
def test_a_head_learns_what_it_learns_on_the_cpu(head):
    noise = np.random.default_rng(0).standard_normal((200, SEE.network.width), np.float32)
    vectors = SEE.network.mean + SEE.network.spread * noise
    allowed = np.eye(len(SEE.outputs), dtype=bool)[noise[:, : len(SEE.outputs)].argmax(axis=1)]
    found = []
    for device in ("cpu", "cuda"):
        with using_device(device):
            found.append(head.fit(vectors, allowed).predict_proba(vectors))
    assert abs(found[0] - SEE.network.predict_proba(vectors)).mean() > 0.01
    assert abs(found[0] - found[1]).mean() < 0.001


@pytest.mark.skipif(sys.platform == "win32", reason="Windows does not fork")
@pytest.mark.parametrize(
    "start", ["nlp('I see.')", "torch.zeros(1, device='cuda')", "torch.cuda.is_available()"]
)
def test_processes_forked_after_cuda_has_started_give_the_parents_answers(start, tmp_path):
    (tmp_path / "use.py").write_text(
        f"""
import multiprocessing, sense_tagger, torch
multiprocessing.set_start_method("fork")
nlp = sense_tagger.load()
{start}
texts = ["I saw her", "We are aware of the risks", "I see your point", "", "She saw a light"]
for processes in (2, 1):
    docs = nlp.pipe(texts, n_process=processes, batch_size=1)
    print([span.id_ for doc in docs for span in doc.spans["senses"]])
"""
    )
    done = subprocess.run(
        [sys.executable, "-W", "error::UserWarning", "use.py"],
        capture_output=True,
        text=True,
        timeout=240,
    )
    assert done.returncode == 0, done.stderr
    forked, parents = done.stdout.splitlines()
    assert forked == parents and forked.count("perceptual") == 4
