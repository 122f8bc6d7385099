"""The tables of an estimate as ready text, for the console, a page and LaTeX alike.

Each takes words that share a group. A column that would say nothing is left out.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from sense_tagger.report.figures import (
    NO_FIGURE,
    count,
    group_text,
    listed,
    percent,
    points_text,
    rate_text,
    share_text,
    with_limits,
)
from sense_tagger.report.language_model_text import kappa_text, name_of
from sense_tagger.report.share_sentences import Words, by_text, corpus_names, trend_scope
from sense_tagger.report.uses import without_folders
from sense_tagger.statistics.shares.comparisons import between_words, telling_groups
from sense_tagger.statistics.shares.evidence import PRELIMINARY_BELOW
from sense_tagger.statistics.shares.periods import year_text
from sense_tagger.statistics.shares.records import (
    Basis,
    Difference,
    PartEstimate,
    Share,
    WordEstimate,
)

MODEL_MARK = "†"
_PLAIN = "without contested"
_MOST_DIFFERENCES = 30


class Behind(NamedTuple):
    """The lines that a figure is about."""

    word: str
    part: PartEstimate
    group: str | None = None
    sense: str | None = None


@dataclass(frozen=True)
class TextTable:
    title: str
    header: list[str]
    rows: list[list[str]]
    # So many columns, from the left, hold names. The others hold figures.
    names: int
    notes: list[str]
    # By row. A difference has two.
    behind: list[tuple[Behind, ...]]


class Row(NamedTuple):
    """Cells, each with its heading. A column of None is left out."""

    names: Sequence[tuple[str, str | None]]
    figures: Sequence[tuple[str, str]]
    behind: tuple[Behind, ...] = ()


def text_table(title: str, rows: Iterable[Row], notes: Iterable[str] = ()) -> TextTable:
    given = list(rows)
    cells = [[*row.names, *row.figures] for row in given]
    if not cells:
        return TextTable(title, [], [], 0, [], [])
    used = [
        place
        for place, column in enumerate(zip(*cells, strict=True))
        if any(cell not in (None, "", NO_FIGURE) for _, cell in column)
    ]
    return TextTable(
        title,
        [cells[0][place][0] for place in used],
        [[without_folders(row[place][1] or "") for place in used] for row in cells],
        sum(place < len(given[0].names) for place in used),
        list(notes),
        [row.behind for row in given],
    )


def _place(words: Words, word: str, corpus: str) -> list[tuple[str, str | None]]:
    several = len(corpus_names(words)) > 1
    return [("word", word if len(words) > 1 else None), ("corpus", corpus if several else None)]


def contested_text(words: Words) -> str:
    return listed(list(dict.fromkeys(sense for word in words for sense in word.contested)))


def _notes(words: Words) -> Iterator[str]:
    parts = [part for word in words for part in word.parts]
    bases = {part.basis for part in parts}
    if Basis.ESTIMATE in bases:
        yield "Brackets give 95% intervals."
    if any(part.preliminary for part in parts):
        yield f"* Preliminary: fewer than {PRELIMINARY_BELOW} blind lines."
    if Basis.COUNT in bases:
        yield "A share with no interval and no mark is a plain count of labels."
    if any(part.basis == Basis.MODEL and each.share for part in parts for each in part.groups):
        yield f"{MODEL_MARK} The model's count, which no blind line has corrected."
    if contested := contested_text(words):
        yield f"Contested: {contested}."


def _marked(part: PartEstimate, share: Share | None) -> str:
    mark = MODEL_MARK if part.basis == Basis.MODEL else "*" * part.preliminary
    return share_text(share) + (mark if share and share.share else "")


def _if_uncorrected(part: PartEstimate, figure: str) -> str:
    """A column may be printed apart from the share, and must not pass for corrected there."""
    return figure + MODEL_MARK * (part.basis == Basis.MODEL and figure != NO_FIGURE)


def share_table(
    words: Words, more: Mapping[str, Callable[[PartEstimate], str]] | None = None
) -> TextTable:
    """A row for each word, corpus, part and group. `more` adds columns."""
    by, groups = by_text(words), telling_groups(words)
    if len(words) == 1 and not by:
        groups = list(dict.fromkeys([*groups, *(each.name for each in words[0].parts[0].groups)]))
    rows: list[Row] = []
    shown = [(word, part) for word in words for part in word.parts]
    if len(words) > 1:
        # Where a field describes the words, such as their class, each is its own only part.
        shown = [(w, p) for w, p in shown if p.part or len(w.parts_of(p.corpus)) != 1]
    some_blind = any(0 < part.lines.blind < part.lines.total for _, part in shown)
    for word, part in shown:
        names = [
            *_place(words, word.word, part.corpus),
            (by, (part.label or "all") if by else None),
        ]
        about = [
            ("lines", f"{part.lines.total:,}"),
            ("blind", f"{part.lines.blind:,}" if part.lines.blind and some_blind else NO_FIGURE),
            *((name, tell(part)) for name, tell in (more or {}).items()),
        ]
        # A word that lacks these groups keeps its row, or it would seem to have been forgotten.
        for share in list(filter(None, map(part.group, groups))) or [Share(groups[0], None)]:
            figures = [
                ("share" if len(groups) > 1 else share.name, _marked(part, share)),
                (_PLAIN, _if_uncorrected(part, share_text(part.uncontested(share.name)))),
                ("per million words", _if_uncorrected(part, rate_text(share))),
            ]
            group = ("group", share.name if len(groups) > 1 else None)
            behind = Behind(word.word, part, share.name)
            rows.append(Row([*names, group], [*figures, *about], (behind,)))
            names, about = [(name, "") for name, _ in names], [(name, "") for name, _ in about]
    every, notes = dict.fromkeys(x.name for w in words for x in w.parts[0].groups), [*_notes(words)]
    if len(every) > 2 and (others := [name for name in every if name not in groups]):
        notes.append(f"Other groups: {listed(others)}.")
    title = "Shares" if len(groups) > 1 else f"The {group_text(groups[0])} share"
    return text_table(title + f", by {by}" * bool(by), rows, notes)


def sense_table(words: Words) -> TextTable:
    """For whole corpora. A sense that no label tells from the others of its group has no row."""
    rows: list[Row] = []
    coarse = set()
    for word in words:
        for part in word.wholes:
            for each in part.senses:
                rate = _if_uncorrected(part, rate_text(each))
                figures = [("share", _marked(part, each)), ("per million words", rate)]
                if each.share:
                    names = [*_place(words, word.word, part.corpus), ("sense", each.name)]
                    rows.append(Row(names, figures, (Behind(word.word, part, sense=each.name),)))
                elif each.coarse_labels:
                    coarse.add(each.name)
    notes = [f"Finer labels are needed for {listed(sorted(coarse))}."] * bool(coarse)
    return text_table("Senses", rows, notes)


def trend_table(words: Words) -> TextTable:
    groups = telling_groups(words)
    shown = [(w, t) for w in words for group in groups for t in w.trends if t.name == group]
    rows = (
        Row(
            [*_place(words, word.word, trend.corpus), ("group", trend.name)],
            [
                ("years", f"{year_text(trend.first_year)} to {year_text(trend.last_year)}"),
                ("points a century", points_text(trend.per_century)),
                (_PLAIN, points_text(trend.without_contested)),
                ("in these texts", points_text(trend.in_these_texts) * trend.over_documents),
            ],
            (Behind(word.word, word.part_named(trend.corpus), trend.name),),
        )
        for word, trend in shown
    )
    scopes = dict.fromkeys(trend_scope(trend) for _, trend in shown)
    notes = [f"The least-squares change in share over all lines, {'; or '.join(scopes)}."]
    left_out = {(w.word, t.corpus): w.part_named(t.corpus).lines.total - t.lines for w, t in shown}
    if undated := sum(left_out.values()):
        notes.append(f"It leaves out {count(undated, 'line')} with no year.")
    return text_table("Trend", rows, notes)


def _difference_row(
    found: Difference,
    names: list[tuple[str, str | None]],
    group: bool,
    sides: Iterable[tuple[WordEstimate, str]],
) -> Row:
    return Row(
        [*names, ("group", found.group if group else None)],
        [
            ("first less second", points_text(found.difference)),
            (_PLAIN, points_text(found.without_contested)),
        ],
        tuple(Behind(word.word, word.part_named(part), found.group) for word, part in sides),
    )


def _difference_notes(words: Words, shown: Sequence[Difference]) -> list[str]:
    notes = []
    if any(each.difference.low is not None for each in shown):
        many = " Among many, one in twenty can leave it out by chance." * (len(shown) > 5)
        notes.append(f"Where an interval includes 0, these labels show no difference.{many}")
    if any(part.documents and part.documents.over_documents for w in words for part in w.parts):
        notes.append("These are for these texts, and not for other documents like them.")
    return notes


def _in_points(groups: Sequence[str], between: str = "") -> str:
    named = f" in the {group_text(groups[0])} share" if len(groups) == 1 else ""
    return f"Differences{between}{named}, in points"


def difference_table(words: Words) -> TextTable:
    """Between each word's corpora, and between its parts."""
    groups, several = telling_groups(words), len(corpus_names(words)) > 1
    rows, shown, left_out = [], [], False
    for word in words:
        short = {part.name: part.name if several else part.label for part in word.parts}
        for each in (each for group in groups for each in word.differences if each.group == group):
            names = [("word", word.word if len(words) > 1 else None)]
            names += [("first", short[each.first]), ("second", short[each.second])]
            sides = ((word, each.first), (word, each.second))
            rows.append(_difference_row(each, names, len(groups) > 1, sides))
            shown.append(each)
        compared = {name for each in word.differences for name in (each.first, each.second)}
        measured = [part for part in word.parts if part.part and part.basis != Basis.MODEL]
        if not any(part.period for part in word.parts):
            left_out |= len(measured) > 1 and any(part.name not in compared for part in measured)
    notes = ["Only the parts with the most blind lines are compared."] * left_out
    return text_table(_in_points(groups), rows, _difference_notes(words, shown) + notes)


