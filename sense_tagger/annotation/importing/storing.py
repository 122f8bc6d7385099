"""Store an import's labels, close the sendings that they answer, and record what measures."""

from collections import Counter, defaultdict
from collections.abc import Sequence

from sense_tagger.annotation.exported_draws import draw_from_format_1, unpack_draws
from sense_tagger.annotation.importing.decisions import is_exported, is_tagged, is_yes
from sense_tagger.annotation.importing.declared import declare_random
from sense_tagger.annotation.importing.entries import Entry, Placed
from sense_tagger.corpus.results import DRAWS, OFFERED
from sense_tagger.corpus.rows import TableRow
from sense_tagger.lines import HUMAN
from sense_tagger.progress import log
from sense_tagger.workspace.corpora import known_corpora, mark_licensed, mark_random
from sense_tagger.workspace.dataset import Dataset
from sense_tagger.workspace.draws import Role
from sense_tagger.workspace.index import corpus_size, free_documents
from sense_tagger.workspace.labels import add_labels, is_labelled_table, read_labelling
from sense_tagger.workspace.rounds import SHEET, WAITING, State, save_sendings
from sense_tagger.workspace.sample import Sample
from sense_tagger.workspace.store import Workspace


def _close_sendings(workspace: Workspace, entries: Sequence[Entry]) -> None:
    answered = []
    for entry in entries:
        if entry.sent and entry.sent.sending.state in WAITING:
            sending, project = entry.sent
            choices = project.choices.items() if project.server == SHEET else ()
            chosen = (name for name, senses in choices if set(senses) == entry.label.senses)
            sending.state, sending.answer = State.ANSWERED, next(chosen, None)
            answered.append(sending)
    save_sendings(workspace, answered)


def _restore_draws(entries: Sequence[Entry], table: Sequence[TableRow]) -> None:
    """Each exported dataset's draws go where most of its labels went."""
    exported, cells = defaultdict(list), defaultdict(list)
    for entry in filter(lambda entry: is_exported(entry.row), entries):
        exported[entry.row["corpus"], entry.row["word"]].append(entry)
    for row in table:
        cells[row["corpus"], row["word"]].append(row.document.cells.get(DRAWS, ""))
    for source, own in exported.items():
        home = Counter(entry.dataset.key for entry in own).most_common(1)[0][0]
        dataset = next(entry.dataset for entry in own if entry.dataset.key == home)
        roles = {entry.label.line.id: entry.row["role"].lower() for entry in own}
        if OFFERED not in own[0].row.document.cells:
            draw_from_format_1(dataset, roles)
        elif not unpack_draws(dataset, cells[source]):
            blind = {line for line, role in roles.items() if role in (Role.BLIND, Role.RANDOM)}
            if lost := blind - Sample(dataset).roles.keys():
                log.warning(
                    "The column '%s' is not as it was exported, so %d blind labels of %s cannot "
                    "measure. Import the whole file to mend that.",
                    DRAWS,
                    len(lost),
                    dataset,
                )


def _mark_tables(
    workspace: Workspace,
    placed: Sequence[Placed],
    new_lines: Counter[str],
    random: bool,
    by_people: bool,
) -> set[str]:
    """Gives the corpora that are random samples labelled in full. All their lines may train."""
    by_corpus, whole = defaultdict(list), set()
    for each in placed:
        by_corpus[each.dataset.corpus.name].append(each)
    for name, own in by_corpus.items():
        corpus = known_corpora(workspace)[name]
        covered = len({(each.dataset.word.name, each.line) for each in own})
        is_all = covered == sum(corpus_size(workspace, corpus).lines.values())
        # The export of one random sample is that sample again.
        sources = {(each.row["corpus"], is_yes(each.row["random_corpus"])) for each in own}
        exported = new_lines[name] and is_all and len(sources) == 1 and sources.pop()[1]
        if exported or (
            random and (is_all or corpus.random) and is_labelled_table(workspace, corpus, by_people)
        ):
            mark_random(workspace, corpus)
            whole.add(corpus.name)
        elif new_lines[name] and corpus.random and not random:
            mark_random(workspace, corpus, False)
            log.info("%s has other lines now, so it no longer counts as a random sample.", name)
    return whole


def mark_licences(
    workspace: Workspace, placed: Sequence[Placed], outside: set[str], named: bool, free: bool
) -> None:
    """The mark goes with a line. `named` says that the file's name is a licensed corpus's."""
    by_corpus = defaultdict(list)
    for each in placed:
        by_corpus[each.dataset.corpus].append(each)
    for corpus, own in by_corpus.items():
        # A row that only quotes a line of the corpus's files says nothing of those files.
        brought = [e.row for e in own if corpus.path is None or e.line in outside]
        marked = any(is_yes(each.row["licensed"]) for each in own)
        if marked or any(named or row.document.licensed for row in brought):
            mark_licensed(workspace, corpus)
        elif free and corpus.path is None:
            lines = len({(each.dataset.word.name, each.line) for each in own})
            if lines == sum(corpus_size(workspace, corpus).lines.values()):
                free_documents(workspace, corpus)


def store_import(
    workspace: Workspace,
    table: Sequence[TableRow],
    placed: Sequence[Placed],
    entries: Sequence[Entry],
    added: Sequence[Entry],
    new_lines: Counter[str],
    random: bool,
) -> list[Dataset]:
    """Gives the datasets that got a draw.

    `placed` has every row that has a line, and `entries` those with a label, new or not.
    """
    datasets = {each.dataset.key: each.dataset for each in placed}
    before = {key: set(read_labelling(each).people) for key, each in datasets.items() if random}
    for entry in added:
        add_labels(workspace, entry.dataset.corpus.name, [entry.label])
    _close_sendings(workspace, entries)
    _restore_draws(entries, table)
    by_people = [entry for entry in entries if entry.label.origin == HUMAN]
    whole = _mark_tables(workspace, placed, new_lines, random, bool(by_people))
    # A row that only repeats the label that `tag` wrote in it says nothing of how far she got.
    new = set(map(id, added))
    answered = {e.line_key for e in by_people if id(e) in new or not is_tagged(e.row)}
    declared = []
    for key in dict.fromkeys(entry.dataset.key for entry in by_people if random):
        if key[0] not in whole:
            own = (each.line for each in placed if each.dataset.key == key)
            if declare_random(datasets[key], {x: (*key, x) in answered for x in own}, before[key]):
                declared.append(datasets[key])
    if random and entries and not by_people:
        log.info("Model-labelled lines measure nothing; people must label the blind lines.")
    return declared
