"""Gather what an estimate rests on: the draws, people's answers, and predictions."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from functools import cache, partial
from typing import NamedTuple

from sense_tagger.errors import SenseTaggerError
from sense_tagger.lines import MODEL_LABELLED, Line
from sense_tagger.loop.models import model_for
from sense_tagger.loop.predictions import correctable, model_labelled_answers, predict
from sense_tagger.model.tagger import Tagger
from sense_tagger.statistics.plan import stratify
from sense_tagger.statistics.shares.evidence import (
    Answer,
    DocumentFacts,
    Evidence,
    LineFacts,
    WordEvidence,
)
from sense_tagger.words import OTHER_WORD, Word
from sense_tagger.workspace.dataset import Dataset
from sense_tagger.workspace.draw_store import source_documents
from sense_tagger.workspace.index import corpus_size, read_cells, read_summaries
from sense_tagger.workspace.labels import Labelling, decisions
from sense_tagger.workspace.models import ModelName
from sense_tagger.workspace.opening import CorpusNames, WordNames, open_corpora
from sense_tagger.workspace.sample import Design, Sample, is_a_sample
from sense_tagger.workspace.store import Workspace

# What a model-labelled label is taken to be worth, for the advice on how many lines remain.
_LANGUAGE_MODEL_CONFIDENCE = 0.9

Cells = Mapping[str, str]


class Gathered(NamedTuple):
    dataset: Dataset
    tagger: Tagger | None
    evidence: Evidence


def _called(word: Word, name: str | None) -> Answer:
    """A prediction names a sense or a group. With no model, any sense is possible."""
    return Answer(word.in_order(word.senses_called.get(name or "", word.sense_names)))


def _peoples_answers(word: Word, labelling: Labelling) -> dict[str, Answer]:
    answers = {}
    for line in labelling.people:
        possible = [word.senses_possible(each) for each in decisions(labelling.history[line])]
        if label := labelling.in_force.get(line):
            shared = frozenset.intersection(*possible) if possible else word.senses_possible(label)
            answers[line] = Answer(word.in_order(shared), label.group)
        else:
            answers[line] = Answer(word.in_order(frozenset().union(*possible)), disputed=True)
    return answers


def _with_predictions(design: Design, tagger: Tagger, lines: Mapping[int, Line]) -> Design:
    """`lines` are by their row. Those that no draw has stratified get strata as a draw's would."""
    rows, found = list(lines), predict(tagger, list(lines.values()))
    strata = design.stratum.max() + 1 + stratify(found.groups, found.confidence)
    own = design.stratum[rows]
    design.stratum[rows] = own + (own == 0) * strata
    design.predicted[rows], design.confidence[rows] = found.senses, found.confidence
    return design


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


def read_evidence(
    sample: Sample,
    corpus_lines: Iterable[Line],
    tagger: Tagger | None,
    with_cells: bool,
    overrule: bool = False,
) -> Evidence:
    """A line has the prediction stored with its draw, else `tagger`'s, which may `overrule`.

    A table's own cells are slow to read, and needed only to choose or divide lines by.
    """
    dataset = sample.dataset
    word, source = dataset.word, source_documents(dataset)
    lines = {line.id: line for line in corpus_lines if source.get(line.id, True)}
    docs = {key: line.doc for key, line in lines.items()} | {k: d for k, d in source.items() if d}
    # Where only the labelled lines have their text, predictions would set them apart from the rest.
    ids, has_every_text = list(docs), len(lines) == len(docs)
    design, by_model = sample.design(ids), {} if overrule else model_labelled_answers(sample, ids)
    open_rows = {
        row: lines[key]
        for row, key in enumerate(ids)
        if has_every_text and key not in by_model and (overrule or not design.predicted[row])
    }
    model = design.model or (MODEL_LABELLED if by_model and not open_rows else None)
    if open_rows and (tagger := correctable(tagger, sample, ids) if sample.reached else tagger):
        design = _with_predictions(design, tagger, open_rows)
        model = tagger.name if overrule else model or tagger.name
    called, answers = cache(partial(_called, word)), _peoples_answers(word, sample.labelling)
    rows = []
    for key, chance, stratum, name, confidence in zip(
        ids, *(each.tolist() for each in design[1:5]), strict=True
    ):
        if model_labelled := not name and key in by_model:
            predicted, confidence = by_model[key], _LANGUAGE_MODEL_CONFIDENCE
        else:
            predicted, confidence = called(name), round(confidence, 3) if name else 0.5
        place = (chance, stratum, confidence, key in lines and bool(lines[key].in_note))
        standing = sample.standing(key, chance)
        rows.append(
            LineFacts(key, docs[key], standing, predicted, answers.get(key), *place, model_labelled)
        )
    cells = read_cells(dataset.workspace, dataset.corpus) if with_cells else {}
    guidelines = {label.guideline for label in sample.labelling.in_force.values()}
    return Evidence(
        dataset.corpus.name,
        model,
        rows,
        dict.fromkeys(docs.values(), DocumentFacts({}, None)) | _documents(dataset),
        _own_cells(list(lines.values()), cells),
        is_a_sample(dataset),
        dataset.corpus.seed,
        tuple(sorted(guidelines - {""})),
    )


def gather_evidence(
    workspace: Workspace, corpora: CorpusNames, words: WordNames, model: ModelName, with_cells: bool
) -> list[list[Gathered]]:
    """For each word that has senses, each corpus that uses it."""

    def gather(dataset: Dataset) -> Gathered:
        tagger = model_for(dataset, model)
        evidence = read_evidence(Sample(dataset), dataset.lines(), tagger, with_cells, bool(model))
        return Gathered(dataset, tagger, evidence)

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
    return found


def evidence_of(gathered: Sequence[Sequence[Gathered]]) -> WordEvidence:
    return [(own[0].dataset.word, [each.evidence for each in own]) for own in gathered]
