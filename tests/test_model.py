"""Windows, the encoder's two runners, and saved models."""

import json
import random
import shutil
import sys
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.model_selection import cross_val_score

from sense_tagger import SenseTaggerError
from sense_tagger.corpus.concordance import find_lines
from sense_tagger.lines import Document, Line
from sense_tagger.model.checkpoints import checkpoint_folder
from sense_tagger.model.device import resolve_device
from sense_tagger.model.encoder import Encoder
from sense_tagger.model.mlp import MLPHead
from sense_tagger.model.tagger import Tagger, decide, group_probabilities
from sense_tagger.model.windows import sentence_window
from sense_tagger.words import DATA, built_in_words

SEE = built_in_words()["see"]


def window(text):
    return sentence_window(next(find_lines(Document("", text), SEE)), 14, 18)


@pytest.fixture(scope="module")
def tagger():
    return Tagger.load(DATA / "bundled" / "see")


@pytest.fixture(scope="module")
def lines():
    essays = sorted((DATA / "PHILO-sample").glob("*.txt"))
    documents = (Document(path.name, path.read_text(encoding="utf-8")) for path in essays)
    return [line for document in documents for line in find_lines(document, SEE)][:250]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("It rained. We saw it. Then it stopped.", ("We", "saw", " it.")),
        ("So did I. See p. 3 and Fig. A there.", ("", "See", " p. 3 and Fig. A there.")),
        ("Mr. Smith _saw_ it", ("Mr. Smith", "saw", " it")),
        ("I do n't see it , do you ?", ("I don't", "see", " it, do you?")),
        ("I SEE YOUR POINT", ("I", "see", " your point")),
        ("A title\n\nsee here\n\nmore", ("", "see", " here")),
    ],
)
def test_a_window_is_the_targets_own_sentence_in_plain_spelling(text, expected):
    assert window(text) == expected


@given(st.text(max_size=300), st.text(max_size=300))
def test_a_window_rests_on_nothing_beyond_its_paragraph(before, after):
    document = Document("", f"{before}\n\nNow we see it\n\n{after}")
    (line,) = (x for x in find_lines(document, SEE) if x.start == len(before) + 9)
    assert sentence_window(line, 14, 18) == ("Now we", "see", " it")


def test_a_lines_vector_is_the_same_alone_in_any_batch_and_from_the_cache(tagger, lines):
    together = tagger.encode(lines, cached=False)
    order = random.Random(0).sample(range(len(lines)), 80)
    assert (tagger.encode([lines[n] for n in order], cached=False) == together[order]).all()
    assert all((tagger.encode([lines[n]], cached=False) == together[n]).all() for n in order[:20])
    assert (tagger.encode(lines) == together).all()


def test_eight_bits_cost_under_half_a_point_of_expected_accuracy(tagger, lines):
    precise = replace(tagger, settings=replace(tagger.settings, quantised=False))
    fast, full = (group_probabilities(SEE, each.probabilities(lines)) for each in (tagger, precise))
    chance_of_fast_answer = full[np.arange(len(lines)), fast.argmax(axis=1)]
    assert np.mean(full.max(axis=1) - chance_of_fast_answer) < 0.005
    assert np.mean(abs(fast.max(axis=1) - full.max(axis=1))) < 0.01


def test_cached_vectors_need_no_model(tagger, lines, monkeypatch):
    expected = tagger.encode(lines)
    monkeypatch.setattr(Encoder, "compute", None)
    assert (tagger.encode(lines) == expected).all()


def test_the_group_is_decided_before_the_sense():
    chances = {"eyes": 0.4, "understand": 0.35, "regard": 0.25}
    (answer,) = decide(SEE, np.array([[chances.get(name, 0) for name in SEE.sense_names]]))
    assert (answer.group, answer.sense, answer.probability) == ("non-perceptual", "understand", 0.6)


def test_a_head_is_a_scikit_learn_estimator():
    points = np.random.default_rng(0).normal(size=(120, 8))
    classes = np.where(points[:, 0] > 0, "up", "down")
    assert cross_val_score(MLPHead(), points, classes, cv=3).mean() > 0.8


def test_a_model_from_a_newer_release_is_refused_untouched(tmp_path):
    file = shutil.copytree(DATA / "bundled", tmp_path / "model") / "see" / "model.json"
    file.write_text(
        newer := json.dumps(json.loads(file.read_text(encoding="utf-8")) | {"format": 99})
    )
    with pytest.raises(SenseTaggerError, match="upgrade"):
        Tagger.load(file.parent)
    assert file.read_text() == newer


def test_no_network_on_first_use_is_one_sentence(monkeypatch):
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", True)
    with pytest.raises(SenseTaggerError, match="could not be downloaded.*your network"):
        checkpoint_folder("sense-tagger/not-in-the-cache")


def test_lines_that_share_a_window_are_computed_once_and_each_is_cached(tagger, monkeypatch):
    monkeypatch.setenv("SENSE_TAGGER_CACHE", "cache")
    lines = [Line("", "see", "", 0, 0, f"Day {n}. We ", "see", " it.") for n in range(3)]
    asked = []

    def compute(encoder, windows, advance):
        asked.extend(windows)
        return dict.fromkeys(windows, np.ones(2, np.float16))

    monkeypatch.setattr(Encoder, "compute", compute)
    for _ in range(2):
        assert tagger.encode(lines).shape == (3, 2)
    assert asked == [("We", "see", " it.")]


@pytest.mark.parametrize("cuda", [None, "13.0"], ids=["as for Windows and macOS", "no driver"])
def test_a_laptop_is_told_to_have_no_gpu_without_importing_torch(cuda, tmp_path, monkeypatch):
    for name in ("torch/version.py", "torch-2.13.0.dist-info/METADATA"):
        (tmp_path / name).parent.mkdir()
        (tmp_path / name).write_text(f"cuda = {cuda!r}")
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setitem(sys.modules, "torch", None)
    if cuda:
        monkeypatch.setattr("sense_tagger.model.device._DRIVER", "no-such-driver")
    assert resolve_device.__wrapped__("auto") == "cpu"


def test_a_missing_device_is_named():
    with pytest.raises(SenseTaggerError, match="no 'tpu' device"):
        resolve_device("tpu")
