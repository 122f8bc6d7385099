"""Draw maps for a paper, with no display and no global state."""

from collections import defaultdict
from collections.abc import Sequence
from math import ceil
from pathlib import Path
from textwrap import fill, shorten
from typing import Any

from matplotlib import rc_context
from matplotlib.axes import Axes
from matplotlib.figure import Figure, SubFigure
from matplotlib.lines import Line2D
from matplotlib.path import Path as Outline

from sense_tagger.report.drawing import STYLE, save_figure
from sense_tagger.report.maps.marks import INK, PLAIN, Finish, Mark, finishes_for, marks_for
from sense_tagger.report.maps.projection import Panel, WordMap
from sense_tagger.report.uses import Level

_MOST_ACROSS = 3
# In inches.
_PANEL, _LEGEND, _CAPTION, _LEGEND_ROW = 4.0, 2.2, 0.5, 0.19
_POINTS_A_PIXEL = 0.65


def _look(mark: Mark, finish: Finish, scale: float = 1.0) -> dict[str, Any]:
    reach = max(abs(value) for corner in mark.shape for value in corner)
    return {
        "linestyle": "none",
        "marker": Outline([*mark.shape, mark.shape[0]], closed=True),
        "markersize": 2 * _POINTS_A_PIXEL * finish.radius * reach * scale,
        "markerfacecolor": mark.colour if finish.filled else "white",
        "markeredgecolor": INK if finish.edged else mark.colour,
        "markeredgewidth": 0.4 * finish.edged if finish.filled else 0.9,
        "alpha": finish.opacity,
    }


def _draw_panel(
    axes: Axes, panel: Panel, level: Level, marks: dict[str, Mark], finishes: dict[str, Finish]
) -> None:
    for source, finish in finishes.items():
        layers = defaultdict(list)
        rows = [(n, use) for n, use in enumerate(panel.drawn.uses) if use.source == source]
        for place, (row, use) in enumerate(rows):
            # In eight turns, or the answer drawn last would hide the others.
            layers[place % 8, marks[use.answer(level)]].append(row)
        for turn, mark in sorted(layers, key=lambda layer: layer[0]):
            axes.plot(*panel.points[layers[turn, mark]].T, **_look(mark, finish))


def _legend(marks: dict[str, Mark], finishes: dict[str, Finish]) -> list[tuple[Line2D, str]]:
    solid = Finish("", 4, True, False, 1)
    entries = [(_look(mark, solid), mark.name) for mark in dict.fromkeys(marks.values())]
    entries.append(({"linestyle": "none"}, ""))
    entries += [(_look(PLAIN, each, 1.25), each.name) for each in reversed(finishes.values())]
    return [(Line2D([], [], **look), shorten(name, 40, placeholder="…")) for look, name in entries]


def _grid(found: WordMap) -> tuple[int, int]:
    rows = ceil(len(found.panels) / _MOST_ACROSS)
    return rows, ceil(len(found.panels) / rows)


def _draw_word(figure: SubFigure, found: WordMap, level: Level) -> None:
    marks, finishes = marks_for(found, level), finishes_for(found)
    rows, columns = _grid(found)
    grid = figure.subplots(rows, columns, sharex=True, sharey=True, squeeze=False)
    for axes, panel in zip(grid.flat, found.panels, strict=False):
        _draw_panel(axes, panel, level, marks, finishes)
        axes.set_title(fill(f"‘{found.word.name}’ in {panel.drawn.corpus}", 45), loc="left")
        axes.set_xlabel(found.axis_names[0])
    for axes in grid.flat[len(found.panels) :]:
        axes.set_axis_off()
    for axes in grid[:, 0]:
        axes.set_ylabel(found.axis_names[1])
    handles, names = zip(*_legend(marks, finishes), strict=True)
    grid[0, -1].legend(
        handles, names, loc="upper left", bbox_to_anchor=(1, 1), frameon=False, handletextpad=0.2
    )
    figure.supxlabel(fill(found.caption, 65 * columns + 30), x=0.01, ha="left", fontsize=7.5)


def draw_maps(path: Path, maps: Sequence[WordMap], level: Level) -> None:
    """A row for each word, and in it a panel for each corpus."""
    heights = [
        max(_PANEL * _grid(each)[0], _LEGEND_ROW * (len(set(marks_for(each, level).values())) + 7))
        + _CAPTION
        for each in maps
    ]
    width = _PANEL * max(_grid(each)[1] for each in maps) + _LEGEND
    with rc_context(STYLE):
        figure = Figure((width, sum(heights)), layout="constrained")
        parts = figure.subfigures(len(maps), height_ratios=heights, squeeze=False)
        for part, found in zip(parts.flat, maps, strict=True):
            _draw_word(part, found, level)
        save_figure(figure, path)
