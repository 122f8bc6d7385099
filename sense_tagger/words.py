"""A word under study: its forms, senses and guideline, kept as one TOML file."""

import re
import tomllib
from collections.abc import Collection, Iterable, Mapping
from dataclasses import asdict, dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any

from sense_tagger.errors import SenseTaggerError, check_format
from sense_tagger.lines import UNSURE, Label, digest

FORMAT = 1
DATA = Path(__file__).parent / "data"

PERCEPTUAL = "perceptual"
NON_PERCEPTUAL = "non-perceptual"
OTHER_WORD = "other-word"
# Those of Universal Dependencies, which spaCy gives as `token.pos_`.
PARTS_OF_SPEECH = (
    *("NOUN", "VERB", "ADJ", "ADV", "AUX", "PROPN", "ADP", "PRON"),
    *("DET", "NUM", "PART", "CCONJ", "SCONJ", "INTJ"),
)
_POS_RULE = re.compile(r"^any part of speech but [A-Z or]+; ")


@dataclass(frozen=True)
class Sense:
    name: str
    group: str
    meaning: str = ""
    contested: bool = False
    examples: tuple[str, ...] = ()
    # Names that stored labels and models may still use, after a rename or a merge.
    formerly: tuple[str, ...] = ()
    # The keys of the WordNet senses that it covers, if it was proposed from them.
    wordnet: tuple[str, ...] = ()
    # Its meaning is what `discover` said of a cluster, from which labels must tell it apart.
    clustered: bool = False

    @property
    def is_described(self) -> bool:
        """The stock sense for other words has a meaning that says only what it is not."""
        has_meaning = self.meaning and self.name != OTHER_WORD and not self.clustered
        return bool(self.examples or self.wordnet or has_meaning)


@dataclass(frozen=True)
class Proposal:
    """A sense from WordNet, and what a corpus has of it."""

    sense: Sense
    # By the general model's guess; None with no corpus.
    share: float | None
    typical: str | None


@dataclass(frozen=True)
class Choice:
    """An answer that an annotator can give, and the senses that it stands for."""

    name: str
    meaning: str
    senses: frozenset[str]


