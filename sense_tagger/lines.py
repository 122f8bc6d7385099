"""The records that every part shares: documents, lines, labels and predictions."""

import base64
import hashlib
import json
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import UTC, datetime

Span = tuple[int, int]

HUMAN = "human"
MODEL_LABELLED = "model-labelled"
MODEL = "model"
UNSURE = "unsure"
# Who gave the labels of a file that does not say.
UNNAMED_ANNOTATOR = "imported"

# Where a spaCy Doc keeps its tagged uses.
SPANS_KEY = "senses"

# What every line can be chosen and divided by, besides the fields of its document.
GRAMMAR_FIELDS = ("form", "pos", "construction", "object", "negated")

LINE_ID = re.compile(r"[a-z2-7]{10}-[a-z2-7]{8}")


@dataclass(frozen=True, slots=True)
class Document:
    """A text with its metadata. A blank line in `text` ends a paragraph."""

    key: str
    text: str
    meta: Mapping[str, str] = field(default_factory=dict)
    # The stretches that are the work itself, where the text also holds boilerplate.
    body: tuple[Span, ...] | None = None
    # Footnotes and editors' matter, where the format marks them.
    notes: tuple[Span, ...] = ()
    # A table row marks its own target; other hits in its context are not lines.
    targets: tuple[Span, ...] | None = None
    # A table row's own cells, which are written back beside ours.
    cells: Mapping[str, str] = field(default_factory=dict)
    # A row of a concordance or table: its length says nothing of the size of the corpus.
    excerpt: bool = False
    # Text that its owner does not allow users to pass on.
    licensed: bool = False


@dataclass(frozen=True, slots=True)
class Line:
    """One occurrence of a word. `start` and `end` count characters of the document's text."""

    id: str
    word: str
    doc: str
    start: int
    end: int
    left: str
    target: str
    right: str
    in_note: bool = False

    @property
    def text(self) -> str:
        return self.left + self.target + self.right

    @property
    def wording(self) -> str:
        """Equal for lines that repeat the same words, in whatever document."""
        return wording_of(self.id)

    def excerpt(self, before: int, after: int) -> tuple[str, str, str]:
        """At most so many characters to each side, in whole words and on one line."""
        left, right = self.left, self.right
        if len(left) > before:
            left = "… " + left[-before:].split(" ", 1)[-1]
        if len(right) > after:
            right = right[:after].rsplit(" ", 1)[0] + " …"
        return left.replace("\n", " ¶ "), self.target, right.replace("\n", " ¶ ")

    def marked(self, before: int, after: int) -> str:
        """An excerpt for plain text, with the target in brackets."""
        return "{}[{}]{}".format(*self.excerpt(before, after))


@dataclass(frozen=True, slots=True)
class Label:
    """A decision on a line: it has one of `senses`. No sense at all means *unsure*."""

    line: Line
    senses: frozenset[str]
    annotator: str
    origin: str = HUMAN
    time: str = ""
    # Set where the labeller gave a group that their sense does not belong to.
    group: str | None = None
    guideline: str = ""
    # The name of the choice that was shown as already made.
    pre_label: str | None = None
    # An adjudication or a second look, which replaces the decisions before it.
    settles: bool = False
    # The senses that the word had then. The label says nothing against one that came later.
    offered: frozenset[str] = frozenset()


@dataclass(frozen=True, slots=True)
class Prediction:
    """A model's answer: its likeliest group, and the likeliest sense within that group."""

    sense: str
    group: str
    probability: float
    perceptual_probability: float | None


def pack_prediction(prediction: Prediction) -> str:
    """A prediction as a string, which a spaCy span can carry as its id through a DocBin."""
    return json.dumps([getattr(prediction, name) for name in prediction.__match_args__])


def unpack_prediction(packed: str) -> Prediction:
    return Prediction(*json.loads(packed))


def now() -> str:
    return datetime.now(UTC).isoformat(timespec="seconds")


def digest(text: str, length: int) -> str:
    # Base 32, since a spreadsheet would read a hexadecimal id such as 12e45 as a number.
    hashed = hashlib.blake2b(text.encode("utf-8", "surrogatepass"), digest_size=15).digest()
    return base64.b32encode(hashed).decode().lower()[:length]


def shuffled_place(identifier: str) -> str:
    """A key that sorts lines into a random order, the same in every workspace."""
    return digest(identifier, 12)


def line_id(wording: str, doc: str, repeat: int) -> str:
    return f"{wording}-{digest(f'{doc}|{repeat}', 8)}"


def wording_of(identifier: str) -> str:
    return identifier.partition("-")[0]
