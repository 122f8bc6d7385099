"""What a user should be told of a dataset, from the store alone."""

from collections import Counter

from sense_tagger.workspace.dataset import Dataset
from sense_tagger.workspace.index import orphans
from sense_tagger.workspace.rounds import State, count_states, read_projects

_WHAT_HAPPENED = {
    State.DELETED: "deleted in Doccano; labels already pulled are kept",
    State.EDITED: "edited in Doccano; no label is taken from an edited line, and earlier ones stay",
    State.BLANK: "confirmed in Doccano with none of our labels; they may be sent again",
    State.PENDING: "not sent, as a command was interrupted; `pre-annotate` or `teach` sends them",
}


def notices(dataset: Dataset) -> list[str]:
    """What people did in Doccano, or to the corpus, that the loop did not ask for."""
    corpus, word = dataset.corpus, dataset.word
    states = sum(count_states(dataset).values(), Counter())
    told = [project.notice for project in read_projects(dataset) if project.notice]
    told += [
        f"Lines {what}: {states[state]}." for state, what in _WHAT_HAPPENED.items() if states[state]
    ]
    if lost := len(orphans(dataset.workspace, corpus).get(word.name, ())):
        told.append(f"Labelled lines that the corpus no longer has; their labels are kept: {lost}.")
    return [f"{corpus.name}, {word.name}: {notice}" for notice in told]