@dataclass(frozen=True)
class Word:
    name: str
    forms: tuple[str, ...]
    senses: tuple[Sense, ...] = ()
    guideline: str = ""
    # Fields of EncoderSettings that differ from the default, such as another language's model.
    encoder: Mapping[str, Any] = field(default_factory=dict)
    # A class of words, such as names. It has no forms: its lines are the targets that tables mark.
    marked: bool = False
    # The parts of speech under study. With none, all are.
    pos: tuple[str, ...] = ()
    # The name or folder of the spaCy pipeline that parses its lines, if not the default one.
    pipeline: str = ""
    # Senses that no label had. Saved models and open rounds may still name them.
    removed: tuple[Sense, ...] = ()

    def __post_init__(self) -> None:
        if not re.fullmatch(r"\w[\w '-]*", self.name):
            raise SenseTaggerError(
                f"'{self.name}' cannot name a word; use letters, digits, spaces and hyphens."
            )
        if not (self.forms or self.marked) or not all(form.strip() for form in self.forms):
            raise SenseTaggerError(f"The word '{self.name}' has an empty form; list its forms.")
        for pos in self.pos:
            if pos not in PARTS_OF_SPEECH:
                raise SenseTaggerError(
                    f"'{pos}' is not a part of speech; choose from {', '.join(PARTS_OF_SPEECH)}."
                )
        names = [name for sense in self.senses for name in (sense.name, *sense.formerly)]
        for name in names:
            if names.count(name) > 1 or name.lower() == UNSURE or "|" in name or not name:
                raise SenseTaggerError(
                    f"'{name}' cannot name a sense of '{self.name}'; give each sense a name of "
                    f"its own, other than '{UNSURE}' and without '|'."
                )

    @cached_property
    def sense_names(self) -> tuple[str, ...]:
        return tuple(sense.name for sense in self.senses)

    @cached_property
    def group_of(self) -> dict[str, str]:
        return {sense.name: sense.group for sense in self.senses}

    @cached_property
    def groups(self) -> dict[str, frozenset[str]]:
        """Each group's senses, in the order of the file."""
        return {
            group: frozenset(sense.name for sense in self.senses if sense.group == group)
            for group in self.group_of.values()
        }

    @cached_property
    def current_name(self) -> dict[str, str]:
        """Today's name for every name that a sense has had."""
        return {old: sense.name for sense in self.senses for old in (sense.name, *sense.formerly)}

    @cached_property
    def senses_called(self) -> dict[str, frozenset[str]]:
        """What each name of a choice, group or sense stands for, also in lower case."""
        choices = (*self.choices(), *self.choices(fine=True))
        names = {choice.name: choice.senses for choice in choices} | self.groups
        names |= {old: frozenset([name]) for old, name in self.current_name.items()}
        return {name.lower(): senses for name, senses in names.items()} | names

    @cached_property
    def guideline_version(self) -> str:
        senses = [(sense.name, sense.group, sense.meaning) for sense in self.senses]
        return digest(f"{self.guideline}{senses}", 8) + self.pos_mark

    @property
    def pos_mark(self) -> str:
        """Ends a guideline's version, so that a label tells which parts of speech counted then."""
        return "".join(f"/{tag}" for tag in self.pos)

    @cached_property
    def as_offered(self) -> "Word":
        """Annotators can always say that a hit is not this word. The first who does adds that."""
        if OTHER_WORD in self.groups or OTHER_WORD in self.current_name:
            return self
        other = Sense(OTHER_WORD, OTHER_WORD, "not this word: a name, a misprint, a look-alike")
        return replace(self, senses=(*self.senses, other))

    def with_room_for_pos(self) -> "Word":
        """Lines of another part of speech need a sense, whose meaning says so to annotators."""
        rule = f"any part of speech but {' or '.join(self.pos)}; " * bool(self.pos)
        senses = (
            replace(sense, meaning=rule + _POS_RULE.sub("", sense.meaning))
            if sense.group == OTHER_WORD
            else sense
            for sense in (self.as_offered if self.pos and self.senses else self).senses
        )
        return replace(self, senses=tuple(senses))

    def resolve(self, senses: Iterable[str]) -> frozenset[str]:
        """Stored sense names as they are called today."""
        try:
            return frozenset(self.current_name[name] for name in senses)
        except KeyError as error:
            raise SenseTaggerError(
                f"A label or model uses the sense {error}, which the file of '{self.name}' no "
                "longer has; put it back with `word add --sense`, or list it under `formerly` in "
                "the sense that took its place."
            ) from None

    @cached_property
    def removed_names(self) -> frozenset[str]:
        names = (name for sense in self.removed for name in (sense.name, *sense.formerly))
        return frozenset(names).difference(self.current_name)

    def remaining(self, senses: Iterable[str]) -> frozenset[str]:
        """As `resolve`, less removed senses. Not for a label, which must keep all that it says."""
        return self.resolve(name for name in senses if name not in self.removed_names)

    def with_restored(self, names: Collection[str]) -> "Word":
        """With those of its removed senses that have these names."""
        lowered = {name.lower() for name in names}
        wanted = {name for name in self.removed_names if name.lower() in lowered}
        back = [s for s in self.removed if wanted.intersection((s.name, *s.formerly))]
        removed = tuple(sense for sense in self.removed if sense not in back)
        return replace(self, senses=(*self.senses, *back), removed=removed)

    def with_answers(self, answered: Collection[str]) -> "Word":
        """With the senses that labels of these names need: other-word, or one that was removed."""
        whole = self.with_restored(answered)
        return whole.as_offered if OTHER_WORD in map(str.lower, answered) else whole

    def in_order(self, senses: Collection[str]) -> tuple[str, ...]:
        """As the file lists them."""
        return tuple(name for name in self.sense_names if name in senses)

    def label_group(self, label: Label) -> str | None:
        """The group of a label; None if it is unsure or spans several groups."""
        if label.group in self.groups:
            return label.group
        groups = {self.group_of[name] for name in self.resolve(label.senses)}
        return groups.pop() if len(groups) == 1 else None

    def senses_possible(self, label: Label) -> frozenset[str]:
        """A label's senses, and those added since that its line may have.

        A new sense takes lines from its own group or, in a group of its own, from any.
        """
        known = {self.current_name.get(name) for name in label.offered}
        if not (label.senses and label.offered) or known.issuperset(self.sense_names):
            return label.senses
        own = {self.group_of[name] for name in label.senses}
        others = {sense.group for sense in self.senses if sense.name in known} - own
        added = (s for s in self.senses if s.name not in known and s.group not in others)
        # Another word's line would have been answered with *unsure*, which needs no widening.
        return label.senses | {s.name for s in added if s.group in own or s.group != OTHER_WORD}

    def choices(self, fine: bool = False) -> tuple[Choice, ...]:
        """What annotators choose among: groups and contested senses, or every sense."""
        members: dict[str, list[Sense]] = {}
        for sense in self.senses:
            apart = (fine or sense.contested) and len(self.groups[sense.group]) > 1
            name = f"{sense.name} ({sense.group})" if apart else sense.group
            members.setdefault(name, []).append(sense)
        decided = (
            Choice(
                name,
                senses[0].meaning if len(senses) == 1 else ", ".join(s.name for s in senses),
                frozenset(sense.name for sense in senses),
            )
            for name, senses in members.items()
        )
        return (*decided, Choice(UNSURE, "the passage does not tell", frozenset()))

    def to_dict(self) -> dict[str, Any]:
        fields = asdict(self)
        for key in ("senses", "removed"):
            fields[key] = [_without_blanks(sense) for sense in fields[key]]
        return {"format": FORMAT, **_without_blanks(fields)}

    @classmethod
    def from_dict(cls, fields: Mapping[str, Any]) -> "Word":
        fields = {"forms": (), **fields}
        check_format(fields.pop("format", FORMAT), FORMAT, f"The word '{fields.get('name')}'")
        for key in ("senses", "removed"):
            fields[key] = tuple(map(_read_sense, fields.get(key, ())))
        fields = _with_tuples(fields, "forms", "pos")
        fields["pos"] = tuple(pos.upper() for pos in fields.get("pos", ()))
        return cls(**fields).with_room_for_pos()


