"""Which model-labelled labels may serve as predictions, and which blind lines test them.

A language model that has seen people's answers errs less on the blind lines than on the lines that
they speak for. So a line's prediction is the last label that it had when the draw that speaks for
it was made. Labels that came later serve for that draw too only if nothing hints that they answer
to it.
"""

from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Collection, Mapping, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from sense_tagger.lines import MODEL_LABELLED, Label
from sense_tagger.statistics.plan import is_uneven
from sense_tagger.statistics.shares.evidence import Answer, Coding
from sense_tagger.statistics.shares.language_models import NEARLY_ALL, Use
from sense_tagger.words import OTHER_WORD
from sense_tagger.workspace.draws import Role
from sense_tagger.workspace.sample import Sample

# Chance alone takes the share among a few drawn lines below that among all.
_NEARLY_ALL_DRAWN = 0.9

# By line, the label that serves and its group.
Coded = Mapping[str, tuple[Answer, str]]
# By line, a place among its model-labelled labels, oldest first.
_Places = dict[str, int]


class _Late(NamedTuple):
    """What is known against one language model's labels, of those that came after a draw."""

    changed: set[str]
    is_copy: bool
    # The first draw that saw them all.
    since: int


class ModelLabels:
    def __init__(self, sample: Sample, lines: Sequence[str]) -> None:
        self._sample, self._word, history = sample, sample.dataset.word, sample.labelling.history
        labelled = filter(history.__contains__, lines)
        given = {x: [y for y in history[x] if y.origin == MODEL_LABELLED] for x in labelled}
        self._given = {line: labels for line, labels in given.items() if labels}
        self._lines, self._no_draw = lines if self._given else (), len(sample.draws)
        # By line, the first draw that saw each of its labels.
        self._seen_by: dict[str, list[int]] = defaultdict(list)
        for number, draw in enumerate(sample.draws):
            for line in draw.model_labelled:
                self._seen_by[line].append(number)
        self._reach = sample.reach(self._lines)
        self._first = dict(zip(self._lines, self._reach.first.tolist(), strict=True))
        self._speaker = dict(zip(self._lines, self._reach.speaker.tolist(), strict=True))

    def _seen(self, line: str, draw: int) -> int:
        """How many labels the line had at that draw. For no draw, how many it has."""
        has = len(self._given.get(line, ()))
        return has if draw == self._no_draw else min(bisect_right(self._seen_by[line], draw), has)

    def _last_seen(self, draws: Mapping[str, int]) -> _Places:
        return {x: seen - 1 for x in self._given if (seen := self._seen(x, draws[x]))}

    @cached_property
    def _latest(self) -> dict[str, _Places]:
        """By annotator, its last labels."""
        found: dict[str, _Places] = defaultdict(dict)
        for line, labels in self._given.items():
            for place, label in enumerate(labels):
                found[label.annotator][line] = place
        return found

    def _group(self, line: str, place: int) -> str | None:
        return self._word.label_group(self._given[line][place])

    def _is_copy(self, places: _Places) -> bool:
        """Labels that match people's on every drawn line cannot be told from a copy of those.

        Nor can labels that stand to our model's otherwise on the drawn lines than on the rest.
        """
        sample, word = self._sample, self._word
        groups = {line: self._group(line, place) for line, place in places.items()}
        people = {
            line: word.label_group(label)
            for line in sample.reached & groups.keys() & sample.labelling.people.keys()
            if (label := sample.labelling.in_force.get(line))
        }
        judged = [x for x in people if groups[x] and people[x] not in (None, OTHER_WORD)]
        if not judged or all(groups[line] == people[line] for line in judged):
            return bool(judged)
        design = sample.design(list(groups))
        ours = (word.group_of.get(name, name) for name in design.predicted)
        kinds = [f"{a} {b}" for a, b in zip(groups.values(), ours, strict=True)]
        return is_uneven(kinds, design.chance, np.array([x in sample.reached for x in groups]))

    @cached_property
    def _late(self) -> dict[str, _Late]:
        found = {}
        for name, places in self._latest.items():
            sampled = {x: place for x, place in places.items() if self._speaker[x] != self._no_draw}
            late = {x: n for x, n in sampled.items() if n >= self._seen(x, self._first[x])}
            changed = {
                line
                for line, place in late.items()
                for earlier in self._given[line][:place]
                if earlier.annotator == name and earlier.senses != self._given[line][place].senses
            }
            unseen = {x: n for x, n in late.items() if n >= self._seen(x, self._speaker[x])}
            seen_by = (self._seen_by[x][n:] or [self._no_draw] for x, n in late.items())
            since = max((draws[0] for draws in seen_by), default=0)
            found[name] = _Late(changed, self._is_copy(unseen), since)
        return found

    @cached_property
    def _newcomer(self) -> tuple[_Places, dict[str, Use]]:
        """For the lines that had no label at their first draw: those that serve, or why none do.

        Only their first labels may, as a second try could be the one that people's answers favour.
        """
        lacking = {x for x in self._lines if not self._seen(x, self._first[x])}
        lacking -= {line for line in lacking if self._first[line] == self._no_draw}
        names = {line: self._given[line][0].annotator for line in lacking & self._given.keys()}
        if not names:
            return {}, {}
        ((name, _),) = Counter(sorted(names.values())).most_common(1)
        own, late = {line for line in names if names[line] == name}, self._late[name]
        drawn = {x for x, role in self._sample.roles.items() if role != Role.TRAINING} & lacking

        def covers(lines: Collection[str]) -> bool:
            needs = ((lacking, NEARLY_ALL), (drawn, _NEARLY_ALL_DRAWN))
            return all(len(some.intersection(lines)) >= share * len(some) for some, share in needs)

        faults = {
            Use.PARTIAL: not covers(self._latest[name]),
            Use.SECOND_TRY: not covers(own),
            Use.CHANGED: late.changed & drawn,
            Use.LIKE_A_COPY: late.is_copy,
        }
        why = next(filter(faults.get, faults), None)
        return ({}, {name: why}) if why else (dict.fromkeys(own, 0), {})

    @cached_property
    def _serving(self) -> _Places:
        return self._newcomer[0] | self._last_seen(self._speaker)

    def _answer(self, label: Label) -> Answer:
        return Answer(self._word.in_order(label.senses), label.group)

    def _coded(self, places: _Places) -> Coded:
        """A label that names no group predicts none."""
        return {
            line: (self._answer(self._given[line][place]), group)
            for line, place in places.items()
            if (group := self._group(line, place))
        }

    def for_a_draw(self) -> Coded:
        """Those that owe nothing to any draw. A line's chance must not follow from being drawn."""
        return self._coded(self._newcomer[0] | self._last_seen(self._first))

    def for_an_estimate(self) -> Coded:
        return self._coded(self._serving)

    def latest(self) -> Coded:
        return self._coded({line: len(labels) - 1 for line, labels in self._given.items()})

    def unseen(self) -> list[str]:
        """The next draw's `model_labelled`."""
        return [x for x, labels in self._given.items() for _ in labels[len(self._seen_by[x]) :]]

    def _retest(self, since: int) -> dict[str, float]:
        """The lines that earlier draws left, with their chances in the later ones."""
        chances, sample = self._reach.chances[since:].sum(axis=0), self._sample
        return {
            line: chance
            for line, chance in zip(self._lines, chances.tolist(), strict=True)
            if line not in sample.labelling.people
            or (line in sample.reached and self._speaker[line] >= since)
        }

    def codings(self, use: Use) -> list[Coding]:
        """`use` is what became of the labels that may serve."""
        serving = {
            self._given[line][place].annotator
            for line, place in self._serving.items()
            if self._speaker[line] != self._no_draw or not self._sample.reached
        }
        found = []
        for name, places in sorted(self._latest.items()):
            late, other = self._late[name], Use.REPLACED if serving else Use.SECOND_TRY
            found.append(
                Coding(
                    name,
                    {line: self._answer(self._given[line][n]) for line, n in places.items()},
                    use if name in serving else self._newcomer[1].get(name, other),
                    len(late.changed),
                    self._retest(late.since) if late.changed or late.is_copy else None,
                )
            )
        return found
