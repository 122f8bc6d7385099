"""The shares that can be asked of a word."""

import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass

from sense_tagger.errors import SenseTaggerError
from sense_tagger.statistics.shares.estimator import NEITHER, NO, OPEN, UNSURE, YES
from sense_tagger.statistics.shares.evidence import Answer
from sense_tagger.words import OTHER_WORD, Word

# Names of a group that is only what the others are not. Imported groups are in the alphabet's
# order, in which "no" and "literal" would come before what the study is about.
_THE_REST = re.compile(r"no|n|false|0|-1|none|neither|other|unclear|unknown|literal", re.I)
_ASSENT = re.compile(r"yes|true", re.I)
_NEGATION = re.compile(r"no[nt]?[-_ ]?(.+)", re.I)


def is_the_rest(group: str, groups: Collection[str]) -> bool:
    if any(map(_ASSENT.fullmatch, groups)):
        return not _ASSENT.fullmatch(group)
    if (negated := _NEGATION.fullmatch(group)) and negated[1] in groups:
        return not _THE_REST.fullmatch(negated[1])
    return bool(_THE_REST.fullmatch(group))


@dataclass(frozen=True)
class Question:
    """What share of a word's uses have this group or sense?"""

    name: str
    # Each sense's group, or for a question on a sense, its own name.
    class_of: Mapping[str, str]
    left_out: frozenset[str]
    # The senses for which a labeller's own group overrules `class_of`.
    overruled: frozenset[str] = frozenset()

    def outcome(self, answer: Answer) -> int:
        found = {self._of_sense(sense, answer.group) for sense in answer.senses}
        if len(found) == 1:
            return found.pop()
        return OPEN if found and not answer.disputed else UNSURE

    def _of_sense(self, sense: str, own_group: str | None) -> int:
        named = own_group if own_group and sense in self.overruled else self.class_of[sense]
        if sense in self.left_out or named == OTHER_WORD:
            return NEITHER
        return YES if named == self.name else NO


@dataclass(frozen=True)
class Questions:
    groups: list[Question]
    without_contested: list[Question]
    senses: list[Question]


def questions_for(word: Word, regroup: Mapping[str, str], first: str | None = None) -> Questions:
    """`regroup` moves senses to other groups, which may be new ones. Group `first` leads."""
    known = {group.lower(): group for group in word.groups}
    moved = {
        sense: known.get(group.lower(), group)
        for name, group in regroup.items()
        for sense in word.senses_called.get(name.lower(), ())
    }
    group_of = word.group_of | moved
    other = frozenset(sense for sense, group in group_of.items() if group == OTHER_WORD)
    contested = frozenset(sense.name for sense in word.senses if sense.contested)
    names = [x for x in dict.fromkeys([*word.groups, *moved.values()]) if x in group_of.values()]
    in_order = sorted(
        names, key=lambda name: (name.lower() != (first or "").lower(), is_the_rest(name, names))
    )

    def of_groups(left_out: frozenset[str]) -> list[Question]:
        used = {group for sense, group in group_of.items() if sense not in left_out}
        unmoved = frozenset(group_of.keys() - moved.keys())
        return [Question(name, group_of, left_out, unmoved) for name in in_order if name in used]

    own_names = {sense: sense for sense in group_of}
    senses = [Question(sense, own_names, other) for sense in group_of if sense not in other]
    if not (groups := of_groups(other)):
        raise SenseTaggerError(
            f"That leaves '{word.name}' no group to count; regroup fewer senses."
        )
    return Questions(
        groups,
        of_groups(other | contested) if contested - other else [],
        senses if len(senses) > len(groups) else [],
    )


def check_regrouping(words: Sequence[Word], regroup: Mapping[str, str]) -> None:
    for name in regroup:
        if not any(word.senses_called.get(name.lower()) for word in words):
            senses = ", ".join(sense for word in words for sense in word.sense_names)
            raise SenseTaggerError(f"There is no sense '{name}' to regroup; choose from {senses}.")


def check_group(words: Sequence[Word], regroup: Mapping[str, str], group: str | None) -> None:
    names = dict.fromkeys(q.name for word in words for q in questions_for(word, regroup).groups)
    if group and group.lower() not in map(str.lower, names):
        raise SenseTaggerError(
            f"There is no group '{group}'; choose from {', '.join(names)}. To make a sense a "
            "group of its own, add --regroup SENSE=NAME."
        )
