"""Public checkpoints: downloaded once, then read from disk with no network."""

from pathlib import Path

from sense_tagger.errors import SenseTaggerError
from sense_tagger.progress import log

_NEEDED = ("config.json", "tokenizer.json", "model.safetensors")
# Adapters and heads fit one set of weights, so each model that we name is held to one commit.
REVISIONS = {
    "FacebookAI/roberta-base": "e2da8e2f811d1448a5b465c236feacd80ffbac7b",
    "FacebookAI/xlm-roberta-base": "e73636d4f797dec63c3081bb6ed5c7b0bb3f2089",
    "cross-encoder/nli-deberta-v3-small": "fa2804872c3b4bd748f38c0185cc85775361e735",
    "google-bert/bert-base-uncased": "86b5e0934494bd15c9632b12f734a8a67f723594",
    "sentence-transformers/all-MiniLM-L6-v2": "1110a243fdf4706b3f48f1d95db1a4f5529b4d41",
    "sentence-transformers/paraphrase-mpnet-base-v2": "6cc9279c672dc57f94445ef259b28a1b736fec8f",
}


def _model_and_revision(name: str) -> tuple[str, str | None]:
    model, _, revision = name.partition("@")
    return model, revision or REVISIONS.get(model)


def checkpoint_folder(name: str) -> Path:
    """The folder of a Hugging Face model, given as NAME, NAME@COMMIT or a local path."""
    folder = Path(name) if Path(name).is_dir() else _cached(name) or _download(name)
    for file in _NEEDED:
        if not (folder / file).exists():
            raise SenseTaggerError(
                f"The model {name} has no {file}; choose one that has {', '.join(_NEEDED)}."
            )
    return folder


def _cached(name: str) -> Path | None:
    from huggingface_hub import try_to_load_from_cache

    model, revision = _model_and_revision(name)
    try:
        found = [try_to_load_from_cache(model, file, revision=revision) for file in _NEEDED]
    except ValueError:
        raise SenseTaggerError(
            f"'{name}' is neither a folder nor a Hugging Face model's name; check its spelling."
        ) from None
    return Path(str(found[0])).parent if all(isinstance(path, str) for path in found) else None


def _download(name: str) -> Path:
    from huggingface_hub import get_hf_file_metadata, hf_hub_url, snapshot_download

    model, revision = _model_and_revision(name)
    try:
        weights = hf_hub_url(model, "model.safetensors", revision=revision)
        size = get_hf_file_metadata(weights).size or 0
        log.info("Downloading the model %s (%d MB), once.", name, size // 10**6)
        files = [*_NEEDED, "tokenizer_config.json"]
        return Path(snapshot_download(model, revision=revision, allow_patterns=files))
    # The hub's client raises its HTTP library's errors as well as its own.
    except Exception as error:
        raise SenseTaggerError(
            f"The model {name} could not be downloaded from huggingface.co "
            f"({type(error).__name__}); check its name and your network, then run this again."
        ) from error
