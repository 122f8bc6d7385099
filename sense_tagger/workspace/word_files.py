"""Save a word among the workspace's own."""

from pathlib import Path

import tomli_w

from sense_tagger.files import written_whole
from sense_tagger.words import Word
from sense_tagger.workspace.store import Workspace


def save_word(workspace: Workspace, word: Word) -> Path:
    path = workspace.words_folder / f"{word.name}.toml"
    with written_whole(path) as draft:
        draft.write_text(tomli_w.dumps(word.to_dict(), multiline_strings=True), encoding="utf-8")
    return path
