"""Make a word that a command names for the first time, and give it senses from WordNet."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace

from sense_tagger.arguments import as_list
from sense_tagger.errors import SenseTaggerError
from sense_tagger.hints import command_line
from sense_tagger.learning.steady_sample import steady_sample
from sense_tagger.progress import log
from sense_tagger.words import OTHER_WORD, Proposal, Word
from sense_tagger.workspace.dataset import Dataset, datasets_of
from sense_tagger.workspace.opening import WordNames
from sense_tagger.workspace.store import Workspace
from sense_tagger.workspace.word_edits import new_word
from sense_tagger.workspace.word_files import save_word

_LINES_TO_JUDGE_BY = 2000


@contextmanager
def making_words(workspace: Workspace, names: WordNames) -> Iterator[list[str]]:
    """Yields the names. A word that is new is kept only if all goes well and a corpus has it."""
    names = [" ".join(name.split()) for name in as_list(names)]
    known, files = {word.name.lower() for word in workspace.words()}, {}
    try:
        for name in {x.lower(): x for x in names if x.lower() not in known}.values():
            files[name] = save_word(workspace, made := new_word(name))
            log.info("Looking for the new word '%s' as: %s.", name, ", ".join(made.forms))
        yield names
        for name in list(files):
            if any(each.size for each in datasets_of(workspace, workspace.words(name)[0])):
                del files[name]
    finally:
        for file in files.values():
            file.unlink()


def lacks_senses(word: Word) -> bool:
    return not word.groups.keys() - {OTHER_WORD}


def with_proposed_senses(word: Word, dataset: Dataset | None) -> tuple[Word, list[Proposal]]:
    """Nothing is saved here."""
    # Imported here so that pointing to an open round loads no machine learning.
    from sense_tagger.meanings.dictionary import Dictionary
    from sense_tagger.meanings.proposals import propose
    from sense_tagger.model.grammar import not_ruled_out

    lines = steady_sample(dataset.lines(), _LINES_TO_JUDGE_BY) if dataset else []
    lines = not_ruled_out(word, lines)
    dictionary = Dictionary.of(word, lines)
    if not dictionary or len(dictionary.entries) < 2:
        has = "only one sense" if dictionary else "no sense"
        why = f"WordNet has {has} of '{word.name}'{' as ' * bool(word.pos)}{' or '.join(word.pos)}"
        add = command_line("word", "add", word.name, "--meaning", "NAME=MEANING")
        raise SenseTaggerError(
            f"{'WordNet serves the default encoder only' if word.encoder else why}. Give two or "
            f"more senses of your own, each with: {add}"
        )
    proposals = propose(dictionary, lines, may_quote=bool(dataset and not dataset.licensed))
    senses = (*(each.sense for each in proposals), *word.senses)
    return replace(word, senses=senses).with_room_for_pos(), proposals


def give_senses(dataset: Dataset) -> list[Proposal]:
    dataset.word, proposals = with_proposed_senses(dataset.word, dataset)
    save_word(dataset.workspace, dataset.word)
    return proposals
