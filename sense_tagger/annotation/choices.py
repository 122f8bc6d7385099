"""Keep a project's choices in step with its word, which may change while a round is open."""

from collections.abc import Sequence
from dataclasses import replace

from sense_tagger.words import Word
from sense_tagger.workspace.rounds import Project, Sending


def choices_of(word: Word, fine: bool) -> dict[str, list[str]]:
    return {each.name: sorted(each.senses) for each in word.as_offered.choices(fine)}


def _offers_every_sense(word: Word, project: Project, by_default: bool) -> bool:
    """`by_default` decides where its groups and its senses came to the same choices."""
    if any(len(senses) > 1 for senses in project.choices.values()):
        return False
    offered = {word.current_name.get(name) for name in project.offered}
    then = replace(word, senses=tuple(each for each in word.senses if each.name in offered))
    return by_default or any(len(choice.senses) > 1 for choice in then.choices())


def _renamings(word: Word, project: Project, wanted: dict[str, list[str]]) -> dict[str, str]:
    """A choice that goes, and a new one for the same senses, are one choice with a new name."""
    new = {frozenset(wanted[name]): name for name in wanted.keys() - project.meanings.keys()}
    renamed = {}
    for name, senses in project.choices.items():
        today = frozenset(word.current_name.get(sense, sense) for sense in senses)
        if name not in wanted and today in new:
            renamed[name] = new.pop(today)
    return renamed


def follow_word(word: Word, project: Project, sendings: Sequence[Sending], fine: bool) -> bool:
    """Pull first, so that earlier answers keep the senses that they had. Nothing is saved here.

    Returns whether the choices have changed.
    """
    wanted = choices_of(word, _offers_every_sense(word, project, fine))
    if wanted == project.choices:
        return False
    renamed = _renamings(word, project, wanted)
    kept = (name for name in project.meanings if name not in wanted and name not in renamed)
    project.retired = {name: project.meanings[name] for name in kept}
    project.choices = wanted
    project.texts = {renamed.get(name, name): text for name, text in project.texts.items()}
    project.categories = {n: renamed.get(name, name) for n, name in project.categories.items()}
    for sending in sendings:
        sending.pre_label = renamed.get(sending.pre_label or "", sending.pre_label)
        sending.answer = renamed.get(sending.answer or "", sending.answer)
    return True
