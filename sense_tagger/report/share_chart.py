"""Draw shares for a paper: one column wide, and with nothing told by colour alone."""

import io
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from matplotlib import rc_context
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.ticker import MaxNLocator

from sense_tagger.report.column import GAP, SMALL, TEXT, TICKS, Column, shortened, text_length
from sense_tagger.report.drawing import STYLE, save_figure
from sense_tagger.report.figures import count, listed, points_text
from sense_tagger.report.share_sentences import (
    Words,
    by_text,
    conditions,
    corpus_names,
    subject,
    trend_scope,
)
from sense_tagger.report.text_tables import Behind, contested_text
from sense_tagger.statistics.intervals import Interval
from sense_tagger.statistics.shares.comparisons import families, telling_groups
from sense_tagger.statistics.shares.periods import Period, year_text
from sense_tagger.statistics.shares.records import Basis, PartEstimate, Share, WordEstimate
from sense_tagger.statistics.shares.trends import Trend

# In points.
_TITLE, _LONGEST_LABEL, _ROW, _DOUBLE_ROW, _TIME_PANEL = 8.5, 100, 12, 15, 115
# Further groups are left to the table, once a chart is as tall as a page.
_TALLEST = 640
_INK, _GREY = "#111111", "#666666"
# Series on one time axis differ in lightness, marker and dashes.
_SERIES = (("#111111", "o", "-"), ("#0072b2", "s", "--"), ("#e69f00", "^", "-."))
_MARKS: dict[str, dict[str, Any]] = {
    "all uses": {},
    "without contested": {"markerfacecolor": "white"},
    "the model's count": {"fillstyle": "left", "markerfacecoloralt": "white", "markersize": 5},
    "model-labelled count": {"marker": "D", "markerfacecolor": "white", "markersize": 3.5},
}


# The address that a point leads to, if any.
Link = Callable[[Behind], str | None]


class _Row(NamedTuple):
    label: str
    part: PartEstimate
    share: Share | None
    url: str | None


class _Series(NamedTuple):
    name: str
    rows: list[_Row]
    trend: Trend | None


@dataclass(frozen=True)
class _Panel:
    """Rows of shares, or series of them in time."""

    heading: str
    rows: Sequence[_Row] = ()
    series: Sequence[_Series] = ()

    @property
    def every_row(self) -> list[_Row]:
        return [*self.rows, *(row for each in self.series for row in each.rows)]

    @property
    def height(self) -> float:
        if self.series:
            return _TIME_PANEL
        doubled = any(len(list(_marks(row))) > 1 for row in self.rows)
        return len(self.rows) * (_DOUBLE_ROW if doubled else _ROW)


def _marks(row: _Row, contested: bool = True) -> Iterator[tuple[str, Interval]]:
    """The kind of each mark in a row, and its figure."""
    part, share = row.part, row.share
    if not (share and share.share):
        return
    if part.basis == Basis.MODEL:
        yield "the model's count", share.share
        return
    yield "all uses", share.share
    if contested and (plain := part.uncontested(share.name)) and plain.share:
        yield "without contested", plain.share
    counting = [each for each in part.language_models if share.name in each.counts]
    if len(counting) == 1:
        yield "model-labelled count", Interval(counting[0].counts[share.name])


def _panels(family: Words, link: Link | None) -> Iterator[list[_Panel]]:
    """Those of each group in turn."""
    groups, corpora = telling_groups(family), corpus_names(family)

    def row(label: str, word: WordEstimate, part: PartEstimate, group: str) -> _Row:
        url = link(Behind(word.word, part, group)) if link else None
        return _Row(label, part, part.group(group), url)

    if len(family) == 1 == len(family[0].parts):
        (part,) = family[0].parts
        names = dict.fromkeys([*groups, *(each.name for each in part.groups)])
        yield [_Panel("", [row(name, family[0], part, name) for name in names])]
        return

    def name(word: WordEstimate, part: PartEstimate) -> list[str]:
        return [word.word] * (len(family) > 1) + [part.corpus] * (len(corpora) > 1)

    for group in groups:
        rows, series = [], []
        for word, whole in ((w, p) for w in family for p in w.wholes if p.group(group)):
            own = [part for part in word.parts if part.corpus == whole.corpus]
            if dated := [row("", word, part, group) for part in own if part.period]:
                trends = (t for t in word.trends if (t.corpus, t.name) == (whole.corpus, group))
                series.append(_Series(" in ".join(name(word, whole)), dated, next(trends, None)))
            else:
                labels = (", ".join(name(word, p)) or "all" if p is whole else p.label for p in own)
                rows += [row(x or "", word, p, group) for x, p in zip(labels, own, strict=True)]
        if len(family) > 1 == len(corpora) and not by_text(family):
            rows.sort(
                key=lambda row: -row.share.share.value if row.share and row.share.share else 1
            )
        step = len(_SERIES) if len(series) <= len(_SERIES) else 1
        panels = [_Panel(group, series=series[n : n + step]) for n in range(0, len(series), step)]
        yield panels + [_Panel(group, rows)] * bool(rows)


