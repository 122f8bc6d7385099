"""Say of each newly labelled line whether it trains or measures."""

from collections import defaultdict
from collections.abc import Sequence

from sense_tagger.annotation.importing.decisions import is_exported
from sense_tagger.annotation.importing.entries import Entry
from sense_tagger.lines import HUMAN
from sense_tagger.progress import log
from sense_tagger.workspace.blind_order import BLIND, RANDOM, TRAINING, set_role
from sense_tagger.workspace.corpora import Corpus, mark_random
from sense_tagger.workspace.store import Workspace


def is_labelled_table(workspace: Workspace, corpus: Corpus) -> bool:
    """Whether the corpus is nothing but imported lines, each of which has a label."""
    return corpus.path is None and not workspace.value(
        "SELECT 1 FROM lines WHERE corpus = ? AND NOT EXISTS (SELECT 1 FROM labels WHERE "
        "corpus = lines.corpus AND word = lines.word AND line_id = lines.id)",
        corpus.name,
    )


def give_roles(
    workspace: Workspace, entries: Sequence[Entry], added: Sequence[Entry], random: bool
) -> None:
    # Where every line is labelled, none is needed to measure, so all of them may train.
    corpora = {entry.corpus for entry in entries} if random else set()
    whole = {corpus for corpus in corpora if is_labelled_table(workspace, corpus)}
    for corpus in whole:
        mark_random(workspace, corpus)
    by_role = defaultdict(list)
    for entry in added:
        if is_exported(entry.row) and "role" in entry.row.fields and not random:
            role = entry.row["role"].lower()
        elif random:
            role = TRAINING if entry.corpus in whole else RANDOM
        else:
            role = TRAINING if entry.label.origin == HUMAN else ""
        if role in (TRAINING, BLIND, RANDOM):
            by_role[entry.corpus, entry.word.name, role].append(entry)
    for (corpus, _, role), alike in by_role.items():
        set_role(workspace, corpus, alike[0].word, (e.label.line.id for e in alike), role)


def unmark_random(workspace: Workspace, corpus: Corpus) -> None:
    """For a corpus that gains lines which the user does not call random."""
    if corpus.random:
        mark_random(workspace, corpus, False)
        log.info("%s has other lines now, so it no longer counts as a random sample.", corpus.name)
