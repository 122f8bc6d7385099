"""Work out every share of a word, for each corpus and part, and the differences between them."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from sense_tagger.errors import SenseTaggerError
from sense_tagger.statistics.intervals import Interval
from sense_tagger.statistics.shares.advice import lines_for_margin
from sense_tagger.statistics.shares.comparisons import between_parts
from sense_tagger.statistics.shares.documents import check_documents
from sense_tagger.statistics.shares.estimator import (
    NO,
    OPEN,
    UNSURE,
    YES,
    Tally,
    estimate_lines,
    estimate_share,
    share_of,
    stacked,
    totals,
    unsampled,
)
from sense_tagger.statistics.shares.evidence import (
    PRELIMINARY_BELOW,
    Evidence,
    LineFacts,
    Standing,
    WordEvidence,
)
from sense_tagger.statistics.shares.language_models import check_codings
from sense_tagger.statistics.shares.parts import Part, Query, choose, fields_elsewhere
from sense_tagger.statistics.shares.questions import (
    Question,
    Questions,
    check_group,
    check_regrouping,
    is_the_rest,
    questions_for,
)
from sense_tagger.statistics.shares.records import (
    Basis,
    LineCounts,
    PartEstimate,
    Share,
    WordEstimate,
)
from sense_tagger.statistics.shares.tallying import Tallier
from sense_tagger.statistics.shares.trends import Series, Trend
from sense_tagger.words import Word

# Labels that are too coarse widen an interval, up to this share of the labels; then there is none.
_MOST_COARSE = 0.05
# Among many groups, the rare ones would bury the finding in a table of parts.
_FEW_GROUPS, _RARE_BELOW = 6, 0.03


def _figure(limits: Sequence[float], basis: Basis) -> Interval:
    return Interval(*map(float, limits if basis == Basis.ESTIMATE else limits[:1]))


def _model_share(tallier: Tallier, question: Question) -> float | None:
    predictions = tallier.predictions(question)
    share = np.nan if predictions[OPEN] else share_of(predictions)
    return None if np.isnan(share) else float(share)


def _model_counts(
    tallier: Tallier, questions: Sequence[Question], words: int | None
) -> Iterator[Share]:
    for question in questions:
        if (share := _model_share(tallier, question)) is None:
            yield Share(question.name, None)
        else:
            lines = Interval(float(tallier.predictions(question)[YES]))
            yield Share(question.name, Interval(share), _per_million(lines, words), share)


def _per_million(lines: Interval, words: int | None) -> Interval | None:
    return lines.scaled(1e6 / words) if words else None


def _shares(
    tallier: Tallier, questions: Sequence[Question], basis: Basis, words: int | None
) -> Iterator[Share]:
    tallies = [tallier.tally(question) for question in questions]
    every = stacked(tallies)
    figures = (np.transpose(estimate(every)) for estimate in (estimate_share, estimate_lines))
    for question, tally, share, lines in zip(questions, tallies, *figures, strict=True):
        labels = tallier.labels(question)
        found = Share(question.name, None, None, _model_share(tallier, question))
        found = replace(found, coarse_labels=int(labels[OPEN]))
        allowed = _MOST_COARSE * labels.sum() if basis == Basis.ESTIMATE else 0
        if labels[OPEN] <= allowed and not np.isnan(share[0]):
            rate = _per_million(_figure(lines, basis), words)
            found = replace(found, share=_figure(share, basis), per_million=rate)
            if labels[UNSURE]:
                low, high = (float(share_of(totals(tally.counting(UNSURE, x)))) for x in (NO, YES))
                found = replace(found, unsure_range=(low, high))
        yield found


def _count_lines(rows: Sequence[LineFacts], tally: Tally) -> LineCounts:
    standings = Counter(row.standing for row in rows)
    labels = [row.label for row in rows if row.label and row.standing != Standing.LABELLED_LATER]
    return LineCounts(
        len(rows),
        standings[Standing.COUNTED],
        standings[Standing.BLIND],
        model_labelled=sum(row.model_labelled for row in rows),
        unsure=sum(not label.senses for label in labels),
        disputed=sum(label.disputed for label in labels),
        skipped=standings[Standing.SKIPPED],
        waiting=standings[Standing.WAITING],
        unsampled=int(unsampled(tally)),
        labelled_later=standings[Standing.LABELLED_LATER],
    )


def blind_lines_needed(tallier: Tallier, groups: Sequence[Question], margin: float) -> int | None:
    """For every group's share to be within `margin` points."""
    asked = groups[:1] if len(groups) == 2 else groups
    needs = [lines_for_margin(tallier.tally(q), tallier.prospects(q), margin / 100) for q in asked]
    return None if None in needs else max(filter(None, needs), default=0)


def _is_complete(rows: Sequence[LineFacts]) -> bool:
    return all(row.label for row in rows)


def _counting_all(rows: list[LineFacts]) -> list[LineFacts]:
    """With no line left to speak for, no label can bias another's."""
    if not _is_complete(rows):
        return rows
    later, counted = Standing.LABELLED_LATER, Standing.COUNTED
    return [row._replace(standing=counted) if row.standing == later else row for row in rows]


