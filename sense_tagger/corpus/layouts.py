"""The layouts of tables that we know: names for columns, and shapes for tables without names."""

import re
from collections.abc import Callable, Sequence
from statistics import median
from typing import NamedTuple, TypeVar

from sense_tagger.tables.table import DROP_DOWN

Item = TypeVar("Item")

# The names that each field goes by, the surest first.
NAMES = {
    "text": (
        *("text", "sentence", "concordance line", "concordance", "context", "passage", "content"),
        *("tagged concordance line",),
    ),
    "left": ("left", "left context", "context before", "before", "pre", "tagged context before"),
    "hit": (
        *("target", "hit", "kwic", "query item", "node", "keyword", "match", "R0"),
        *("tagged query item",),
    ),
    "right": ("right", "right context", "context after", "after", "post", "tagged context after"),
    "id": ("line id", "id"),
    "doc": (
        *("doc", "document", "doc file name", "file", "file name", "text id", "reference"),
        *("doc id", "docname", "doc index", "ref", "refs"),
    ),
    "sense": ("sense", "label"),
    "annotator": ("annotator", "coder"),
    "offsets": ("offsets", "indexes target token", "target offsets", "target span", "span"),
} | {
    name: (name,)
    for name in (
        *("start", "end", "corpus", "word", "group", "perceptual", "source", "probability"),
        *(DROP_DOWN, "time", "guideline", "pre_label", "given_group", "role", "settles"),
        *("in_note", "random_corpus", "licensed", "title", "author", "year", "genre"),
    )
}
# Where Doccano's older exports have the text. In other tables, "data" could be anything.
OLD_DOCCANO_TEXT = "data"
# Columns that only a concordancer writes, when it keeps each line in one piece.
CONCORDANCE_HEADERS = (
    ("concordance line",),
    ("tagged concordance line",),
    ("concordance",),
    ("reference", "sentence"),
)
# CQPweb's line has as many tokens before its hit as after it.
CENTRED_HEADER = "number of hit"

MARKED_TARGET = re.compile(
    r"<<< ?([^<>]{1,200}?) ?>>>|(?<!\S)\.X-(\S+)|<(?:coll|kwic)> ?([^<>]{1,200}?) ?</(?:coll|kwic)>"
)
# Sketch Engine's mark is one only in a column that is full of them, since "a < b > c" is text.
ANGLED_TARGET = re.compile(r"(?<!\S)< ([^<>]{1,200}?) >(?!\S)")


class Shape(NamedTuple):
    """A table without a header: a pattern over the letters that `shape_of` gives its columns."""

    pattern: str
    concordancer: bool = True
    # AntConc 3 runs the hit and the right context together.
    hit_opens_right: bool = False
    centred: bool = False


_DOC = r".*?(?:(?P<doc>[^n])|n|^)"
# The first that fits is taken.
SHAPES = (
    # Yarowsky's files.
    Shape(r"(?P<id>.)(?P<sense>.)(?P<text>x).*", concordancer=False),
    # AntConc 3, with or without a number, and with or without a tab after the hit.
    Shape(r"n?(?P<left>t)(?P<hit>h)(?P<right>t)(?P<doc>f)n*"),
    Shape(r"[nw]?(?P<left>[tw])(?P<right>[th])(?P<doc>f)n*", hit_opens_right=True),
    # CQPweb's and Sketch Engine's lines in one piece, with the hit marked.
    Shape(rf"{_DOC}(?P<text>[mx]).*"),
    # CQPweb's with no mark, which end in a link and the hit's place in the corpus.
    Shape(r"n(?P<doc>.)(?P<text>t)t?[wn]*unn", centred=True),
    # AntConc 4, CQPweb, Sketch Engine and any other keyword in context.
    Shape(rf"{_DOC}(?P<left>.)(?P<hit>h)(?P<right>.).*"),
)

_FILE_NAME = re.compile(r"\.[A-Za-z]{3,4}\s*(\d+\s*)*$")


def most(items: Sequence[Item], test: Callable[[Item], object]) -> bool:
    return 2 * sum(bool(test(item)) for item in items) > len(items)


def has_mark(cell: str) -> bool:
    return bool(MARKED_TARGET.search(cell) or ANGLED_TARGET.search(cell))


def _is_one_mark(cell: str) -> bool:
    return any(mark.fullmatch(cell.strip()) for mark in (MARKED_TARGET, ANGLED_TARGET))


def shape_of(columns: Sequence[Sequence[str]]) -> str:
    """A letter for each column: numbers, files, URLs, hits, marked or .X- text, text, or words."""
    words = [median(len(cell.split()) for cell in cells) for cells in columns]
    letters = []
    for place, cells in enumerate(columns):
        inner = 0 < place < len(columns) - 1
        tests = {
            "n": all(cell.strip().isdecimal() for cell in cells),
            "h": inner and most(cells, _is_one_mark),
            "x": most(cells, lambda cell: ".X-" in cell),
            "m": most(cells, has_mark),
            "u": most(cells, lambda cell: cell.startswith(("http://", "https://"))),
            "f": most(cells, lambda cell: _FILE_NAME.search(cell[-24:])),
        }
        between_texts = inner and 0 < words[place] < min(words[place - 1], words[place + 1])
        other = "h" if between_texts else "t" if words[place] > 1 else "w"
        letters.append(next((letter for letter, fits in tests.items() if fits), other))
    return "".join(letters)
