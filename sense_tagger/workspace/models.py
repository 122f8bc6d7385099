"""The workspace's saved models, and which one is in use for each word."""

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import count
from pathlib import Path
from typing import TYPE_CHECKING

from sense_tagger.errors import SenseTaggerError
from sense_tagger.files import written_whole
from sense_tagger.lines import wording_of
from sense_tagger.words import DATA, Word, read_word
from sense_tagger.workspace.store import Workspace

if TYPE_CHECKING:
    from sense_tagger.model.tagger import Tagger

BUNDLED = "bundled"

ModelName = str | Path | None


def model_folder(workspace: Workspace, name: str | Path) -> Path:
    saved = workspace.folder / "models"
    for folder in (DATA / BUNDLED,) if name == BUNDLED else (saved / name, Path(name)):
        if any(folder.glob("*/model.json")):
            return folder
    names = ", ".join([BUNDLED, *sorted(path.name for path in saved.glob("[!.]*"))])
    raise SenseTaggerError(f"There is no model '{name}'; give a model's folder, or one of {names}.")


def model_words(workspace: Workspace, name: str | Path) -> list[str]:
    return sorted(file.parent.name for file in model_folder(workspace, name).glob("*/model.json"))


def model_in_use(workspace: Workspace, word: Word, for_sample: bool = False) -> str | None:
    sql = "SELECT name FROM models_in_use WHERE word = ? AND for_sample = ?"
    saved = workspace.value(sql, word.name, for_sample)
    return saved or (BUNDLED if has_bundled_head(word) else None)


def has_bundled_head(word: Word) -> bool:
    """Not if the user's own file of that name has another encoder, or senses of its own."""
    built_in = DATA / "words" / f"{word.name}.toml"
    if word.encoder or not (DATA / BUNDLED / word.name).is_dir():
        return False
    return set(read_word(built_in).sense_names) <= {*word.current_name, *word.removed_names}


def load_tagger(workspace: Workspace, word: Word, model: str | Path) -> "Tagger":
    """One word of a model, answering in the senses that the word has today."""
    # Imported here because `status` names models without loading NumPy.
    from sense_tagger.model.tagger import Tagger

    folder = model_folder(workspace, model) / word.name
    if not folder.is_dir():
        raise SenseTaggerError(
            f"The model {model} has no head for '{word.name}'; pick its own words with --word."
        )
    return replace(Tagger.load(folder), word=word)


def taggers_in_use(
    workspace: Workspace, words: Sequence[str] | None, model: ModelName
) -> dict[str, "Tagger"]:
    """A named model's words as it saved them; else each word's own, the sample's last."""
    from sense_tagger.model.tagger import load_model

    if model:
        taggers = load_model(model_folder(workspace, model))
    else:
        sql = "SELECT name FROM models_in_use WHERE word = ? ORDER BY for_sample"
        taggers = {
            word.name: load_tagger(workspace, word, name)
            for word in workspace.words(words)
            if (name := workspace.value(sql, word.name) or model_in_use(workspace, word))
        }
    if missing := set(words or ()) - taggers.keys():
        raise SenseTaggerError(
            f"There is no model for '{missing.pop()}'; make one with `teach` or `train`."
        )
    return {name: tagger for name, tagger in taggers.items() if not words or name in words}


def bundled_tagger(workspace: Workspace, word: Word) -> "Tagger | None":
    return load_tagger(workspace, word, BUNDLED) if has_bundled_head(word) else None


def taught_wordings(tagger: "Tagger") -> frozenset[str]:
    """The passages that a model has learned from the user's labels, and not as it was bundled."""
    from sense_tagger.model.tagger import Tagger

    bundled, lines = DATA / BUNDLED / tagger.word.name, tagger.trained_on
    if (tagger.name == BUNDLED or tagger.about.get("head") == "tied") and bundled.is_dir():
        lines = (lines - Tagger.load(bundled).trained_on).union(tagger.about.get("relearned", ()))
    return frozenset(map(wording_of, lines))


def save_model(workspace: Workspace, taggers: Sequence["Tagger"], name: str | None = None) -> str:
    """Save under a new name, by default the words' own with a number. No model is overwritten."""
    saved = workspace.folder / "models"
    if name is None:
        stem = "-".join(tagger.word.name for tagger in taggers)[:60]
        name = next(f"{stem}-{n}" for n in count(1) if not (saved / f"{stem}-{n}").exists())
    check_new_name(workspace, name)
    with written_whole(saved / name) as draft:
        for tagger in taggers:
            tagger.save(draft)
    return name


def check_new_name(workspace: Workspace, name: str) -> None:
    taken = name == BUNDLED or (workspace.folder / "models" / name).exists()
    if taken or not re.fullmatch(r"\w[\w '.-]*", name):
        raise SenseTaggerError(
            f"'{name}' cannot name a new model; choose an unused name of letters and digits."
        )


def record_in_use(workspace: Workspace, word: Word, name: str, for_sample: bool) -> None:
    """Only loop/models.py calls this, as it has the rules."""
    workspace.execute("REPLACE INTO models_in_use VALUES (?, ?, ?)", word.name, for_sample, name)