def _look(kind: str, colour: str = _INK, marker: str = "o") -> dict[str, Any]:
    plain = {"color": colour, "marker": marker, "markersize": 4, "markeredgewidth": 0.9}
    return plain | {"linestyle": "none", "clip_on": False, "zorder": 3} | _MARKS[kind]


def _top(panels: Sequence[_Panel]) -> float:
    """Where every share is small, the axes stop short of 100%. They always start at 0."""
    marks = (found for panel in panels for row in panel.every_row for _, found in _marks(row))
    most = max((found.high or found.value for found in marks), default=1)
    return next((top for top in (0.04, 0.2, 0.4) if most <= top), 1)


def _scale(axis: Axis, top: float) -> tuple[float, float]:
    axis.set_ticks([top * n / 4 for n in range(5)], [f"{top * n / 4:.0%}" for n in range(5)])
    axis.grid(color="#d9d9d9", linewidth=0.5)
    return 0, top


def _draw_rows(column: Column, panel: _Panel, top: float, left: float) -> None:
    axes, rows = column.axes(left, panel.height), panel.rows
    for place, row in enumerate(rows):
        marks = list(_marks(row))
        for number, (kind, found) in enumerate(marks):
            y = place + (number - (len(marks) - 1) / 2) * 0.7 / max(len(marks), 2)
            if found.low is not None and found.high is not None:
                axes.plot([found.low, found.high], [y, y], color=_INK, linewidth=0.9)
            axes.plot(found.value, y, url=row.url, **_look(kind))
        if not marks:
            axes.text(0.01, place, "no figure", size=SMALL, color=_GREY, va="center")
    axes.set_yticks(range(len(rows)), [shortened(row.label, _LONGEST_LABEL) for row in rows])
    if any(row.part.part is not None for row in rows):
        for label, row in zip(axes.get_yticklabels(), rows, strict=True):
            label.set_fontweight("bold" if row.part.part is None else "normal")
    axes.set(xlim=_scale(axes.xaxis, top), ylim=(len(rows) - 0.5, -0.5))
    axes.tick_params("y", length=0)
    axes.spines["left"].set_visible(False)


def _draw_series(axes: Axes, series: _Series, number: int, shift: float) -> None:
    colour, marker, dashes = _SERIES[number]
    small: dict[str, Any] = {"markersize": 2.2} if len(series.rows) > 30 else {}
    for row in series.rows:
        for kind, found in _marks(row, contested=False):
            x = (period.first + period.last) / 2 + shift if (period := row.part.period) else 0
            if found.low is not None and found.high is not None:
                axes.plot([x, x], [found.low, found.high], color=colour, linewidth=0.8)
            axes.plot(x, found.value, url=row.url, **_look(kind, colour, marker) | small)
    if trend := series.trend:
        years = [trend.first_year, trend.last_year]
        axes.plot(years, list(map(trend.fitted, years)), dashes, color=colour, linewidth=1.1)


