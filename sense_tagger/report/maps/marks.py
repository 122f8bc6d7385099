"""How a point looks. Each answer has a shape as well as a colour, for print and for all eyes."""

from collections import Counter
from dataclasses import dataclass
from math import cos, sin, tau

from sense_tagger.lines import HUMAN, MODEL, MODEL_LABELLED
from sense_tagger.report.maps.projection import WordMap
from sense_tagger.report.uses import NO_ANSWER, SOURCES, UNDECIDED, Level, in_order

Shape = tuple[tuple[float, float], ...]

INK = "#1c2430"
_GREY = "#8a8f98"
# Okabe and Ito's colours, without the yellow that is lost on white.
_COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000")
_MOST_MARKS = 20
_RARER = "all rarer ones"


def _polygon(corners: int, *radii: float, turn: float = 0.0) -> Shape:
    angles = [tau * (corner + turn) / corners for corner in range(corners)]
    return tuple(
        (round(radius * sin(angle), 2), round(radius * cos(angle), 2))
        for angle, radius in zip(angles, radii * corners, strict=False)
    )


# Six shapes and seven colours repeat no pair within 42 marks.
_SHAPES = (
    _polygon(16, 1.0),
    _polygon(3, 1.35),
    _polygon(4, 1.22, turn=0.5),
    _polygon(4, 1.25),
    _polygon(3, 1.35, turn=0.5),
    _polygon(10, 1.45, 0.68),
)


@dataclass(frozen=True)
class Mark:
    name: str
    colour: str
    # Corners round (0, 0), with y upwards.
    shape: Shape


@dataclass(frozen=True)
class Finish:
    """What tells where an answer came from."""

    name: str
    # In CSS pixels.
    radius: float
    filled: bool
    # Whether it has an outline in ink.
    edged: bool
    opacity: float


# In the order of drawing, so that labels lie on top.
FINISHES = {
    NO_ANSWER: Finish(SOURCES[NO_ANSWER], 1.6, True, False, 0.35),
    MODEL: Finish(SOURCES[MODEL], 2.2, True, False, 0.4),
    MODEL_LABELLED: Finish(SOURCES[MODEL_LABELLED], 3.2, False, False, 1.0),
    HUMAN: Finish(SOURCES[HUMAN], 3.2, True, True, 0.9),
}
PLAIN = Mark("", _GREY, _SHAPES[0])


def marks_for(found: WordMap, level: Level) -> dict[str, Mark]:
    """By answer, in the order of the legend. Rare answers share a mark where there are many."""
    counts = Counter(use.answer(level) for panel in found.panels for use in panel.drawn.uses)
    names = in_order(found.word, level, counts)
    decided = [name for name in names if name not in UNDECIDED]
    # Where colours must repeat, the commonest answers get one each.
    crowded = len(decided) > len(_COLOURS)
    ranked = sorted(decided, key=lambda name: -counts[name])[:_MOST_MARKS] if crowded else decided
    own = {
        name: Mark(name, _COLOURS[place % len(_COLOURS)], _SHAPES[place % len(_SHAPES)])
        for place, name in enumerate(ranked)
    }
    marks = {name: own[name] for name in decided if name in own}
    marks |= {name: Mark(_RARER, _GREY, _SHAPES[3]) for name in decided if name not in own}
    undecided = zip(reversed(UNDECIDED), _SHAPES, strict=False)
    return marks | {name: Mark(name, _GREY, shape) for name, shape in undecided if name in counts}


def finishes_for(found: WordMap) -> dict[str, Finish]:
    sources = {use.source for panel in found.panels for use in panel.drawn.uses}
    return {source: finish for source, finish in FINISHES.items() if source in sources}
