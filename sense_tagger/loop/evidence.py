"""Gather what an estimate rests on: the draws, people's answers, and predictions."""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from sense_tagger.arguments import as_list
from sense_tagger.errors import SenseTaggerError
from sense_tagger.grammar.pipelines import find_pipeline
from sense_tagger.lines import GRAMMAR_FIELDS, Line
from sense_tagger.loop.forecast import forecast
from sense_tagger.loop.models import model_for
from sense_tagger.model.grammar import describe, overtaken
from sense_tagger.model.tagger import Tagger
from sense_tagger.progress import log
from sense_tagger.statistics.shares.evidence import (
    Answer,
    DocumentFacts,
    Evidence,
    LineFacts,
    WordEvidence,
)
from sense_tagger.tables.table import column_key
from sense_tagger.words import OTHER_WORD, Word
from sense_tagger.workspace.dataset import Dataset
from sense_tagger.workspace.draw_store import source_documents
from sense_tagger.workspace.index import corpus_size, read_cells, read_places, read_summaries
from sense_tagger.workspace.labels import decisions
from sense_tagger.workspace.models import ModelName, model_in_use
from sense_tagger.workspace.opening import CorpusNames, WordNames, open_corpora
from sense_tagger.workspace.sample import Sample, is_a_sample
from sense_tagger.workspace.store import Workspace

Cells = Mapping[str, str]


class Gathered(NamedTuple):
    dataset: Dataset
    tagger: Tagger | None
    evidence: Evidence


def _peoples_answers(sample: Sample) -> dict[str, Answer]:
    word, labelling, answers = sample.dataset.word, sample.labelling, {}
    decided = {line: decisions(labelling.history[line]) for line in labelling.people}
    if doubted := overtaken(word, (label for labels in decided.values() for label in labels)):
        log.info(
            "%s: the part of speech under study has changed since %d lines were labelled, so "
            "their labels are too coarse until `estimate --send-finer` or `teach` asks again.",
            sample.dataset,
            len({label.line.id for label in doubted}),
        )
    for line, labels in decided.items():
        possible = [word.senses_possible(x).union(doubted.get(x, ())) for x in labels]
        if label := labelling.in_force.get(line):
            shared = frozenset.intersection(*possible) if possible else word.senses_possible(label)
            answers[line] = Answer(word.in_order(shared), label.group)
        else:
            answers[line] = Answer(word.in_order(frozenset().union(*possible)), disputed=True)
    return answers


def _quotes(cell: str, line: Line) -> bool:
    passage, text = "".join(cell.split()), "".join(line.text.split())
    return " " in cell.strip() and (passage in text or text in passage)


def _own_cells(lines: Sequence[Line], cells: Mapping[str, Cells]) -> dict[str, Cells]:
    """By line id, the cells that describe it, without the columns that hold the corpus's text."""
    rows = [(line, cells[line.id]) for line in lines if line.id in cells]
    filled = Counter(name for _, row in rows for name in row)
    quoting = Counter(name for line, row in rows for name in row if _quotes(row[name], line))
    kept = {name for name in filled if 2 * quoting[name] < filled[name]}
    return {line.id: {name: row[name] for name in row if name in kept} for line, row in rows}


def _documents(dataset: Dataset) -> dict[str, DocumentFacts]:
    workspace, corpus = dataset.workspace, dataset.corpus
    has_size = corpus_size(workspace, corpus).words is not None and not corpus.random
    return {
        key: DocumentFacts(each.meta, each.words if has_size else None)
        for key, each in read_summaries(workspace, corpus).items()
    }


def _with_grammar(
    evidence: Evidence, word: Word, lines: Sequence[Line], fields: Collection[str]
) -> Evidence:
    """A corpus's own field, such as a table's column POS, goes before ours of that name."""
    described = (*(each.meta for each in evidence.documents.values()), *evidence.cells.values())
    own = {column_key(x) for x in {name for each in described for name in each if each[name]}}
    if not (needed := [name for name in GRAMMAR_FIELDS if name in fields and name not in own]):
        return evidence
    if len(lines) < len(evidence.rows):
        raise SenseTaggerError(
            f"{evidence.corpus} has the text of its labelled lines only, so the others have no "
            f"{needed[0]}; give it its files with `corpus add`."
        )
    cells = {
        line.id: {name: found.get(name, "") for name in needed}
        | {**evidence.cells.get(line.id, {})}
        for line, found in zip(lines, describe(word, lines, needed), strict=True)
    }
    if parsed := [name for name in needed if name != "form"]:
        log.info(
            "In %s, %s gave each line's %s. No interval allows for its errors.",
            evidence.corpus,
            find_pipeline(word).label,
            " and ".join(parsed),
        )
    return replace(evidence, cells=cells, parsed=parsed)


