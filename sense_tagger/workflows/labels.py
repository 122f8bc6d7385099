"""Bring labels in from a table, and write them all out."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing
from dataclasses import dataclass, field
from functools import partial
from itertools import zip_longest
from pathlib import Path

from sense_tagger.annotation.exported_draws import pack_draws
from sense_tagger.annotation.importing.decisions import LABEL_FIELDS, is_prediction
from sense_tagger.annotation.importing.entries import (
    Entry,
    EntryReader,
)
from sense_tagger.annotation.importing.origins import check_are_peoples, with_named_answers
from sense_tagger.annotation.importing.placing import Placer
from sense_tagger.annotation.importing.row_words import (
    gaining_senses,
    is_of_another_word,
    new_words,
)
from sense_tagger.annotation.importing.sifting import Sieve, contradictions
from sense_tagger.annotation.importing.spellings import Annotators, with_names_like_missing_values
from sense_tagger.annotation.importing.storing import mark_licences, store_import
from sense_tagger.arguments import as_list
from sense_tagger.corpus.columns import find_layout, header_names
from sense_tagger.corpus.labelling_tools import is_tool_table
from sense_tagger.corpus.licences import names_licensed_file
from sense_tagger.corpus.results import DRAWS, EXPORT_COLUMNS, FROM_CORPUS, OwnColumns, label_cells
from sense_tagger.corpus.rows import RowProblem, TableRow, read_rows
from sense_tagger.errors import SenseTaggerError
from sense_tagger.lines import HUMAN, MODEL_LABELLED, UNSURE, Label
from sense_tagger.progress import log
from sense_tagger.tables.table import check_suffix, read_table, write_table
from sense_tagger.workspace.corpora import (
    known_corpora,
    resolve_corpus,
)
from sense_tagger.workspace.dataset import Dataset
from sense_tagger.workspace.draws import Role
from sense_tagger.workspace.index import corpus_size, follow_renamed_files, read_cells
from sense_tagger.workspace.labels import annotator_names, labelled_words, read_labels
from sense_tagger.workspace.opening import CorpusName, CorpusNames, WordNames, check_outside
from sense_tagger.workspace.rounds import read_notes
from sense_tagger.workspace.sample import Sample
from sense_tagger.workspace.store import Workspace, WorkspacePath, open_workspace
from sense_tagger.workspace.word_files import save_word, word_file


@dataclass(frozen=True, order=True)
class UnusedRow:
    row: int
    cause: str


@dataclass
class Imported:
    rows: int
    added: int = 0
    # The labels added, by corpus and word.
    by_corpus: dict[str, Counter[str]] = field(default_factory=dict)
    model_labelled: int = 0
    new_lines: int = 0
    already_stored: int = 0
    # Answers that replace another from an earlier file, where neither file names its annotator.
    replaced: int = 0
    predictions: int = 0
    unlabelled: int = 0
    of_other_words: int = 0
    # Labels that were kept although their corpus does not have their line.
    outside_corpus: int = 0
    # Senses that the word lacks, and the number of rows whose group stood in for each.
    unknown_senses: Counter[str] = field(default_factory=Counter)
    new_words: dict[str, Path] = field(default_factory=dict)
    unused: list[UnusedRow] = field(default_factory=list)


@dataclass(frozen=True)
class Exported:
    output: str
    labels: int
    by_origin: dict[str, int]


def import_labels(
    corpus: CorpusName,
    file: str | Path,
    word: str | None = None,
    *,
    annotator: str | None = None,
    origin: str | None = None,
    random: bool = False,
    free: bool = False,
    columns: str | None = None,
    encoding: str | None = None,
    workspace: WorkspacePath = None,
) -> Imported:
    """Store a table's labels, all or none. Rows with no line here make a new `corpus`.

    `origin` is human by default. `free` says that a concordance's lines may be passed on.
    """
    if origin not in (None, HUMAN, MODEL_LABELLED):
        raise SenseTaggerError(f"'{origin}' is no origin; give {HUMAN} or {MODEL_LABELLED}.")
    if not str(corpus).strip():
        raise SenseTaggerError("The corpus has no name; give one before the file.")
    whole_table = _read_label_table(file, columns, encoding, free, origin, annotator)
    origin = origin or HUMAN
    table = [row for row in whole_table if row.line_id or not row.document.cells.get(DRAWS)]
    result = Imported(len(table), predictions=sum(map(is_prediction, table)))
    with open_workspace(workspace) as store, ExitStack() as undo, store.transaction():
        known, people = store.words(), Annotators(annotator_names(store))
        annotator = annotator and people.spelling(annotator)
        table = [people.respelt(with_names_like_missing_values(r, known, word)) for r in table]
        for new in new_words(table, known, word) if result.predictions < len(table) else ():
            result.new_words[new.name] = path = save_word(store, new)
            undo.callback(path.unlink)
        for lacking, whole in gaining_senses(table, known, word):
            had_file, path = word_file(store, lacking.name), save_word(store, whole)
            undo.callback(partial(save_word, store, lacking) if had_file else path.unlink)
        own = [row for row in table if not (word and is_of_another_word(row, word, known))]
        result.of_other_words = (
            len(table) - result.predictions - sum(not is_prediction(r) for r in own)
        )
        if not all(map(is_prediction, own)):
            # In a sample, a row that still has the model's answer is one that was left blank.
            rows = [row for row in own if random or not is_prediction(row)]
            placer = Placer(store, str(corpus), rows)
            wanted = store.words(word)[0] if word else None
            reader = EntryReader(placer, rows, store.words(), wanted, annotator, origin, random)
            entries = _read_entries(reader, result)
            if not entries and not result.unlabelled:
                first = min(result.unused)
                raise SenseTaggerError(
                    f"No row of {file} can be used (row {first.row}: {first.cause})."
                )
            added = _sift(Sieve(bool(annotator)), entries, result)
            new_lines = placer.store_new_lines()
            stored = (whole_table, reader.placed, entries, added, new_lines)
            for dataset in store_import(store, *stored, random):
                # Imported here because other imports need no model.
                from sense_tagger.loop.drawing import stratify_declared

                stratify_declared(dataset)
            _count(placer, added, new_lines, result)
            named = bool(new_lines or placer.outside) and names_licensed_file(Path(file))
            mark_licences(store, reader.placed, placer.outside, named, free)
        undo.pop_all()
    if result.replaced:
        log.warning(
            "This file replaces %d answers of an earlier one, as neither names its annotator. If "
            "they are two people's, import each again with --annotator NAME.",
            result.replaced,
        )
    return result


def _read_label_table(
    file: str | Path,
    columns: str | None,
    encoding: str | None,
    free: bool,
    origin: str | None,
    annotator: str | None,
) -> list[TableRow]:
    layout = find_layout(read_table(file, encoding, header_names(columns)), columns)
    layout = with_named_answers(layout, columns, origin)
    if not layout.table.rows:
        raise SenseTaggerError(f"{file} has no rows; check that it is the file that you saved.")
    rows = list(read_rows(layout, each_answer=True, free=free))
    if not any(row.line_id for row in rows):
        layout.require_text()
    if layout.columns.keys().isdisjoint(LABEL_FIELDS) and not is_tool_table(layout.table):
        raise layout.refusal("sense, group or perceptual", "sense=Meaning")
    if not origin:
        check_are_peoples(rows, layout, Path(file), annotator)
    return rows


def _read_entries(reader: EntryReader, result: Imported) -> list[Entry]:
    entries = []
    for row in reader.rows:
        try:
            if entry := reader.read(row):
                entries.append(entry)
            else:
                result.unlabelled += not is_prediction(row)
        except RowProblem as problem:
            result.unused += [UnusedRow(row.number, str(problem))] * (not is_prediction(row))
    contradicted = {
        id(entry): UnusedRow(entry.row.number, why) for entry, why in contradictions(entries)
    }
    result.unused += contradicted.values()
    return [entry for entry in entries if id(entry) not in contradicted]


def _sift(sieve: Sieve, entries: Sequence[Entry], result: Imported) -> list[Entry]:
    added = []
    for entry in entries:
        try:
            if sieve.is_new(entry):
                added.append(entry)
                result.replaced += sieve.replaces_unnamed(entry)
            else:
                result.already_stored += 1
        except RowProblem as problem:
            result.unused.append(UnusedRow(entry.row.number, str(problem)))
    result.unused.sort()
    return added


def _count(
    placer: Placer, added: Sequence[Entry], new_lines: Counter[str], result: Imported
) -> None:
    result.added, result.new_lines = len(added), new_lines.total()
    for entry in added:
        result.model_labelled += entry.label.origin == MODEL_LABELLED
        result.by_corpus.setdefault(entry.dataset.corpus.name, Counter())[entry.word.name] += 1
        result.outside_corpus += entry.label.line.id in placer.outside
        result.unknown_senses.update([entry.unknown_sense] if entry.unknown_sense else [])


def _outcomes(sample: Sample, labels: Sequence[Label]) -> Iterator[tuple[bool, str | None, str]]:
    """For each label: whether it is in force, the senses that are, and its annotator's note."""
    labelling, notes = sample.labelling, defaultdict(list)
    for line, annotator, text in read_notes(sample.dataset):
        notes[line.id, annotator].append(text)
    # By its place, since a line may have had the same label twice.
    places = {x.line.id: n for n, x in enumerate(labels) if x == labelling.source_of(x.line.id)}
    for place, label in enumerate(labels):
        found = labelling.in_force.get(line_id := label.line.id)
        senses = ("|".join(labelling.word.in_order(found.senses)) or UNSURE) if found else None
        yield places.get(line_id) == place, senses, "\n".join(notes[line_id, label.annotator])


