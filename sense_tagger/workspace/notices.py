"""What a user should be told of a dataset, from the store alone."""

from collections import Counter

from sense_tagger.workspace.dataset import Dataset
from sense_tagger.workspace.index import orphans
from sense_tagger.workspace.rounds import SHEET, State, count_states, read_projects, read_sendings

_WHAT_HAPPENED = {
    State.DELETED: "deleted in Doccano; labels already pulled are kept",
    State.EDITED: "edited in Doccano; no label is taken from an edited line, and earlier ones stay",
    State.BLANK: "confirmed in Doccano with none of our labels; they may be sent again",
    State.PENDING: "not sent, as a command was interrupted; `pre-annotate` or `teach` sends them",
}


def _senses_not_offered(dataset: Dataset) -> list[str]:
    word, told = dataset.word, []
    with_lines = {each.project for each in read_sendings(dataset) if each.state == State.OPEN}
    for project in read_projects(dataset):
        offered = {word.current_name.get(name) for name in project.offered}
        if project.id in with_lines and (new := word.in_order({*word.sense_names} - offered)):
            remedy = "type it in the sheet" if project.server == SHEET else "`teach` adds it"
            told += [f"The open round does not offer the sense '{x}'; {remedy}." for x in new]
    return list(dict.fromkeys(told))


def notices(dataset: Dataset) -> list[str]:
    """What people did in Doccano, or to the corpus, that the loop did not ask for."""
    corpus, word = dataset.corpus, dataset.word
    states = sum(count_states(dataset).values(), Counter())
    told = [project.notice for project in read_projects(dataset) if project.notice]
    told += [
        f"Lines {what}: {states[state]}." for state, what in _WHAT_HAPPENED.items() if states[state]
    ]
    told += _senses_not_offered(dataset) if states[State.OPEN] else []
    if lost := len(orphans(dataset.workspace, corpus).get(word.name, ())):
        told.append(f"Labelled lines that the corpus no longer has; their labels are kept: {lost}.")
    return [f"{corpus.name}, {word.name}: {notice}" for notice in told]
