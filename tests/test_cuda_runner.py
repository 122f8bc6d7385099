"""`n_process` after CUDA has started, with the CPU standing in for the GPU."""

import multiprocessing
import os

import pytest
import spacy
import torch
from spacy.language import Language

from sense_tagger.model.cuda_runner import CudaRunner
from sense_tagger.model.encoder import Encoder
from sense_tagger.model.settings import EncoderSettings
from sense_tagger.model.windows import Window

SETTINGS = EncoderSettings("sentence-transformers/all-MiniLM-L6-v2", layers=1)


@pytest.mark.skipif(not hasattr(os, "fork"), reason="Windows does not fork")
def test_a_forked_worker_leaves_its_parents_model_alone_and_gets_its_vectors(monkeypatch):
    parent, encoder = os.getpid(), Encoder(SETTINGS, "cuda")

    def start_cuda():
        if os.getpid() != parent:
            raise RuntimeError("Cannot re-initialize CUDA in forked subprocess.")

    @Language.component("keep_vector")
    def keep_vector(doc):
        (vector,) = encoder.compute([Window(doc.text, "see", " it")]).values()
        doc.user_data["vector"] = vector.tolist()
        return doc

    monkeypatch.setattr(torch.cuda, "init", start_cuda)
    monkeypatch.setattr(
        "sense_tagger.model.encoder.CudaRunner", lambda *source: CudaRunner(*source[:2], "cpu")
    )
    monkeypatch.setattr("spacy.language.mp", multiprocessing.get_context("fork"))
    nlp, texts = spacy.blank("en"), ["We", "Now they"]
    nlp.add_pipe("keep_vector")
    expected = [doc.user_data["vector"] for doc in nlp.pipe(texts)]
    # A forked worker inherits this, but a new interpreter does not.
    monkeypatch.setattr("sense_tagger.model.runners.TorchRunner.run", None)
    # One batch, so that only one worker pays for an interpreter.
    found = [doc.user_data["vector"] for doc in nlp.pipe(texts, n_process=2)]
    assert expected[0] != expected[1]
    assert found == [pytest.approx(vector, abs=0.01) for vector in expected]