def export_labels(
    corpora: CorpusNames | None = None,
    *,
    output: str | Path,
    words: WordNames = None,
    workspace: WorkspacePath = None,
) -> Exported:
    """Write every label ever given, oldest first within a word. Default: those of every corpus."""
    check_suffix(output := Path(output))
    origins: Counter[str] = Counter()
    with closing(Workspace(workspace, create=False)) as store:
        # In a corpus's folder the file does no harm, as it is known for ours and left out.
        check_outside(
            (c for c in known_corpora(store).values() if c.path and c.path.is_file()), output
        )
        named = dict.fromkeys(resolve_corpus(store, name) for name in as_list(corpora))
        chosen = list(named or known_corpora(store).values())
        for corpus in chosen:
            follow_renamed_files(store, corpus)
        # A label whose word has lost its file must stop the export, not drop out of it.
        chosen_words = store.words(words or labelled_words(store))
        cells = {corpus: read_cells(store, corpus) for corpus in chosen}
        own = OwnColumns(row for by_line in cells.values() for row in by_line.values())

        def rows() -> Iterator[tuple[object, ...]]:
            for corpus in chosen:
                about = (corpus.random, corpus_size(store, corpus).licensed)
                for word in chosen_words:
                    dataset = Dataset(store, corpus, word)
                    sample, labels = Sample(dataset), read_labels(dataset)
                    outcomes = _outcomes(sample, labels)
                    source = corpus.name
                    for label, draws in zip_longest(labels, pack_draws(dataset) if labels else ()):
                        if not label:
                            # The draws of a large corpus can take more cells than it has labels.
                            only = {"corpus": source, "word": word.name, DRAWS: draws}
                            yield (*map(only.get, EXPORT_COLUMNS), *own.cells({}))
                            continue
                        origins[label.origin] += 1
                        kept = cells[corpus].get(label.line.id, {})
                        source = kept.get(FROM_CORPUS, corpus.name)
                        role = str(sample.roles.get(label.line.id, Role.TRAINING))
                        yield (
                            *label_cells(label, word, source),
                            role,
                            *about,
                            *next(outcomes),
                            draws,
                            *own.cells(kept),
                        )

        write_table(output, (*EXPORT_COLUMNS, *own.header), rows())
    return Exported(str(output), origins.total(), dict(origins))
