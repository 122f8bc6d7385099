"""`report`: one page of findings, to send to a co-author."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import date
from pathlib import Path

from sense_tagger.files import written_whole
from sense_tagger.learning.methods import Method
from sense_tagger.lines import MODEL
from sense_tagger.loop.answers import read_uses
from sense_tagger.model.device import using_device
from sense_tagger.model.features import Features
from sense_tagger.model.tagger import encoder_of
from sense_tagger.report import methods
from sense_tagger.report.checks import run_checks
from sense_tagger.report.content import Chapter, Content, Makeup, document_facts
from sense_tagger.report.figures import (
    listed,
)
from sense_tagger.report.maps.projection import UNLABELLED_POINTS, WordMap, sample_lines
from sense_tagger.report.page import PAGE_SUFFIXES, write_report
from sense_tagger.report.share_tables import COLUMNS, share_latex, share_rows
from sense_tagger.report.uses import NO_ANSWER, CorpusUses, Shown, without_folders
from sense_tagger.statistics.shares.parts import Query, choose, fields_elsewhere
from sense_tagger.statistics.shares.questions import questions_for
from sense_tagger.statistics.shares.records import WordEstimate
from sense_tagger.statistics.shares.sheet import Sheet
from sense_tagger.tables.table import check_suffix, write_table
from sense_tagger.words import Word
from sense_tagger.workflows.estimate import estimate_from, gather_evidence
from sense_tagger.workflows.plot import map_word
from sense_tagger.workflows.training import current_tagger
from sense_tagger.workspace.corpora import Corpus, known_corpora
from sense_tagger.workspace.index import corpus_size, read_lines, read_summaries
from sense_tagger.workspace.labels import read_labelling
from sense_tagger.workspace.models import ModelName
from sense_tagger.workspace.opening import CorpusNames, WordNames, check_outside
from sense_tagger.workspace.rounds import count_states
from sense_tagger.workspace.store import Workspace, WorkspacePath, open_workspace

_DOCUMENTS_LISTED = 30


@dataclass(frozen=True)
class Report:
    output: str
    words: list[str]
    corpora: list[str]
    # The corpora whose lines the page leaves out.
    withheld: list[str]
    # The files of shares that were written beside it.
    tables: list[str]


def _makeup(workspace: Workspace, corpus: Corpus, text: bool | None) -> Makeup:
    size, documents = corpus_size(workspace, corpus), read_summaries(workspace, corpus).values()
    longest = [
        (without_folders(each.meta.get("title", each.key)),)
        + (each.meta.get("author", ""), each.meta.get("year", ""), each.words)
        for each in sorted(documents, key=lambda each: -each.words)[:_DOCUMENTS_LISTED]
        if size.words
    ]
    shown, facts = Shown.choose(size.licensed, text), document_facts(documents)
    return Makeup(
        corpus.name, corpus.is_sample, shown, size.words, size.documents, size.lines, facts, longest
    )


def _map(word: Word, corpora: Sequence[CorpusUses], features: Features, method: Method) -> WordMap:
    drawn = []
    for each in corpora:
        by_id = {use.line.id: use for use in each.uses}
        labelled = {line for line, use in by_id.items() if use.source not in (MODEL, NO_ANSWER)}
        lines = sample_lines([u.line for u in each.uses], labelled, UNLABELLED_POINTS, method.seed)
        drawn.append(replace(each, uses=[by_id[line.id] for line in lines]))
    return map_word(word, drawn, [len(each.uses) for each in corpora], features)


def _chapter(
    workspace: Workspace,
    word: Word,
    sheets: Sequence[Sheet],
    found: WordEstimate,
    query: Query,
    text: bool | None,
    model: ModelName,
    method: Method,
) -> Chapter:
    wholes = {part.corpus: part for part in found.parts if part.part is None}
    group_of = questions_for(word, query.regroup).groups[0].class_of
    corpora, uses, taggers, paragraphs = [], [], {}, [methods.describe_word(word, query)]
    for sheet in (sheet for sheet in sheets if sheet.corpus in wholes):
        corpora.append(corpus := known_corpora(workspace)[sheet.corpus])
        about = (workspace, corpus, word)
        parts, _ = choose(sheet, query, fields_elsewhere(sheet, sheets, query))
        chosen = {row.id for row in parts[0].rows}
        lines = [line for line in read_lines(workspace, corpus, [word]) if line.id in chosen]
        taggers[corpus.name] = current_tagger(*about, model)
        uses.append(read_uses(*about, lines, taggers[corpus.name], text, group_of))
        history = (read_labelling(*about), len(count_states(*about)), corpus.is_sample)
        paragraphs.append(methods.describe_corpus(sheet, wholes[corpus.name], *history))
    models = [tagger for tagger in taggers.values() if tagger]
    closing = [*dict.fromkeys(map(methods.describe_model, models))]
    closing += methods.describe_analysis(found.parts, method.seed)
    shown = {each.corpus: each.shown for each in uses}
    return Chapter(
        word,
        found,
        uses,
        _map(word, uses, encoder_of(models[0] if models else None, word), method),
        run_checks(workspace, word, corpora, taggers, shown, method),
        [" ".join(sentence for each in paragraphs for sentence in each), " ".join(closing)],
    )


def report(
    corpora: CorpusNames,
    output: str | Path = "report.html",
    words: WordNames = None,
    *,
    by: str | None = None,
    where: Sequence[str] | str | None = None,
    regroup: Mapping[str, str] | Sequence[str] | str | None = None,
    notes: bool | None = None,
    over_documents: bool | None = None,
    text: bool | None = None,
    title: str | None = None,
    csv: str | Path | None = None,
    latex: str | Path | None = None,
    model: ModelName = None,
    seed: int = 0,
    device: str = "auto",
    workspace: WorkspacePath = None,
) -> Report:
    """The page holds no licensed lines unless `text` is True, and no corpus text if it is False."""
    for path, suffixes in ((output, PAGE_SUFFIXES), (csv, [".csv"]), (latex, [".tex"])):
        if path is not None:
            check_suffix(Path(path), suffixes)
    query = Query().changed(
        by=by, where=where, regroup=regroup, notes=notes, over_documents=over_documents
    )
    method = Method(seed=seed)
    with using_device(device), open_workspace(workspace) as store:
        evidence = gather_evidence(store, corpora, words, model)
        estimates = {each.word: each for each in estimate_from(evidence, query).words}
        names = list(dict.fromkeys(p.corpus for each in estimates.values() for p in each.parts))
        named = [known_corpora(store)[name] for name in names]
        check_outside(named, output, csv, latex)
        makeups = [_makeup(store, corpus, text) for corpus in named]
        chapters = [
            _chapter(store, word, sheets, estimates[word.name], query, text, model, method)
            for word, sheets in evidence
            if word.name in estimates
        ]
    subject = listed([f"‘{word}’" for word in estimates])
    title = title or f"The senses of {subject} in {listed(names)}"
    with written_whole(Path(output)) as draft:
        write_report(draft, Content(title, date.today().isoformat(), query, makeups, chapters))
    if csv:
        write_table(csv, COLUMNS, share_rows(list(estimates.values())))
    if latex:
        with written_whole(Path(latex)) as draft:
            draft.write_text(share_latex(list(estimates.values())), encoding="utf-8")
    withheld = [each.name for each in makeups if each.shown != Shown.LINES]
    return Report(
        str(output), list(estimates), names, withheld, [str(p) for p in (csv, latex) if p]
    )
