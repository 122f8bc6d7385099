"""`report`: one page of findings, to send to a co-author."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import date
from pathlib import Path

from sense_tagger.files import written_whole
from sense_tagger.learning.methods import Method
from sense_tagger.lines import MODEL
from sense_tagger.loop.evidence import Gathered, evidence_of, gather_evidence
from sense_tagger.model.device import using_device
from sense_tagger.model.features import Features
from sense_tagger.model.grammar import describe
from sense_tagger.model.tagger import encoder_of
from sense_tagger.report.checks import run_checks
from sense_tagger.report.content import Chapter, Content, Makeup, document_facts
from sense_tagger.report.figures import (
    listed,
)
from sense_tagger.report.maps.projection import UNLABELLED_POINTS, WordMap, map_word, sample_lines
from sense_tagger.report.methods import Account, describe_methods, parsed_fields
from sense_tagger.report.page import PAGE_SUFFIXES, write_report
from sense_tagger.report.share_latex import share_latex
from sense_tagger.report.share_tables import COLUMNS, share_rows
from sense_tagger.report.uses import NO_ANSWER, CorpusUses, Shown, cite, read_uses, without_folders
from sense_tagger.statistics.shares.comparisons import between_words
from sense_tagger.statistics.shares.evidence import Standing
from sense_tagger.statistics.shares.findings import estimate_words
from sense_tagger.statistics.shares.parts import Part, Query, choose, fields_elsewhere
from sense_tagger.statistics.shares.questions import questions_for
from sense_tagger.statistics.shares.records import WordEstimate
from sense_tagger.tables.table import check_suffix, write_table
from sense_tagger.words import Word
from sense_tagger.workspace.corpora import Corpus, known_corpora
from sense_tagger.workspace.draws import Role
from sense_tagger.workspace.index import corpus_size, read_summaries
from sense_tagger.workspace.models import ModelName
from sense_tagger.workspace.opening import CorpusNames, WordNames, check_outside
from sense_tagger.workspace.sample import Sample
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
    size, documents = corpus_size(workspace, corpus), read_summaries(workspace, corpus)
    citations = cite(documents)
    by_length = sorted(documents.values(), key=lambda each: -each.words) if size.words else []
    longest = [(x.key, citations[x.key], x.words) for x in by_length[:_DOCUMENTS_LISTED]]
    shown, facts = Shown.choose(size.licensed, text), document_facts(documents.values())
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


def _uses(gathered: Gathered, parts: Sequence[Part], query: Query, text: bool | None) -> CorpusUses:
    """The lines that the shares are of. `parts` are all of them, and then those of `by`."""
    dataset, tagger, evidence = gathered
    chosen = {row.id for row in parts[0].rows}
    lines = [line for line in dataset.lines() if line.id in chosen]
    group_of = questions_for(dataset.word, query.regroup).groups[0].class_of
    uses, fields = read_uses(dataset, lines, tagger, text, group_of), defaultdict[str, dict](dict)
    if uses.shown == Shown.LINES:
        described = describe(dataset.word, lines, parsed_fields(dataset.word, [evidence]))
        for line, own in zip(lines, described, strict=True):
            for name, value in own.items():
                fields[name][line.id] = value
    fields["year"] = {line: str(year) for line, year in parts[0].years.items()}
    labels = ((part, without_folders(part.label or "")) for part in parts[1:])
    return replace(
        uses,
        blind={row.id for row in parts[0].rows if row.standing == Standing.BLIND},
        learned={line.id for line in lines if tagger and tagger.has_learned(line)},
        parts={row.id: label for part, label in labels for row in part.rows},
        fields=dict(fields),
    )


def _chapter(
    gathered: Sequence[Gathered],
    found: WordEstimate,
    compared: bool,
    query: Query,
    text: bool | None,
    method: Method,
) -> Chapter:
    word, every = gathered[0].dataset.word, [each.evidence for each in gathered]
    wholes = {part.corpus: part for part in found.parts if part.part is None}
    accounts = []
    for own in (x for x in gathered if x.evidence.corpus in wholes):
        dataset, tagger, evidence = own
        parts, _ = choose(evidence, query, fields_elsewhere(evidence, every, query))
        lines = _uses(own, parts, query, text)
        accounts.append(Account(evidence, wholes[evidence.corpus], Sample(dataset), tagger, lines))
    uses, taggers = [x.lines for x in accounts], {x.lines.corpus: x.tagger for x in accounts}
    encoder = encoder_of(next(filter(None, taggers.values()), None), word)
    shown = {each.corpus: each.shown for each in uses}
    checks = run_checks([each.sample.dataset for each in accounts], taggers, shown, method)
    on_blind = {each.corpus: each.scores for each in checks.accuracy if each.is_blind}
    accounts = [replace(each, accuracy=on_blind.get(each.lines.corpus)) for each in accounts]
    return Chapter(
        word,
        found,
        uses,
        _map(word, uses, encoder, method),
        checks,
        describe_methods(word, accounts, found, query, compared, method.seed),
        any(Role.REST in each.roles for each in accounts),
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
    group: str | None = None,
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
        by=by, where=where, regroup=regroup, notes=notes, over_documents=over_documents, group=group
    )
    method = Method(seed=seed)
    with using_device(device), open_workspace(workspace) as store:
        gathered = gather_evidence(store, corpora, words, model, bool(query.fields), query.fields)
        found = estimate_words(evidence_of(gathered), query)
        estimates = {each.word: each for each in found}
        names = list(dict.fromkeys(p.corpus for each in estimates.values() for p in each.parts))
        named = [known_corpora(store)[name] for name in names]
        check_outside(named, output, csv, latex)
        makeups = [_makeup(store, corpus, text) for corpus in named]
        compared = {name for each in between_words(found) for name in (each.first, each.second)}
        compared |= {each.word for each in found if each.differences}
        chapters = [
            _chapter(own, estimates[name], name in compared, query, text, method)
            for own in gathered
            if (name := own[0].dataset.word.name) in estimates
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
