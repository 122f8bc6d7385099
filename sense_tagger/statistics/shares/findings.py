"""Work out every share of a word, for each corpus and part, and the differences between them."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from itertools import combinations

import numpy as np

from sense_tagger.lines import MODEL_LABELLED
from sense_tagger.statistics.intervals import Interval, difference
from sense_tagger.statistics.shares.advice import lines_for_margin
from sense_tagger.statistics.shares.documents import check_documents
from sense_tagger.statistics.shares.estimator import (
    NO,
    OPEN,
    UNSURE,
    YES,
    Limits,
    Tally,
    estimate_lines,
    estimate_share,
    share_of,
    totals,
)
from sense_tagger.statistics.shares.parts import Part, Query, choose, fields_elsewhere
from sense_tagger.statistics.shares.questions import Question, Questions, Tallier, questions_for
from sense_tagger.statistics.shares.records import (
    Basis,
    Difference,
    LineCounts,
    PartEstimate,
    Share,
    WordEstimate,
)
from sense_tagger.statistics.shares.sheet import PRELIMINARY_BELOW, Sheet, Standing
from sense_tagger.words import Word

# Labels that are too coarse widen an interval, up to this share of the labels; then there is none.
_MOST_COARSE = 0.05
_MOST_COMPARED = 6
_MOST_DOCUMENTS_TIMES_CELLS = 500_000


def _figure(limits: Limits, basis: Basis) -> Interval:
    return Interval(*map(float, limits if basis == Basis.ESTIMATE else limits[:1]))


def _share(tallier: Tallier, question: Question, basis: Basis, words: int | None) -> Share:
    predictions, labels = tallier.predictions(question), tallier.labels(question)
    by_model = np.nan if predictions[OPEN] or predictions[UNSURE] else share_of(predictions)
    found = Share(question.name, None, model_share=None if np.isnan(by_model) else float(by_model))
    if basis == Basis.MODEL:
        if found.model_share is None:
            return found
        share, lines = Interval(found.model_share), Interval(float(predictions[YES]))
    else:
        found, tally = replace(found, coarse_labels=int(labels[OPEN])), tallier.tally(question)
        limits = estimate_share(tally)
        allowed = _MOST_COARSE * labels.sum() if basis == Basis.ESTIMATE else 0
        if labels[OPEN] > allowed or np.isnan(limits.value):
            return found
        share, lines = _figure(limits, basis), _figure(estimate_lines(tally), basis)
        if labels[UNSURE]:
            low, high = (float(share_of(totals(tally.counting(UNSURE, x)))) for x in (NO, YES))
            found = replace(found, unsure_range=(low, high))
    return replace(found, share=share, per_million=lines.scaled(1e6 / words) if words else None)


def _count_lines(part: Part, tally: Tally) -> LineCounts:
    standings = Counter(row.standing for row in part.rows)
    labels = [row.label for row in part.rows if row.label]
    return LineCounts(
        len(part.rows),
        standings[Standing.COUNTED],
        standings[Standing.BLIND],
        model_labelled=sum(row.origin == MODEL_LABELLED for row in part.rows),
        unsure=sum(not label.senses for label in labels),
        disputed=sum(label.disputed for label in labels),
        skipped=standings[Standing.SKIPPED],
        waiting=standings[Standing.WAITING],
        unsampled=int(tally.sizes[tally.blind.sum(-1) == 0].sum()),
    )


def blind_lines_needed(tallier: Tallier, groups: Sequence[Question], margin: float) -> int | None:
    """For every group's share to be within `margin` points."""
    needs = [lines_for_margin(tallier.tally(q), tallier.is_outside, margin / 100) for q in groups]
    return None if None in needs else max(filter(None, needs), default=0)


def _estimate_part(
    sheet: Sheet, part: Part, questions: Questions, query: Query, chosen: list[str]
) -> PartEstimate:
    tallier, first = Tallier(part.rows, sheet.is_sample), questions.groups[0]
    lines = _count_lines(part, tallier.tally(first))
    if complete := lines.counted + lines.blind == lines.total:
        basis = Basis.ESTIMATE if sheet.is_sample else Basis.COUNT
    else:
        basis = Basis.ESTIMATE if lines.blind else Basis.MODEL
    groups, without_contested, senses = (
        [_share(tallier, question, basis, part.words) for question in asked]
        for asked in (questions.groups, questions.without_contested, questions.senses)
    )
    documents = None
    # Where each row of a table is its own document, there is nothing to learn.
    has_books = 1 < len(tallier.documents) < lines.total
    fits = len(tallier.documents) * len(tallier.is_outside) <= _MOST_DOCUMENTS_TIMES_CELLS
    if basis != Basis.MODEL and groups[0].share and has_books and fits:
        documents = check_documents(
            first.name,
            groups[0].share,
            tallier.by_document(first),
            tallier.documents,
            sheet.documents,
            query.over_documents,
        )
    sampled = lines.total if complete else lines.blind
    return PartEstimate(
        sheet.corpus,
        part.value,
        sheet.corpus if part.value is None else f"{sheet.corpus}: {part.value}",
        sheet.model,
        basis,
        preliminary=basis == Basis.ESTIMATE and sampled < PRELIMINARY_BELOW,
        is_sample=sheet.is_sample,
        lines=lines,
        words=part.words,
        groups=groups,
        without_contested=without_contested,
        senses=senses,
        documents=documents,
        more_blind_lines=blind_lines_needed(tallier, questions.groups, query.margin),
        chosen=chosen,
    )


def _differences(parts: Sequence[PartEstimate]) -> list[Difference]:
    """Pairwise, among those with the most blind lines. A model's count is compared with nothing."""
    measured = [part for part in parts if part.basis != Basis.MODEL]
    best = sorted(measured, key=lambda part: -part.lines.blind)[:_MOST_COMPARED]
    found = []
    for first, second in combinations([part for part in measured if part in best], 2):
        main, plain = (
            {a.name: difference(a.share, b.share) for a, b in pairs if a.share and b.share}
            for pairs in (
                zip(first.groups, second.groups, strict=True),
                zip(first.without_contested, second.without_contested, strict=True),
            )
        )
        found += [Difference(g, first.name, second.name, main[g], plain.get(g)) for g in main]
    return found


def estimate_word(word: Word, sheets: Sequence[Sheet], query: Query) -> WordEstimate:
    questions = questions_for(word, query.regroup)
    asked = [*questions.groups, *questions.without_contested]
    estimates, within, need_finer = [], [], {}
    for sheet in sheets:
        parts, chosen = choose(sheet, query, fields_elsewhere(sheet, sheets, query))
        if not parts[0].rows:
            continue
        own = [_estimate_part(sheet, part, questions, query, chosen) for part in parts]
        estimates += own
        within += _differences(own[1:])
        labels = {row.label for row in parts[0].rows if row.label}
        if coarse := {each for each in labels if any(q.outcome(each) == OPEN for q in asked)}:
            need_finer[sheet.corpus] = [row.id for row in parts[0].rows if row.label in coarse]
    between = _differences([each for each in estimates if each.part is None])
    contested = [sense.name for sense in word.senses if sense.contested]
    return WordEstimate(word.name, contested, estimates, between + within, need_finer)
