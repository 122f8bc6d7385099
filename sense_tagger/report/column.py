"""A figure as wide as a journal's column, whose text wraps and whose height follows from it."""

from typing import Any, cast

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties
from matplotlib.lines import Line2D
from matplotlib.textpath import text_to_path
from matplotlib.transforms import Affine2D, ScaledTranslation

from sense_tagger.corpus.metadata import printable
from sense_tagger.report.figures import curly
from sense_tagger.report.uses import without_folders

# In points. The width is 84 mm.
_WIDTH, _EDGE, GAP, TICKS = 238, 3, 5, 19
TEXT, SMALL, _LEADING = 8, 7, 1.3


def text_length(text: str, size: float, weight: str = "normal") -> float:
    font = FontProperties(size=size, weight=weight)
    return text_to_path.get_text_width_height_descent(text, font, ismath=False)[0]


def shortened(text: str, width: float, size: float = TEXT) -> str:
    """From the middle, since titles often differ only at their ends."""
    text = whole = printable(without_folders(text))
    kept = min(len(whole), 200)
    while (length := text_length(text, size)) > width and kept > 3:
        kept = min(kept - 1, int(kept * width / length) + 1)
        text = f"{whole[: kept - kept // 3].rstrip()}…{whole[-(kept // 3) :].lstrip()}"
    return text


class Column:
    """Lays things out from the top down, in points, and then knows how tall the figure is."""

    def __init__(self) -> None:
        self.figure, self.top = Figure(), float(_EDGE)
        self._axes: list[tuple[Axes, float, float, float]] = []
        # Points from the top left corner, whatever the height comes to.
        down = ScaledTranslation(0, 1, cast(Affine2D, self.figure.transFigure))
        self._points = Affine2D().scale(1 / 72, -1 / 72) + self.figure.dpi_scale_trans + down

    def write(self, text: str, size: float, left: float = _EDGE, **look: Any) -> None:
        room, lines = _WIDTH - _EDGE - left, [""]
        for word in curly(printable(text)).split():
            word, joined = shortened(word, room * 0.85, size), f"{lines[-1]} {word}".strip()
            if text_length(joined, size, look.get("weight", "normal")) <= room * 0.98:
                lines[-1] = joined
            else:
                lines.append(word)
        for line in filter(None, lines):
            self.figure.text(left, self.top + size, line, size=size, transform=self._points, **look)
            self.top += size * _LEADING

    def key(self, text: str, **look: Any) -> None:
        middle = self.top + SMALL * 0.65
        line = Line2D([_EDGE, 13, 23], [middle] * 3, transform=self._points, markevery=[1], **look)
        self.figure.add_artist(line)
        self.write(text, SMALL, left=28)

    def axes(self, left: float, height: float) -> Axes:
        axes = self.figure.add_axes((0, 0, 1, 1))
        self._axes.append((axes, left, self.top + GAP, height))
        self.top += GAP + height + TICKS
        return axes

    def finished(self) -> Figure:
        tall = self.top + _EDGE
        self.figure.set_size_inches(_WIDTH / 72, tall / 72)
        for axes, left, top, height in self._axes:
            width = _WIDTH - left - 14
            axes.set_position(
                (left / _WIDTH, 1 - (top + height) / tall, width / _WIDTH, height / tall)
            )
        return self.figure
