"""Put a round together and send it: the steps that every command with a round shares."""

import random
from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace

import numpy as np

from sense_tagger.annotation.doccano.servers import Servers
from sense_tagger.annotation.rounds import OpenRound, Pick, Plan, record_round, synchronise
from sense_tagger.errors import SenseTaggerError
from sense_tagger.learning.selection import Pool, choice_probabilities, select
from sense_tagger.lines import HUMAN, Line
from sense_tagger.model.features import encode
from sense_tagger.model.tagger import Tagger, decide, encoder_of
from sense_tagger.words import Word
from sense_tagger.workspace.blind_order import (
    BLIND,
    RANDOM,
    TRAINING,
    draw_blind,
    read_order,
    set_role,
)
from sense_tagger.workspace.corpora import Corpus
from sense_tagger.workspace.index import read_lines
from sense_tagger.workspace.labels import read_labelling
from sense_tagger.workspace.rounds import WAITING, Kind, read_sendings
from sense_tagger.workspace.store import Workspace


class NextRound:
    """Gathers picks; `send` then stores them, with their lines' roles, in one transaction."""

    def __init__(
        self, workspace: Workspace, corpus: Corpus, word: Word, plan: Plan, tagger: Tagger | None
    ) -> None:
        if not word.senses:
            raise SenseTaggerError(
                f"'{word.name}' has no senses to choose from; add some with: sense-tagger word "
                f"add {word.name} --sense NAME"
            )
        self._about = (workspace, corpus, word)
        self.word, self.plan, self.tagger = word, plan, tagger
        self.lines = {line.id: line for line in read_lines(workspace, corpus, [word])}
        self.labelling = read_labelling(*self._about)
        sendings = read_sendings(*self._about)
        self._waiting = {each.line.id for each in sendings if each.state in WAITING}
        self._seed = len(sendings)
        self._picks: list[Pick] = []
        self._for_training: list[str] = []
        # The blind lines among those, with the roles that they had.
        self._taken: dict[str, str] = {}
        self._draws: list[tuple[int, Collection[str] | None]] = []
        self._with_the_rest = False

    def _has_answer_coming(self, line_id: str) -> bool:
        labelling = self.labelling
        if line_id in self._waiting or line_id in labelling.blind:
            return True
        return labelling.roles.get(line_id) != BLIND and any(
            label.origin == HUMAN for label in labelling.history.get(line_id, ())
        )

    def _picked(self, lines: Sequence[Line], kind: Kind, pre_labelled: bool) -> list[Pick]:
        if not self.tagger or not lines:
            return [Pick(line, kind) for line in lines]
        probabilities = self.tagger.probabilities(lines)
        choices = [choice for choice in self.word.choices(self.plan.senses) if choice.senses]
        by_choice = choice_probabilities(self.word, choices, probabilities)
        picks = []
        for line, answer, row in zip(
            lines, decide(self.word, probabilities), by_choice, strict=True
        ):
            in_group = [choice.senses <= self.word.groups[answer.group] for choice in choices]
            shown = choices[np.where(in_group, row, -1).argmax()].name
            picks.append(Pick(line, kind, answer, shown if pre_labelled else None))
        return picks

    def add_training(self, lines: Sequence[Line], kind: Kind, pre_labelled: bool = True) -> None:
        """A blind line that is chosen keeps its answer and trains; another takes its place."""
        self._for_training += [line.id for line in lines]
        new = [line for line in lines if not self._has_answer_coming(line.id)]
        self._picks += self._picked(new, kind, pre_labelled)
        roles = self.labelling.roles
        taken = {line.id: roles[line.id] for line in lines if roles.get(line.id) in (BLIND, RANDOM)}
        self._taken |= taken
        self.add_blind(len(taken))

    def add_uncertain(self, n: int) -> None:
        """Chosen with no regard to the blind order or blind labels, lest estimates be biased."""
        # Once every line has been sent, choosing would only use up the blind sample.
        if not n or all(map(self._has_answer_coming, self.lines)):
            return
        taken = {
            self.lines[line].wording
            for line, role in self.labelling.roles.items()
            if role == TRAINING and line in self.lines and self._has_answer_coming(line)
        }
        one_each = {line.wording: line for line in reversed(self.lines.values())}
        lines = [line for wording, line in one_each.items() if wording not in taken]
        settings = encoder_of(self.tagger, self.word)
        pool = Pool(len(lines), lambda rows: encode(settings, [lines[n] for n in rows]))
        if self.tagger:
            choices, found = self.word.choices(self.plan.senses), self.tagger.probabilities(lines)
            pool = replace(pool, probabilities=choice_probabilities(self.word, choices, found))
        self.add_training([lines[row] for row in select(pool, n, self._seed)], Kind.UNCERTAIN)

    def add_blind(self, size: int, among: Collection[str] | None = None) -> None:
        self._draws.append((size, among))

    def add_the_rest(self) -> None:
        self._with_the_rest = True

    def add_settling(self, kind: Kind, remarks: Iterable[tuple[Line, str]]) -> None:
        """Labelled lines that need another look, each with a remark that says why."""
        self._picks += [
            Pick(line, kind, remark=remark)
            for line, remark in remarks
            if line.id not in self._waiting
        ]

    def _draw(self) -> list[Line]:
        """New blind lines, after any that were drawn before and then lost in Doccano."""
        chosen = set(self._for_training)
        unanswered = [
            line
            for line, role in self.labelling.roles.items()
            if role == BLIND and line in self.lines and line not in chosen
            if not self._has_answer_coming(line) and line not in self.labelling.disputed
        ]
        drawn = [
            line for size, among in self._draws for line in draw_blind(*self._about, size, among)
        ]
        return [self.lines[line] for line in unanswered + drawn]

    def _the_rest(self) -> list[Line]:
        """In the blind order, so that wherever an annotator stops, what is left is still random."""
        picked = {pick.line.id for pick in self._picks}
        return [
            self.lines[line]
            for line, place in read_order(*self._about).items()
            if place.role in (None, TRAINING) and line not in picked
            if not self._has_answer_coming(line)
        ]

    def send(self, servers: Servers) -> list[OpenRound]:
        workspace, plan = self._about[0], self.plan
        team = servers.annotators(plan.server, plan.annotators)
        if plan.adjudicator:
            servers.annotators(plan.server, (plan.adjudicator,))
        with workspace.transaction():
            set_role(*self._about, self._for_training, TRAINING)
            self._picks += self._picked(self._draw(), Kind.BLIND, pre_labelled=False)
            random.Random(self._seed).shuffle(self._picks)
            if self._with_the_rest:
                self._picks += self._picked(rest := self._the_rest(), Kind.REST, pre_labelled=True)
                set_role(*self._about, (line.id for line in rest), TRAINING)
            model = self.tagger.name if self.tagger else None
            record_round(*self._about, self._picks, plan, team, model, self._taken)
        return synchronise(workspace, servers, *self._about[1:])
