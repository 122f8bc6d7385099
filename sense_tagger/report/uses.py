"""Lines with their answers, as maps, n-grams and reports show them."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from enum import Enum
from typing import Literal, NamedTuple

from sense_tagger.corpus.scan import DocumentSummary
from sense_tagger.errors import SenseTaggerError
from sense_tagger.lines import HUMAN, MODEL, MODEL_LABELLED, UNSURE, Label, Line, Prediction
from sense_tagger.loop.answers import Answerer
from sense_tagger.model.tagger import Tagger
from sense_tagger.words import Word
from sense_tagger.workspace.dataset import Dataset
from sense_tagger.workspace.index import read_summaries

Level = Literal["group", "sense"]
LEVELS: tuple[Level, ...] = ("group", "sense")

NO_ANSWER = "no answer"
SEVERAL_GROUPS = "several groups"
UNDECIDED = (SEVERAL_GROUPS, UNSURE, NO_ANSWER)
# What readers are told of where an answer came from.
SOURCES = {
    HUMAN: "labelled by a person",
    MODEL_LABELLED: MODEL_LABELLED,
    MODEL: "predicted",
    NO_ANSWER: "not labelled",
}
# The key that a table's row gets if it names no document.
_MADE_UP_KEY = re.compile(r"[a-z2-7]{10}\.\d+")
_FOLDERS = re.compile(r"(?:^|(?<==)|(?<=[;:] ))(?:~|\.\.?|\w:|file:)?[/\\](?:[^;]*[/\\])?")


@dataclass(frozen=True, slots=True)
class Use:
    line: Line
    # Either may be one of UNDECIDED.
    group: str
    sense: str
    source: str

    def answer(self, level: Level) -> str:
        return self.group if level == "group" else self.sense


class Shown(Enum):
    """How much of a corpus's text a page may hold."""

    LINES = "lines"
    # Short phrases and words that several differently worded lines have, and which so quote none.
    COMMON_PHRASES = "common phrases"
    NOTHING = "nothing"

    @classmethod
    def choose(cls, licensed: bool, text: bool | None) -> "Shown":
        if text is None:
            return cls.COMMON_PHRASES if licensed else cls.LINES
        return cls.LINES if text else cls.NOTHING


class Citation(NamedTuple):
    """A document as a reader knows it. Any of these may be empty."""

    author: str = ""
    year: str = ""
    document: str = ""

    def __str__(self) -> str:
        return ", ".join(filter(None, self))


@dataclass(frozen=True)
class CorpusUses:
    corpus: str
    uses: list[Use]
    shown: Shown
    # By document key.
    citations: Mapping[str, Citation]
    # The ids of the blind lines, and of those whose wording the model has learned.
    blind: Collection[str] = ()
    learned: Collection[str] = ()
    # By line id, the label of its part, where the corpus is divided. In the order of the parts.
    parts: Mapping[str, str] = field(default_factory=dict)
    # By name and then by line id, the lines' own fields, such as their construction.
    fields: Mapping[str, Mapping[str, str]] = field(default_factory=dict)


def cite(documents: Mapping[str, DocumentSummary]) -> dict[str, Citation]:
    """A document goes by its title. Whole documents that share one have their keys beside it."""
    namesakes = Counter(x.meta.get("title") for x in documents.values() if not x.excerpt)

    def citation(each: DocumentSummary) -> Citation:
        key, title = "" if _MADE_UP_KEY.fullmatch(each.key) else each.key, each.meta.get("title")
        key = without_folders(key)
        name = f"{title} ({key})" if title and namesakes[title] > 1 else title or key
        named = (each.meta.get("author", ""), each.meta.get("year", ""), name)
        return Citation(*map(without_folders, named))

    return {key: citation(each) for key, each in documents.items()}


def check_level(level: str) -> None:
    if level not in LEVELS:
        raise SenseTaggerError(f"Lines cannot be divided by '{level}'; choose group or sense.")


def _use(
    word: Word,
    line: Line,
    senses: Collection[str],
    source: str,
    own_group: str | None,
    group_of: Mapping[str, str],
) -> Use:
    """A labeller's own group holds, unless `group_of` has moved one of her senses."""
    if not senses:
        return Use(line, UNSURE, UNSURE, source)
    groups = {group_of[sense] for sense in senses}
    if own_group in word.groups and all(group_of[s] == word.group_of[s] for s in senses):
        groups = {str(own_group)}
    group = groups.pop() if len(groups) == 1 else SEVERAL_GROUPS
    coarse = group if group == SEVERAL_GROUPS else f"{group}, sense not given"
    return Use(line, group, next(iter(senses)) if len(senses) == 1 else coarse, source)


def read_uses(
    dataset: Dataset,
    lines: Sequence[Line],
    tagger: Tagger | None,
    text: bool | None = None,
    group_of: Mapping[str, str] | None = None,
) -> CorpusUses:
    """`group_of` regroups senses."""
    word, groups = dataset.word, group_of or dataset.word.group_of

    def use_of(line: Line, answer: Label | Prediction | None) -> Use:
        if isinstance(answer, Label):
            return _use(word, line, answer.senses, answer.origin, answer.group, groups)
        if answer:
            return _use(word, line, word.senses_called[answer.sense], MODEL, None, groups)
        return Use(line, NO_ANSWER, NO_ANSWER, NO_ANSWER)

    return CorpusUses(
        dataset.corpus.name,
        [use_of(line, answer) for line, answer, _ in Answerer(dataset, tagger).answer(lines)],
        Shown.choose(dataset.licensed, text),
        cite(read_summaries(dataset.workspace, dataset.corpus)),
    )


def in_order(word: Word, level: Level, answers: Iterable[str]) -> list[str]:
    """The distinct answers: those of the word's file, then any others, and the undecided last."""
    found, known = set(answers), word.groups if level == "group" else word.sense_names
    others = sorted(found - {*known, *UNDECIDED})
    return [name for name in dict.fromkeys((*known, *others, *UNDECIDED)) if name in found]


def without_folders(text: str) -> str:
    """A full path, alone or in a list of names, would tell of its owner's machine."""
    return _FOLDERS.sub("", text)
