"""How far annotators agree with each other, and whether pre-labels sway them."""

import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

from sense_tagger.corpus.columns import find_layout
from sense_tagger.corpus.rows import name_key
from sense_tagger.errors import SenseTaggerError
from sense_tagger.lines import HUMAN, UNSURE, Label, Line
from sense_tagger.statistics.agreement import Answers, Measures, measure
from sense_tagger.statistics.anchoring import Judgement, Sway, measure_sway
from sense_tagger.tables.table import column_key, read_table
from sense_tagger.words import Word
from sense_tagger.workspace.dataset import Dataset
from sense_tagger.workspace.index import read_cells
from sense_tagger.workspace.labels import latest_labels, without_renamed
from sense_tagger.workspace.rounds import read_projects, read_sendings
from sense_tagger.workspace.sample import Sample

_CODER = re.compile(r"(?:coder|annotator|rater)\d+")
_MOST_ANSWERS = 200
_EXCERPT = 140


@dataclass(frozen=True)
class Disagreement:
    id: str
    text: str
    answers: Answers
    # What an adjudicator decided.
    settled: str | None = None
    # The words round the target, which is in brackets.
    excerpt: str = ""


@dataclass(frozen=True)
class WordAgreement:
    # None for a table that was read by itself.
    word: str | None
    # Whether the answers are a table's columns, rather than stored labels.
    from_columns: bool
    # The first is the main one. There is none unless some line has two answers.
    measures: list[Measures]
    disagreements: list[Disagreement]
    # None if no line that the model had tagged was answered in Doccano.
    sway: Sway | None = None


@dataclass(frozen=True)
class Agreement:
    corpus: str
    words: list[WordAgreement] = field(default_factory=list)
    licensed: bool = False


class _Row(NamedTuple):
    id: str
    text: str
    excerpt: str
    cells: Mapping[str, str]


def _row(line: Line, cells: Mapping[str, str]) -> _Row:
    return _Row(line.id, line.text, line.marked(_EXCERPT, _EXCERPT), cells)


def _measures(
    level: str,
    lines: Sequence[Answers],
    finer: Sequence[Answers] = (),
    weights: np.ndarray | None = None,
) -> list[Measures]:
    """*Unsure* is first an answer like any other, then no answer."""
    decided = [{name: a for name, a in answers.items() if a != UNSURE} for answers in lines]
    found = [measure(level, lines, weights)]
    if decided != lines:
        found.append(measure(f"{level}, without {UNSURE}", decided, weights))
    if finer != lines:
        found.append(measure("senses", finer, weights))
    return [each for each in found if each]


def _coder_columns(columns: Collection[str], coders: Sequence[str] | None) -> list[str]:
    by_key = {column_key(column): column for column in columns}
    if not coders:
        return [column for key, column in by_key.items() if _CODER.fullmatch(key)]
    keys = dict.fromkeys(map(column_key, coders))
    if len(keys) < 2 or keys.keys() - by_key.keys():
        raise SenseTaggerError(
            f"{' and '.join(coders)} are not two columns of a table here; give --coders twice or "
            f"more, from: {', '.join(list(columns)[:20]) or 'none'}."
        )
    return [by_key[key] for key in keys]


def _of_columns(word: str | None, rows: Sequence[_Row], columns: Sequence[str]) -> WordAgreement:
    cells = ({c: row.cells.get(c, "").strip() for c in columns} for row in rows)
    lines = [{c: name_key(a) for c, a in each.items() if a and a != "NA"} for each in cells]
    if (kinds := len({cell for each in lines for cell in each.values()})) > _MOST_ANSWERS:
        raise SenseTaggerError(
            f"{' and '.join(columns)} hold {kinds:,} different answers, and the limit is "
            f"{_MOST_ANSWERS}; name the columns of labels with --coders."
        )
    differing = [
        Disagreement(row.id, row.text, answers, excerpt=row.excerpt)
        for row, answers in zip(rows, lines, strict=True)
        if len(set(answers.values())) > 1
    ]
    return WordAgreement(word, True, _measures("answers", lines), differing)


def _name(word: Word, label: Label) -> str:
    names = (choice.name for choice in word.choices() if choice.senses == label.senses)
    return next(names, " or ".join(sorted(label.senses)))


def _choice(word: Word, label: Label) -> str:
    """A fine sense and the choice that holds it are the same answer."""
    holding = (c.name for c in word.choices() if label.senses and label.senses <= c.senses)
    return next(holding, _name(word, label))