def _estimate_part(
    evidence: Evidence,
    part: Part,
    questions: Questions,
    first: Question,
    query: Query,
    chosen: list[str],
) -> PartEstimate:
    rows, complete = _counting_all(part.rows), _is_complete(part.rows)
    tallier = Tallier(rows, evidence.is_sample)
    lines = _count_lines(rows, tallier.tally(first))
    if complete:
        basis = Basis.ESTIMATE if evidence.is_sample else Basis.COUNT
    else:
        basis = Basis.ESTIMATE if lines.blind else Basis.MODEL
    asked = (questions.groups, questions.without_contested, questions.senses)
    every = [question for some in asked for question in some]
    shares = (
        _model_counts(tallier, every, part.words)
        if basis == Basis.MODEL
        else _shares(tallier, every, basis, part.words)
    )
    groups, without_contested, senses = ([next(shares) for _ in some] for some in asked)
    documents, share = None, groups[questions.groups.index(first)].share
    if (query.documents or query.over_documents) and basis != Basis.MODEL and share:
        documents = check_documents(
            first, share, rows, tallier, evidence.documents, query.over_documents
        )
    corrected = {each.name: each.share for each in groups if basis != Basis.MODEL}
    sampled = lines.total if complete else lines.blind
    return PartEstimate(
        evidence.corpus,
        part.value,
        evidence.corpus if part.value is None else f"{evidence.corpus}: {part.label}",
        evidence.model,
        basis,
        preliminary=basis == Basis.ESTIMATE and sampled < PRELIMINARY_BELOW,
        is_sample=evidence.is_sample,
        lines=lines,
        words=part.words,
        groups=groups,
        without_contested=without_contested,
        senses=senses,
        documents=documents,
        more_blind_lines=blind_lines_needed(tallier, questions.groups, query.margin),
        chosen=chosen,
        label=part.label,
        period=part.period,
        language_models=check_codings(evidence, rows, questions.groups, corrected),
    )


def too_coarse(rows: Sequence[LineFacts], questions: Sequence[Question]) -> list[str]:
    """The ids of the lines whose label counts, and leaves one of these questions open."""
    is_complete, labelled = _is_complete(rows), (row for row in rows if row.label)
    used = [row for row in labelled if is_complete or row.standing != Standing.LABELLED_LATER]
    labels = {row.label for row in used if row.label}
    coarse = {label for label in labels if any(q.outcome(label) == OPEN for q in questions)}
    return [row.id for row in used if row.label in coarse]


def _telling(groups: list[Question], corpora: Sequence[Evidence], query: Query) -> list[Question]:
    """The group of interest comes first. Where the order is only the alphabet's, the commonest."""
    names = [each.name for each in groups]
    own = [name for name in names if not is_the_rest(name, names)]
    if len(groups) == 2 or len(own) == 1 or names[0].lower() == (query.group or "").lower():
        return groups[:1]
    answers = Counter(row.label or row.predicted for each in corpora for row in each.rows)
    lines = {q.name: sum(n for one, n in answers.items() if q.outcome(one) == YES) for q in groups}
    if own == sorted(own):
        groups = sorted(groups, key=lambda each: (each.name not in own, -lines[each.name]))
    fewest = _RARE_BELOW * sum(lines.values()) * (len(groups) > _FEW_GROUPS)
    return [groups[0], *(each for each in groups[1:] if lines[each.name] >= fewest)]


def _trends(
    evidence: Evidence, part: Part, found: PartEstimate, questions: Questions, query: Query
) -> list[Trend]:
    """A share that has no figure, or is the model's count, has no trend either."""
    rows = _counting_all([row for row in part.rows if row.id in part.years])
    if not any(row.standing == Standing.BLIND for row in rows) and not _is_complete(rows):
        return []
    series = Series(evidence, rows, part.years, query.over_documents)
    pairs = zip(questions.without_contested, found.without_contested, strict=True)
    plain = {question.name: question for question, share in pairs if share.share}
    trends = (
        series.trend(question, plain.get(question.name))
        for question, share in zip(questions.groups, found.groups, strict=True)
        if share.share
    )
    return list(filter(None, trends))


def estimate_word(word: Word, corpora: Sequence[Evidence], query: Query) -> WordEstimate:
    questions = questions_for(word, query.regroup, query.group)
    asked = [*questions.groups, *questions.without_contested]
    telling = _telling(questions.groups, corpora, query)
    estimates, within, need_finer, trends = [], [], {}, []
    for evidence in corpora:
        parts, chosen = choose(evidence, query, fields_elsewhere(evidence, corpora, query))
        if not parts[0].rows:
            continue
        own = [_estimate_part(evidence, p, questions, telling[0], query, chosen) for p in parts]
        estimates += own
        within += between_parts(own[1:])
        if any(part.period for part in parts):
            trends += _trends(evidence, parts[0], own[0], questions, query)
        if coarse := too_coarse(parts[0].rows, asked):
            need_finer[evidence.corpus] = coarse
    return WordEstimate(
        word.name,
        [sense.name for sense in word.senses if sense.contested],
        estimates,
        between_parts([each for each in estimates if each.part is None]) + within,
        need_finer,
        trends,
        [each.name for each in telling],
        query.by,
        {
            name: group
            for name, group in query.regroup.items()
            if name.lower() in word.senses_called
        },
    )


def estimate_words(evidence: WordEvidence, query: Query) -> list[WordEstimate]:
    words = [word for word, _ in evidence]
    check_regrouping(words, query.regroup)
    check_group(words, query.regroup, query.group)
    found = [estimate_word(word, corpora, query) for word, corpora in evidence]
    if not (found := [each for each in found if each.parts]):
        raise SenseTaggerError("No line meets these conditions; leave out a --where.")
    return found