def read_evidence(
    sample: Sample,
    tagger: Tagger | None,
    with_cells: bool,
    overrule: bool = False,
    fields: Collection[str] = (),
) -> Evidence:
    """A line has the prediction stored with its draw, else `tagger`'s, which may `overrule`.

    A table's own cells are slow to read, and needed only to choose or divide lines by. So are
    those of the GRAMMAR_FIELDS that are among `fields`.
    """
    dataset = sample.dataset
    word, source = dataset.word, source_documents(dataset)
    places = read_places(dataset.workspace, dataset.corpus, word.name)
    docs = {key: doc for key, doc, _ in places if source.get(key, True)}
    with_text, in_notes = list(docs), {key for key, _, in_note in places if in_note}
    docs |= {key: doc for key, doc in source.items() if doc}
    ids, answers = list(docs), _peoples_answers(sample)
    found = forecast(sample, ids, len(with_text) == len(ids), tagger, overrule)
    columns = (
        *(ids, docs.values(), sample.standings(ids, found.chance), found.predicted),
        *(map(answers.get, ids), found.chance, found.stratum, found.confidence),
        *(map(in_notes.__contains__, ids), found.model_labelled),
    )
    rows = list(map(LineFacts._make, zip(*columns, strict=True)))
    cells = read_cells(dataset.workspace, dataset.corpus) if with_cells else {}
    needs_text = cells or any(name in fields for name in GRAMMAR_FIELDS)
    lines = dataset.find_lines(with_text) if needs_text else []
    guidelines = {x.guideline.partition("/")[0] for x in sample.labelling.in_force.values()}
    evidence = Evidence(
        dataset.corpus.name,
        found.model,
        rows,
        dict.fromkeys(docs.values(), DocumentFacts({}, None)) | _documents(dataset),
        _own_cells(lines, cells),
        is_a_sample(dataset),
        dataset.corpus.seed,
        tuple(sorted(guidelines - {""})),
        codings=found.codings,
    )
    return _with_grammar(evidence, word, lines, fields) if needs_text else evidence


def _is_read(sample: Sample) -> bool:
    people, dataset = sample.labelling.people, sample.dataset
    return len(people) >= dataset.size and people.keys() >= {*dataset.line_ids()}


def gather_evidence(
    workspace: Workspace,
    corpora: CorpusNames,
    words: WordNames,
    model: ModelName,
    with_cells: bool,
    fields: Collection[str] = (),
) -> list[list[Gathered]]:
    """For each word that has senses, each corpus that uses it."""

    def gather(dataset: Dataset) -> Gathered:
        sample = Sample(dataset)
        # With no line left to predict, a model is not worth fitting.
        is_saved = model or model_in_use(workspace, dataset.word, dataset.corpus.is_sample)
        tagger = model_for(dataset, model) if is_saved or not _is_read(sample) else None
        about = (sample, tagger, with_cells, bool(model), fields)
        return Gathered(dataset, tagger, read_evidence(*about))

    found = [
        list(map(gather, datasets))
        for datasets in open_corpora(workspace, corpora, words, model)
        if datasets[0].word.groups.keys() - {OTHER_WORD}
    ]
    if not found:
        raise SenseTaggerError(
            "No word here has senses to count; add some with: sense-tagger word add WORD --sense "
            "NAME"
        )
    # Named words keep their order, which sets the sign of a difference between them.
    if named := [name.lower() for name in as_list(words)]:
        found.sort(key=lambda own: named.index(own[0].dataset.word.name.lower()))
    return found


def evidence_of(gathered: Sequence[Sequence[Gathered]]) -> WordEvidence:
    return [(own[0].dataset.word, [each.evidence for each in own]) for own in gathered]