def _asked_for_senses(dataset: Dataset, history: Mapping[str, Sequence[Label]]) -> set[str]:
    """The lines on which all were asked for the exact sense.

    Not all that got one: in a round of groups those are just the lines of the groups of one sense.
    """
    projects = {each.id: each.choices.values() for each in read_projects(dataset)}
    coarse = {n for n, choices in projects.items() if any(len(senses) > 1 for senses in choices)}
    sendings = [x for x in read_sendings(dataset) if x.answer and not x.kind.settles]
    imported = history.keys() - {each.line.id for each in sendings}
    labels = (label for line in imported for label in history[line] if label.origin == HUMAN)
    asked = history.keys() - {each.line.id for each in sendings if each.project in coarse}
    return asked - imported if any(len(label.senses) > 1 for label in labels) else asked


def _of_labels(dataset: Dataset) -> WordAgreement:
    sample = Sample(dataset)
    word, history = dataset.word, sample.labelling.history
    exact = _asked_for_senses(dataset, history)
    groups, choices, senses, differing = [], [], [], []
    shared_labels, exact_labels = [], []
    for line, labels in history.items():
        human = [label for label in labels if label.origin == HUMAN]
        latest = latest_labels(without_renamed([label for label in human if not label.settles]))
        if len(latest) < 2:
            continue
        shared_labels.append(human[-1])
        choices.append({name: _choice(word, label) for name, label in latest.items()})
        groups.append({n: word.label_group(x) or choices[-1][n] for n, x in latest.items()})
        if line in exact and all(len(label.senses) < 2 for label in latest.values()):
            exact_labels.append(human[-1])
            senses.append({n: min(x.senses, default=UNSURE) for n, x in latest.items()})
        shared = frozenset.intersection(*(label.senses for label in latest.values()))
        answers = {name: _name(word, label) for name, label in latest.items()}
        if not shared and len(set(answers.values())) > 1:
            settled = next((_name(word, x) for x in reversed(human) if x.settles), None)
            text, excerpt = human[-1].line.text, human[-1].line.marked(_EXCERPT, _EXCERPT)
            differing.append(Disagreement(line, text, answers, settled, excerpt))
    measures = _measures("groups", groups, choices, sample.weights(shared_labels))
    if len(word.choices(fine=True)) > len(word.choices()):
        measures += filter(None, [measure("fine senses", senses, sample.weights(exact_labels))])
    return WordAgreement(word.name, False, measures, differing)


def _judgements(dataset: Dataset) -> Iterator[Judgement]:
    """One a line, since two answers to the same line are not independent."""
    choices = {each.id: each.meanings for each in read_projects(dataset)}
    word, seen = dataset.word.as_offered, set()
    for each in read_sendings(dataset):
        if each.answer and each.confidence and not each.kind.settles and each.line.id not in seen:
            seen.add(each.line.id)
            groups = {word.group_of[s] for s in word.remaining(choices[each.project][each.answer])}
            yield Judgement(each.confidence, bool(each.pre_label), groups == {each.predicted})


def agreement_in(datasets: Sequence[Dataset], coders: Sequence[str] | None = None) -> Agreement:
    """For words of one corpus. One with no figure is left out."""
    found = datasets[0].corpus
    cells = read_cells(datasets[0].workspace, found)
    columns = _coder_columns(dict.fromkeys(name for row in cells.values() for name in row), coders)
    result = Agreement(found.name, licensed=datasets[0].licensed)
    for dataset in datasets:
        word = dataset.word
        own = _of_labels(dataset)
        if len(columns) > 1 and (coders or not own.measures):
            lines = dataset.lines()
            rows = [_row(line, cells[line.id]) for line in lines if line.id in cells]
            own = _of_columns(word.name, rows, columns)
        judgements = list(_judgements(dataset))
        if own.measures or judgements:
            sway = measure_sway(judgements) if judgements else None
            result.words.append(replace(own, sway=sway))
    return result


def agreement_of_table(
    path: Path, coders: Sequence[str] | None, encoding: str | None
) -> Agreement | None:
    """Every row counts, whatever its word. None if the table has no coders' columns."""
    table = read_table(path, encoding)
    if len(columns := _coder_columns(table.columns, coders)) < 2:
        return None
    known = find_layout(table).columns
    shown = [known[field] for field in ("text", "left", "hit", "right") if field in known]
    rows = []
    for number, cells in table.records():
        name = cells.get(known.get("id", "")) or f"row {number}"
        excerpt = text = " ".join(cells[column] for column in shown)
        if "hit" in known:
            left, hit, right = (cells.get(known.get(x, ""), "") for x in ("left", "hit", "right"))
            line = Line(name, "", "", 0, 0, f"{left} ", hit, f" {right}")
            excerpt = line.marked(_EXCERPT, _EXCERPT)
        rows.append(_Row(name, text, excerpt, cells))
    found = _of_columns(None, rows, columns)
    return Agreement(path.stem, [found] if found.measures else [])