def word_difference_table(words: Words) -> TextTable:
    """Where all would be too many, it narrows them step by step."""
    groups, corpora = telling_groups(words), corpus_names(words)
    found = between_words(words)
    shown = every = [each for group in groups for each in found if each.group == group]
    steps: Sequence[Callable[[Difference], bool]] = (
        lambda each: each.group == every[0].group,
        lambda each: each.within in corpora,
        lambda each: each.first == every[0].first,
    )
    for keeps in steps:
        if len(shown) > _MOST_DIFFERENCES:
            shown = list(filter(keeps, shown)) or shown
    groups = list(dict.fromkeys(each.group for each in shown))
    notes = ["These are some of them; a table saved as CSV or xlsx has all."] * (shown != every)
    short = {p.name: p.name if corpora[1:] else p.label or "all" for w in words for p in w.parts}
    varies = len({each.within for each in shown}) > 1 or len(corpora) > 1
    rows, named = [], {word.word: word for word in words}
    for each in shown:
        names = [("first", each.first), ("second", each.second)]
        within = ("in", short[each.within] if varies and each.within else None)
        sides = ((named[name], each.within or "") for name in (each.first, each.second))
        rows.append(_difference_row(each, [*names, within], len(groups) > 1, sides))
    return text_table(
        _in_points(groups, " between words"), rows, _difference_notes(words, shown) + notes
    )


