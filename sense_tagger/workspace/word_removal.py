"""Take a word or a sense out of the workspace. Neither goes while a label needs it."""

from dataclasses import replace
from pathlib import Path

from sense_tagger.errors import SenseTaggerError
from sense_tagger.hints import command_line
from sense_tagger.words import OTHER_WORD, Sense, Word
from sense_tagger.workspace.dataset import datasets_of
from sense_tagger.workspace.labels import read_labels
from sense_tagger.workspace.rounds import WAITING, read_sendings
from sense_tagger.workspace.store import Workspace
from sense_tagger.workspace.word_files import word_file


def without_sense(workspace: Workspace, word: Word, sense: Sense) -> Word:
    labels = (label for each in datasets_of(workspace, word) for label in read_labels(each))
    if used := sum(sense.name in label.senses for label in labels):
        merge = command_line("word", "add", word.name, "--merge", f"{sense.name},OTHER=OTHER")
        raise SenseTaggerError(
            f"The sense '{sense.name}' stays, since labels use it ({used:,}). To give its lines to "
            f"another sense, run: {merge}"
        )
    kept = tuple(each for each in word.senses if each != sense)
    if all(each.group == OTHER_WORD for each in kept):
        raise SenseTaggerError(
            f"The sense '{sense.name}' stays, since it is the last. Add the new senses first, or "
            f"remove the whole word with: {command_line('word', 'remove', word.name)}"
        )
    return replace(word, senses=kept, removed=(*word.removed, sense))


def _check_unused(workspace: Workspace, word: Word) -> None:
    if labels := workspace.value("SELECT count(*) FROM labels WHERE word = ?", word.name):
        raise SenseTaggerError(
            f"'{word.name}' stays, since it has labels ({labels:,}). To leave it out of a command, "
            "name the other words with --word."
        )
    for dataset in datasets_of(workspace, word):
        if any(sending.state in WAITING for sending in read_sendings(dataset)):
            withdraw = command_line("withdraw", dataset.corpus.name, "--word", word.name)
            raise SenseTaggerError(
                f"A round of {dataset} is open, and someone may be answering it. Take it back "
                f"first with: {withdraw}"
            )


def remove_word(workspace: Workspace, word: Word) -> Path:
    """Forget its rounds and draws, so that its name is free again. Gives where its file went."""
    if not (file := word_file(workspace, word.name)):
        raise SenseTaggerError(f"'{word.name}' is built in, so there is no file of it to remove.")
    _check_unused(workspace, word)
    with workspace.transaction():
        rounds = "SELECT id FROM rounds WHERE word = ?"
        workspace.execute(f"DELETE FROM sendings WHERE round IN ({rounds})", word.name)
        for table in ("rounds", "projects", "plans", "lessons", "draws", "draw_lines"):
            workspace.execute(f"DELETE FROM {table} WHERE word = ?", word.name)
        workspace.execute("DELETE FROM models_in_use WHERE word = ?", word.name)
    (folder := file.parent / "removed").mkdir(exist_ok=True)
    return file.replace(folder / file.name)
