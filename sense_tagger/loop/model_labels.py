"""Which model-labelled labels may serve as predictions.

A prediction must owe nothing to the draws. A label that a line had before a draw could reach it
owes nothing. Later ones serve only if one language model gave them to nearly all lines, drawn or
not, and has changed none on a drawn line, as it might on seeing people's answers.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence

from sense_tagger.lines import MODEL_LABELLED, Label
from sense_tagger.statistics.shares.evidence import Answer, Coding
from sense_tagger.statistics.shares.language_models import NEARLY_ALL, Use
from sense_tagger.workspace.draws import Role
from sense_tagger.workspace.sample import Sample

# Chance alone takes the share among a few drawn lines below that among all.
_NEARLY_ALL_DRAWN = 0.9


class ModelLabels:
    def __init__(self, sample: Sample, lines: Sequence[str]) -> None:
        self._word, history = sample.dataset.word, sample.labelling.history
        given = {x: [y for y in history.get(x, ()) if y.origin == MODEL_LABELLED] for x in lines}
        self._given = {line: labels for line, labels in given.items() if labels}
        self._stored = Counter(line for draw in sample.draws for line in draw.model_labelled)
        self._drawn = {line for line, role in sample.roles.items() if role != Role.TRAINING}
        chances = sample.design(lines).drawn_chance.tolist() if self._given else []
        in_reach = {line for line, chance in zip(lines, chances, strict=False) if chance}
        # By line, how many of its labels came before a draw did.
        early = {
            line: min(self._stored[line], len(labels)) if line in in_reach else len(labels)
            for line, labels in self._given.items()
        }
        # By annotator and line, the place of its last early label, or else of its first.
        self._places: dict[str, dict[str, int]] = defaultdict(dict)
        for line, labels in self._given.items():
            for place, label in enumerate(labels):
                if place < early[line] or line not in self._places[label.annotator]:
                    self._places[label.annotator][line] = place
        self._serving = {line: count - 1 for line, count in early.items() if count}
        lacking, self._refused = in_reach - self._serving.keys(), dict[str, Use]()
        for name in sorted(self._places, key=self._first_time):
            if not (late := lacking & self._places[name].keys()):
                continue
            if why := self._refusal(name, late, lacking):
                self._refused[name] = why
                continue
            self._serving |= {line: self._places[name][line] for line in late}
            break

    def _first_time(self, name: str) -> tuple[str, str]:
        return min(self._given[x][place].time for x, place in self._places[name].items()), name

    def _changed(self, name: str) -> set[str]:
        return {
            line
            for line, place in self._places[name].items()
            for later in self._given[line][place + 1 :]
            if later.annotator == name and later.senses != self._given[line][place].senses
        }

    def _refusal(self, name: str, late: set[str], lacking: set[str]) -> Use | None:
        drawn = lacking & self._drawn
        if len(late) < NEARLY_ALL * len(lacking):
            return Use.PARTIAL
        if len(late & drawn) < _NEARLY_ALL_DRAWN * len(drawn):
            return Use.PARTIAL
        return Use.CHANGED if self._changed(name) & drawn else None

    def _answer(self, label: Label) -> Answer:
        return Answer(self._word.in_order(label.senses), label.group)

    def predictions(self) -> Mapping[str, tuple[Answer, str]]:
        """By line, the label that serves and its group. One that names no group predicts none."""
        labels = {line: self._given[line][place] for line, place in self._serving.items()}
        return {
            line: (self._answer(label), group)
            for line, label in labels.items()
            if (group := self._word.label_group(label))
        }

    def to_store(self, lines: Iterable[str]) -> list[str]:
        """A draw's `model_labelled`, which makes the labels that serve now serve for good."""
        return [x for x in lines for _ in range(self._stored[x], self._serving.get(x, -1) + 1)]

    def codings(self, use: Use) -> list[Coding]:
        """`use` is what became of the labels that may serve."""
        serving = {self._given[line][place].annotator for line, place in self._serving.items()}
        return [
            Coding(
                name,
                {line: self._answer(self._given[line][place]) for line, place in places.items()},
                self._refused.get(name, use if name in serving else Use.REPLACED),
                len(self._changed(name)),
            )
            for name, places in sorted(self._places.items())
        ]
