"""How far a dataset is from its margin, and what the next round should hold to get there."""

from collections.abc import Collection
from typing import NamedTuple

from sense_tagger.errors import SenseTaggerError
from sense_tagger.learning.retraining import blind_lines_saved
from sense_tagger.learning.start import head_start
from sense_tagger.loop.evidence import read_evidence
from sense_tagger.loop.models import shared_labels
from sense_tagger.loop.next_round import NextRound
from sense_tagger.loop.progress import Progress
from sense_tagger.model.tagger import group_probabilities
from sense_tagger.statistics.shares.evidence import Standing
from sense_tagger.statistics.shares.findings import estimate_word, too_coarse
from sense_tagger.statistics.shares.parts import choose
from sense_tagger.statistics.shares.questions import questions_for
from sense_tagger.statistics.shares.records import Basis
from sense_tagger.workspace.draws import Role
from sense_tagger.workspace.rounds import WAITING, Kind, read_sendings

UNCERTAIN_LINES, FIRST_BLIND_LINES = 20, 30
# A later round has half of the blind lines that seem to be needed, so as not to overshoot.
_FEWEST_BLIND_LINES = 10
# For a margin that all the lines would not reach.
_ROUND_WITH_NO_END = 50
# Plain random labelling reaches this margin with a first round's number of lines.
_TOO_WIDE_TO_TRAIN_FOR = 14
_LINES_TO_JUDGE_BY = 2000


class _Need(NamedTuple):
    # None for all the dataset's lines.
    among: Collection[str] | None
    # Blind lines in all; None if no number would do.
    lines: int | None
    # Those of them that are with an annotator, or go out again by themselves.
    out: int
    unlabelled: int
    met: bool


class Planner:
    def __init__(self, next_round: NextRound) -> None:
        self._round, dataset, query = next_round, next_round.dataset, next_round.plan.query
        about = (next_round.sample, next_round.tagger, bool(query.fields))
        evidence = read_evidence(*about, fields=query.fields)
        parts = choose(evidence, query)[0]
        if not parts[0].rows:
            raise SenseTaggerError(f"No line of {dataset} meets these conditions; drop a --where.")
        found = estimate_word(dataset.word, [evidence], query)
        self._coarse = too_coarse(parts[0].rows, questions_for(dataset.word, {}).groups)
        self._chosen = {row.id for row in parts[0].rows} if query.where else None
        self._skipped = found.parts[0].lines.skipped
        self._lacks_text = len(evidence.rows) > len(next_round.lines)
        coded = {line for coding in evidence.codings for line in coding.answers}
        self._is_coded = 2 * len(coded) > len(evidence.rows)
        self._needs, roles = list[_Need](), next_round.sample.roles
        for part, estimate in list(zip(parts, found.parts, strict=True))[bool(query.by) :]:
            unlabelled = [row for row in part.rows if not row.label]
            out = sum(
                row.standing == Standing.SKIPPED
                or (row.standing == Standing.WAITING and roles[row.id] == Role.BLIND)
                or (row.standing == Standing.WAITING and row.id in next_round.waiting)
                for row in unlabelled
            )
            met = estimate.is_within(query.margin)
            lines = 0 if met else estimate.more_blind_lines
            if self._coarse and estimate.basis != Basis.MODEL and not estimate.groups[0].share:
                # What is needed cannot be told until the coarse labels have been given again.
                lines = 0
            lines = lines and min(lines, len(unlabelled))
            if lines == 0 and not (met or self._coarse or next_round.waiting or out):
                lines = 1
            among = {row.id for row in part.rows} if query.by or query.where else None
            self._needs.append(
                _Need(among, lines, out, len(unlabelled), met or not (unlabelled or self._coarse))
            )

    @property
    def done(self) -> bool:
        return not self._round.sample.labelling.disputed and all(need.met for need in self._needs)

    def _uncertain_lines(self) -> int:
        """It asks nothing of blind labels, which must have no say in what a model learns."""
        upcoming, tagger = self._round, self._round.tagger
        if (
            # A model that learns a language model's labels has no part in the sample.
            self._is_coded
            or upcoming.plan.margin >= _TOO_WIDE_TO_TRAIN_FOR
            or len(upcoming.waiting - upcoming.sample.measuring) >= UNCERTAIN_LINES / 2
        ):
            return 0
        if upcoming.is_first:
            return UNCERTAIN_LINES
        labels = len(shared_labels(upcoming.dataset))
        chosen = sum(len(draw.for_training) for draw in upcoming.sample.draws)
        if not tagger:
            # Every line so far had one sense. If the others are that rare, no model is needed.
            return UNCERTAIN_LINES if chosen < 2 * UNCERTAIN_LINES else 0
        lines = [upcoming.lines[line] for line in sorted(upcoming.lines)[:_LINES_TO_JUDGE_BY]]
        saved = blind_lines_saved(
            group_probabilities(upcoming.word, tagger.probabilities(lines)),
            max(labels, chosen, len(tagger.trained_on)) + head_start(tagger),
            UNCERTAIN_LINES,
            upcoming.plan.margin / 100,
            [len(need.among or upcoming.lines) for need in self._needs],
        )
        return UNCERTAIN_LINES if saved > UNCERTAIN_LINES else 0

    def _blind_lines(self, need: _Need, training: bool, at_once: bool) -> int:
        if need.met:
            return 0
        if need.lines is None:
            size = FIRST_BLIND_LINES if self._round.is_first else _ROUND_WITH_NO_END
        elif self._round.is_first:
            size = min(need.lines, FIRST_BLIND_LINES)
        elif at_once or not need.lines:
            size = need.lines
        else:
            # While the model is still improving, what it would need now says little.
            size = max(_FEWEST_BLIND_LINES, 0 if training else need.lines // 2)
        return max(size - need.out, 0)

    def fill(self, at_once: bool = False, only_blind: bool = False) -> None:
        """Add what the plan asks for, else what the margin does: in steps, or all `at_once`."""
        upcoming, plan = self._round, self._round.plan
        upcoming.add_finer(self._coarse)
        n = 0 if only_blind else plan.n
        if n is None:
            wanted = not all(need.met for need in self._needs) and (
                upcoming.is_first or not at_once
            )
            n = self._uncertain_lines() if wanted else 0
        upcoming.add_uncertain(n)
        if plan.blind is not None:
            upcoming.add_blind(0 if only_blind and not at_once else plan.blind, self._chosen)
        else:
            for need in self._needs:
                upcoming.add_blind(self._blind_lines(need, n > 0, at_once), need.among)

    def progress(self) -> Progress:
        """Once the round is stored."""
        dataset, plan = self._round.dataset, self._round.plan
        waiting = {x.line.id: x.kind for x in read_sendings(dataset) if x.state in WAITING}
        blind = sum(kind in (Kind.BLIND, Kind.REST) for kind in waiting.values())
        needs = [need for need in self._needs if not need.met]
        needed = sum(need.unlabelled if need.lines is None else need.lines for need in needs)
        return Progress(
            dataset.word.name,
            plan.margin,
            plan.by,
            list(plan.where),
            self.done,
            reachable=all(need.lines is not None for need in self._needs),
            skipped=self._skipped,
            lacks_text=self._lacks_text,
            remaining=0 if self.done else max(needed, blind) + len(waiting) - blind,
        )