def _draw_time(column: Column, panel: _Panel, top: float, periods: Sequence[Period]) -> None:
    axes, first, last = column.axes(34, panel.height), min(periods), max(periods)
    length, span = first.years, last.last + 1 - first.first
    for number, series in enumerate(panel.series):
        shift = (number - (len(panel.series) - 1) / 2) * min(length / 4, span / 50)
        _draw_series(axes, series, number, shift)
        colour, marker, dashes = _SERIES[number]
        told = [series.name] * bool(series.name)
        if trend := series.trend:
            slope = points_text(trend.per_century).replace("-", "−")
            told = [*(told or ["trend"]), f"{slope} points a century"]
        if told:
            look = _look("all uses", colour, marker) | {"linestyle": dashes if trend else "none"}
            column.key(": ".join(told), linewidth=1.1, **look)
    axes.set(xlim=(first.first - 0.5, last.last + 1), ylim=_scale(axes.yaxis, top))
    if span <= 6 * length and length > 1:
        axes.set_xticks(range(first.first, last.last + 2, length))
    else:
        axes.xaxis.set_major_locator(MaxNLocator(5, steps=[1, 2, 5], integer=True))
    axes.xaxis.set_major_formatter(lambda year, _: year_text(int(year)))


def _caption(family: Words, panels: Sequence[_Panel]) -> Iterator[str]:
    series = [each for panel in panels for each in panel.series]
    rows = [row for panel in panels for row in panel.every_row]
    if series and (period := series[0].rows[0].part.period) and period.years > 1:
        yield f"Each point is a period of {period.years} years."
    if any(row.part.basis == Basis.ESTIMATE for row in rows):
        yield "Bars are 95% intervals."
    if any(row.part.basis == Basis.COUNT for row in rows):
        yield "A point with no bar is a plain count of labels."
    if scopes := dict.fromkeys(trend_scope(each.trend) for each in series if each.trend):
        yield f"The trend is by least squares over all lines, {'; or '.join(scopes)}."
    parts = [part for word in family for part in word.parts if part.part and not part.period]
    if series and (undated := sum(part.lines.total for part in parts)):
        yield f"Left out for having no year: {count(undated, 'line')}."


def _draw_family(column: Column, family: Words, link: Link | None) -> None:
    panels, left_out = list[_Panel](), []
    for own in _panels(family, link):
        if panels and sum(each.height + 2 * TICKS for each in panels + own) > _TALLEST:
            left_out.append(own[0].heading)
        else:
            panels += own
    by, top = by_text(family), _top(panels)
    column.write(subject(family) + f", by {by}" * bool(by), _TITLE, weight="bold")
    column.write(" ".join(conditions(family)), SMALL)
    rows = [row for panel in panels for row in panel.rows]
    dated = [row for panel in panels for each in panel.series for row in each.rows]
    longest = max(
        (text_length(shortened(row.label, _LONGEST_LABEL), TEXT) for row in rows), default=0
    )
    for panel in panels:
        column.top += GAP
        column.write(f"Share of uses{f': {panel.heading}' * bool(panel.heading)}", TEXT)
        if panel.series:
            _draw_time(column, panel, top, [row.part.period for row in dated if row.part.period])
        else:
            _draw_rows(column, panel, top, 1.15 * longest + 8)
    kinds = {kind for row in rows for kind, _ in _marks(row)}
    kinds |= {kind for row in dated for kind, _ in _marks(row, contested=False)}
    texts = {
        "all uses": "corrected by blind lines" if "model-labelled count" in kinds else "all uses",
        "without contested": f"without the contested senses: {contested_text(family)}",
        "the model's count": "the model's count, which no blind line has corrected",
        "model-labelled count": "the language model's own count",
    }
    for kind in (kind for kind in _MARKS if kind in kinds and kinds != {"all uses"}):
        column.key(texts[kind], **_look(kind))
    unshown = [f"Not shown: {listed(left_out)}."] * bool(left_out)
    column.write(" ".join([*_caption(family, panels), *unshown]), SMALL)


def chart_files(
    words: Words, suffixes: Iterable[str], link: Link | None = None
) -> dict[str, bytes]:
    """One chart in each format. Words that share a group share their panels."""
    sizes = {"font.size": TEXT, "xtick.labelsize": SMALL + 0.5, "axes.linewidth": 0.6}
    with rc_context(STYLE | sizes):
        column = Column()
        for number, family in enumerate(families(words)):
            column.top += 3 * GAP * bool(number)
            _draw_family(column, family, link)
        # Journals ask for 600 dots an inch. A very tall picture gets fewer, to bound its memory.
        figure, dpi = column.finished(), int(min(600, 72 * 20_000 / column.top))
        streams = {suffix: io.BytesIO() for suffix in suffixes}
        for suffix, stream in streams.items():
            save_figure(figure, stream, suffix, dpi)
    return {suffix: stream.getvalue() for suffix, stream in streams.items()}