def _read_sense(fields: Mapping[str, Any]) -> Sense:
    lists = ("examples", "formerly", "wordnet")
    return Sense(**{"group": fields["name"], **_with_tuples(fields, *lists)})


def _without_blanks(fields: Mapping[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in fields.items() if value}


def _with_tuples(fields: Mapping[str, Any], *keys: str) -> dict[str, Any]:
    lists = {key: fields[key] for key in keys if key in fields}
    return {**fields, **{k: (v,) if isinstance(v, str) else tuple(v) for k, v in lists.items()}}


def is_perceptual(group: str | None) -> bool | None:
    """None for another word, and for a word whose groups are not about perception."""
    return {PERCEPTUAL: True, NON_PERCEPTUAL: False}.get(group or "")


def read_word(path: Path) -> Word:
    try:
        return Word.from_dict(tomllib.loads(path.read_text(encoding="utf-8-sig")))
    except (tomllib.TOMLDecodeError, UnicodeDecodeError, TypeError, KeyError) as error:
        raise SenseTaggerError(
            f"{path} is not a valid word file ({error}); mend it as docs/own-word.md shows."
        ) from error


def read_words(folder: Path) -> dict[str, Word]:

    words = map(read_word, sorted(folder.glob("*.toml")))
    return {word.name: word for word in words}


def built_in_words() -> dict[str, Word]:
    return read_words(DATA / "words")
