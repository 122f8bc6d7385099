"""Public checkpoints: downloaded once, then read from disk with no network."""

from pathlib import Path

from sense_tagger.errors import SenseTaggerError
from sense_tagger.progress import log

_NEEDED = ("config.json", "tokenizer.json", "model.safetensors")


def checkpoint_folder(name: str) -> Path:
    """The folder of a Hugging Face model, given by its name there or by a local path."""
    folder = Path(name) if Path(name).is_dir() else _cached(name) or _download(name)
    for file in _NEEDED:
        if not (folder / file).exists():
            raise SenseTaggerError(
                f"The model {name} has no {file}; choose one that has {', '.join(_NEEDED)}."
            )
    return folder


def _cached(name: str) -> Path | None:
    from huggingface_hub import try_to_load_from_cache

    try:
        found = [try_to_load_from_cache(name, file) for file in _NEEDED]
    except ValueError:
        raise SenseTaggerError(
            f"'{name}' is neither a folder nor a Hugging Face model's name; check its spelling."
        ) from None
    return Path(str(found[0])).parent if all(isinstance(path, str) for path in found) else None


def _download(name: str) -> Path:
    from huggingface_hub import get_hf_file_metadata, hf_hub_url, snapshot_download

    try:
        size = get_hf_file_metadata(hf_hub_url(name, "model.safetensors")).size or 0
        log.info("Downloading the model %s (%d MB), once.", name, size // 10**6)
        return Path(snapshot_download(name, allow_patterns=[*_NEEDED, "tokenizer_config.json"]))
    # The hub's client raises its HTTP library's errors as well as its own.
    except Exception as error:
        raise SenseTaggerError(
            f"The model {name} could not be downloaded from huggingface.co "
            f"({type(error).__name__}); check its name and your network, then run this again."
        ) from error
