"""Put a round together and store it: the steps that every command with a round shares."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from sense_tagger.annotation.doccano.servers import Servers
from sense_tagger.annotation.plans import Plan, keep_plan
from sense_tagger.annotation.rounds import Pick, record_round, share_out, team_for
from sense_tagger.annotation.sheets import check_sheet
from sense_tagger.errors import SenseTaggerError
from sense_tagger.learning.selection import Pool, choice_probabilities, select
from sense_tagger.lines import Line
from sense_tagger.loop.drawing import Drawn, Request, draw_lines, generator_for
from sense_tagger.model.features import encode
from sense_tagger.model.grammar import ruled_out
from sense_tagger.model.tagger import Tagger, decide, encoder_of
from sense_tagger.workspace.dataset import Dataset
from sense_tagger.workspace.draw_store import add_draw
from sense_tagger.workspace.draws import Role
from sense_tagger.workspace.rounds import WAITING, Kind, State, read_sendings
from sense_tagger.workspace.sample import Sample


class NextRound:
    """Gathers picks; `store` then records them, with their draw, in one transaction."""

    def __init__(self, dataset: Dataset, plan: Plan, tagger: Tagger | None) -> None:
        word = dataset.word
        if not word.senses:
            raise SenseTaggerError(
                f"'{word.name}' has no senses to choose from; add some with: sense-tagger word "
                f"add {word.name} --sense NAME"
            )
        self.dataset, self.word, self.plan, self.tagger = dataset, word, plan, tagger
        self.lines = {line.id: line for line in dataset.lines()}
        self.sample, sendings = Sample(dataset), read_sendings(dataset)
        # Of a withdrawn round that nobody had begun, nothing is left in the sample.
        self._sendings = sendings = [
            x for x in sendings if x.state != State.WITHDRAWN or x.line.id in self.sample.roles
        ]
        self.is_first = not sendings
        self.waiting = {each.line.id for each in sendings if each.state in WAITING}
        self._picks: list[Pick] = []
        self._for_training: list[str] = []
        self._requests: list[Request] = []
        self._with_the_rest = False

    def _has_answer_coming(self, line_id: str) -> bool:
        return line_id in self.waiting or line_id in self.sample.labelling.people

    def _picked(self, ids: Sequence[str], kind: Kind, pre_labelled: bool) -> list[Pick]:
        lines = [self.lines[line] for line in ids if not self._has_answer_coming(line)]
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
        self._for_training += (ids := [line.id for line in lines])
        self._picks += self._picked(ids, kind, pre_labelled)

    def add_uncertain(self, n: int) -> None:
        """Chosen with no regard to draws or blind labels, lest estimates be biased."""
        # Once every line has been sent, choosing would only use up the blind sample.
        if not n or all(map(self._has_answer_coming, self.lines)):
            return
        taken = {
            line.wording
            for key, line in self.lines.items()
            if self._has_answer_coming(key) and key not in self.sample.measuring
        }
        one_each = {line.wording: line for line in reversed(self.lines.values())}
        lines = [line for wording, line in one_each.items() if wording not in taken]
        # Their part of speech decides these lines, so a model has nothing to learn from them.
        lines = [x for x, out in zip(lines, ruled_out(self.word, lines), strict=True) if not out]
        settings = encoder_of(self.tagger, self.word)
        pool = Pool(len(lines), lambda rows: encode(settings, [lines[n] for n in rows]))
        if self.tagger:
            choices, found = self.word.choices(self.plan.senses), self.tagger.probabilities(lines)
            pool = replace(pool, probabilities=choice_probabilities(self.word, choices, found))
        self.add_training([lines[row] for row in select(pool, n, len(taken))], Kind.UNCERTAIN)

    def add_blind(self, size: int, among: Collection[str] | None = None) -> None:
        self._requests.append(Request(size, among))

    def add_the_rest(self) -> None:
        self._with_the_rest = True

    def add_settling(self, kind: Kind, remarks: Iterable[tuple[Line, str]]) -> None:
        """Labelled lines that need another look, each with a remark that says why."""
        picked = {pick.line.id for pick in self._picks}
        self._picks += [
            Pick(line, kind, remark=remark)
            for line, remark in remarks
            if line.id not in self.waiting and line.id not in picked
        ]

    def add_finer(self, ids: Iterable[str]) -> None:
        """Lines whose label is too coarse for the question."""
        lines = (self.lines[line] for line in ids if line in self.lines)
        self.add_settling(Kind.FINER, ((line, "Which sense exactly?") for line in lines))

    def _owed(self) -> tuple[list[str], list[Request]]:
        """Lines that were drawn before and are with nobody, and what is left to draw after them.

        Those that were passed over or lost all go out again. What remains of a user's own sample,
        or of --all, goes out in its order as it is needed.
        """
        sample, chosen = self.sample, set(self._for_training)
        unsent = [
            line
            for line, role in sample.roles.items()
            if role != Role.TRAINING and line in self.lines and line not in chosen
            if not self._has_answer_coming(line)
        ]
        owed = [x for x in unsent if sample.roles[x] == Role.BLIND or x in sample.reached]
        spare, requests = (
            [x for x in unsent if sample.roles[x] != Role.BLIND and x not in sample.reached],
            [],
        )
        for size, among in self._requests or [Request(0)]:
            size += sum(among is None or x in among for x in chosen & sample.measuring)
            # A part's lines would run ahead of the order, and make the others look passed over.
            ready = spare[:size] if among is None and not self._with_the_rest else []
            owed += ready
            requests.append(Request(size - len(ready), among))
        return owed, requests

    def _sent_again(self, owed: Sequence[str]) -> list[Pick]:
        """In their earlier order, by which an estimate tells skipped lines from unreached ones."""
        sample, picked = self.sample, set(self._for_training)
        withdrawn = dict.fromkeys(x.line.id for x in self._sendings if x.state == State.WITHDRAWN)
        training = [
            line
            for line in withdrawn
            if sample.roles[line] == Role.TRAINING and line in self.lines and line not in picked
        ]
        picks = self._picked(owed, Kind.BLIND, False) + self._picked(training, Kind.UNCERTAIN, True)
        order = {each.line.id: place for place, each in enumerate(self._sendings)}
        return sorted(picks, key=lambda pick: order.get(pick.line.id, len(self._sendings)))

    def _the_rest(self) -> tuple[Drawn, list[Pick]]:
        """In random order, so that wherever an annotator stops, what she has done is a sample."""
        sample, picked = Sample(self.dataset), {pick.line.id for pick in self._picks}
        drawn = draw_lines(
            sample, self.lines, self.tagger, [Request(len(self.lines))], (), Role.REST
        )
        earlier = [x for x in sample.roles if x in self.lines and x not in picked]
        return drawn, [
            *self._picked([x for x in earlier if x in sample.measuring], Kind.BLIND, False),
            *self._picked([x for x in earlier if x not in sample.measuring], Kind.REST, True),
            *self._picked(drawn.draw.taken, Kind.REST, pre_labelled=True),
        ]

    def _store_draw(self, drawn: Drawn, picks: Sequence[Pick], readers: list[list[str]]) -> None:
        queues, own = defaultdict(list), {*drawn.draw.taken, *drawn.draw.for_training}
        for pick, names in zip(picks, readers, strict=True):
            for name in names if pick.line.id in own and not pick.kind.settles else ():
                queues[name].append(pick.line.id)
        if own:
            add_draw(self.dataset, replace(drawn.draw, queues=dict(queues)), *drawn[1:])

    def store(self, servers: Servers) -> int:
        """Gives the number of lines. `deliver` then takes them to the annotators."""
        dataset, plan = self.dataset, self.plan
        team, (owed, requests) = team_for(servers, plan), self._owed()
        drawn = draw_lines(self.sample, self.lines, self.tagger, requests, self._for_training)
        new = self._picks + self._picked(drawn.draw.taken, Kind.BLIND, pre_labelled=False)
        shuffled = [
            new[place] for place in generator_for(self.sample, "order").permutation(len(new))
        ]
        self._picks = picks = self._sent_again(owed) + shuffled
        if plan.sheet and (picks or self._with_the_rest):
            everyone = list(dict.fromkeys([*team, *filter(None, [plan.adjudicator])]))
            check_sheet([dataset], Path(plan.sheet), everyone)
        with dataset.workspace.transaction():
            self._store_draw(drawn, picks, readers := share_out(picks, team, plan))
            if self._with_the_rest:
                drawn, rest = self._the_rest()
                self._store_draw(drawn, rest, more := share_out(rest, team, plan))
                picks, readers = picks + rest, readers + more
            record_round(dataset, picks, readers, plan, self.tagger.name if self.tagger else None)
            keep_plan(dataset, plan)
        return len(picks)