def language_model_table(words: Words) -> TextTable:
    by, groups = by_text(words), telling_groups(words)
    rows: list[Row] = []
    for word, part in [(each, part) for each in words for part in each.parts]:
        for check in (each for each in part.language_models if each.checked):
            names = [*_place(words, word.word, part.corpus), ("model", name_of(check))]
            names.append((by, (part.label or "all") if by else None))
            about = [("accuracy", with_limits(check.accuracy)), ("kappa", kappa_text(check))]
            about.append(("checked", f"{check.checked:,}"))
            for group in [each for each in groups if each in check.counts] or groups[:1]:
                named = ("group", group if group in check.counts else None)
                figures = [("its count", percent(check.counts.get(group)))]
                figures.append(("bias", points_text(check.bias.get(group))))
                behind = Behind(word.word, part, group)
                rows.append(Row([*names, named], [*figures, *about], (behind,)))
                names, about = [(x, "") for x, _ in names], [(x, "") for x, _ in about]
    notes = ["Bias is its count less the corrected share, in points."]
    return text_table("Model-labelled labels against people's", rows, notes)


def comparison_tables(words: Words) -> list[TextTable]:
    tables = (trend_table, word_difference_table, difference_table, language_model_table)
    return [table for make in tables if (table := make(words)).rows]
