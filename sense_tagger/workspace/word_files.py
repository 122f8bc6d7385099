"""The files of the workspace's own words."""

from collections.abc import Collection
from pathlib import Path

import tomli_w

from sense_tagger.errors import SenseTaggerError
from sense_tagger.files import written_whole
from sense_tagger.words import Word, read_word
from sense_tagger.workspace.store import Workspace


def word_file(workspace: Workspace, name: str) -> Path | None:
    """The file that the word is read from, which a user may have called anything."""
    files = sorted(workspace.words_folder.glob("*.toml"), reverse=True)
    return next((file for file in files if read_word(file).name == name), None)


def save_word(workspace: Workspace, word: Word) -> Path:
    path, usual = word_file(workspace, word.name), workspace.words_folder / f"{word.name}.toml"
    if not path and usual.exists():
        raise SenseTaggerError(
            f"{usual} holds another word than '{word.name}'; rename that file, then run this again."
        )
    path = path or usual
    with written_whole(path) as draft:
        draft.write_text(tomli_w.dumps(word.to_dict(), multiline_strings=True), encoding="utf-8")
    return path


def save_with_senses(workspace: Workspace, word: Word, answered: Collection[str]) -> Word:
    """Before labels are stored, the word needs their senses."""
    if (whole := word.with_answers(answered)) != word:
        save_word(workspace, whole)
    return whole
