"""A model keeps its weights when their publisher changes them."""

import re
from pathlib import Path

import pytest

import sense_tagger
from sense_tagger.model.checkpoints import REVISIONS, checkpoint_folder


@pytest.mark.parametrize("name", ["FacebookAI/roberta-base", f"someone/model@{'a' * 40}"])
def test_a_pinned_model_does_not_follow_its_main_branch(name, tmp_path, monkeypatch):
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(tmp_path))
    model, pinned, newer = name.partition("@")[0], REVISIONS.get(name, "a" * 40), "b" * 40
    cached = tmp_path / f"models--{model.replace('/', '--')}"
    for commit in (pinned, newer):
        (folder := cached / "snapshots" / commit).mkdir(parents=True)
        for file in ("config.json", "tokenizer.json", "model.safetensors"):
            (folder / file).touch()
    (cached / "refs").mkdir()
    (cached / "refs" / "main").write_text(newer)
    assert checkpoint_folder(name) == cached / "snapshots" / pinned


def test_every_checkpoint_that_the_package_names_is_pinned():
    package = Path(sense_tagger.__file__).parent
    sources = [*package.rglob("*.py"), *package.rglob("model.json")]
    naming = r'(?:CHECKPOINT = |EncoderSettings\(|name: str = |"name": )"([\w-]+/[\w.-]+)"'
    named = {name for file in sources for name in re.findall(naming, file.read_text("utf-8"))}
    assert "FacebookAI/roberta-base" in named and named <= REVISIONS.keys()
