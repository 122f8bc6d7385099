"""Which lines measure, and with what chance. Nothing else decides that.

A line's part follows from the stored draws. A label changes its answer and never its part.
"""

from collections import Counter
from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple
from zlib import crc32

from sense_tagger.corpus.quotations import Quotations
from sense_tagger.lines import HUMAN, Label, Line, wording_of
from sense_tagger.statistics.shares.evidence import Standing
from sense_tagger.workspace.dataset import Dataset, datasets_of
from sense_tagger.workspace.draw_store import Frames, read_draws, source_documents
from sense_tagger.workspace.draws import NONE, Draw, Role
from sense_tagger.workspace.index import corpus_size
from sense_tagger.workspace.labels import read_labelling

if TYPE_CHECKING:
    import numpy as np

_NEVER_TRAINS = (Role.BLIND, Role.RANDOM)


class _Progress(NamedTuple):
    """How far annotators have got with a draw."""

    begun: bool
    reached: set[str]
    # The share of its lines that they have reached.
    fraction: float


class Design(NamedTuple):
    """What the draws come to, with an entry for each of some lines."""

    # Of having been drawn, and of being among the drawn lines that annotators have reached.
    drawn_chance: "np.ndarray"
    chance: "np.ndarray"
    # These are from the last draw that had a model and has been begun. `predicted` may be None.
    stratum: "np.ndarray"
    predicted: "np.ndarray"
    confidence: "np.ndarray"
    model: str | None


class Reach(NamedTuple):
    """Which draw did what for each of some lines. One past the last draw stands for none."""

    # By draw and line, the parts that add up to a design's `chance`.
    chances: "np.ndarray"
    # The first draw that could have taken the line, and the one whose blind lines speak for it.
    first: "np.ndarray"
    speaker: "np.ndarray"


def _roles(draws: Iterable[Draw]) -> dict[str, Role]:
    """A line that a round takes for training is out of the sample for good."""
    roles: dict[str, Role] = {}
    chosen: set[str] = set()
    for draw in draws:
        chosen.update(draw.for_training)
        roles |= dict.fromkeys((*draw.for_training, *draw.counted), Role.TRAINING)
        for line in draw.taken:
            # Labels that were imported as training lines can still be declared random.
            mended = draw.kind == Role.RANDOM and roles.get(line) == Role.TRAINING
            if line not in roles or (mended and line not in chosen):
                roles[line] = draw.kind
    return roles


class Sample:
    """A dataset's draws and labels as they are now. Every mapping here is by line id."""

    def __init__(self, dataset: Dataset) -> None:
        self.dataset, self.draws = dataset, read_draws(dataset)
        self.labelling = read_labelling(dataset)
        # A sample that is labelled in full is counted with no model, so all of it may train.
        is_whole = dataset.corpus.random and self.labelling.people.keys() >= {*dataset.line_ids()}
        self.roles = {} if is_whole else _roles(self.draws)

    @cached_property
    def blind(self) -> dict[str, Label]:
        """People's labels that measure, *unsure* ones too. They never train or choose a model."""
        return {
            line: label
            for line, label in self.labelling.in_force.items()
            if self.roles.get(line) in _NEVER_TRAINS and label.origin == HUMAN
        }

    @cached_property
    def training(self) -> dict[str, Label]:
        """The labels of lines that do not measure, *unsure* ones too."""
        copies = {line.id for line in self.lost_lines if self.measuring_copies(line)}
        held = self.measuring | copies
        return {line: label for line, label in self.labelling.in_force.items() if line not in held}

    @cached_property
    def lost_lines(self) -> list[Line]:
        """Labelled lines that the corpus no longer has, unless it is under another id."""
        history = self.labelling.history
        return [labels[-1].line for x, labels in history.items() if not self.dataset.find_line(x)]

    @cached_property
    def measuring(self) -> set[str]:
        """The lines that measure, answered or not."""
        return {line for line, role in self.roles.items() if role in _NEVER_TRAINS}

    @cached_property
    def _passages(self) -> tuple[Quotations, dict[str, str]]:
        lines = filter(None, map(self.dataset.find_line, self.measuring))
        return Quotations(lines), {wording_of(line): line for line in self.measuring}

    def measuring_copies(self, line: Line) -> set[str]:
        """The lines here that measure, and are the same passage as this one from elsewhere."""
        if not self.measuring:
            return set()
        quotations, by_wording = self._passages
        return quotations.ids_overlapping(line).union(filter(None, [by_wording.get(line.wording)]))

    def _progress_of(self, draw: Draw) -> _Progress:
        """A queue is in random order, so the lines up to its last answer are a random lot."""
        people, reached = self.labelling.people, set[str]()
        readers = Counter(line for queue in draw.queues.values() for line in queue)
        for annotator, queue in draw.queues.items():
            answered = (
                place
                for place, line in enumerate(queue, 1)
                if line in people and (readers[line] == 1 or annotator in people[line])
            )
            reached.update(queue[: max(answered, default=0)])
        reached |= readers.keys() & people.keys()
        sent = [line for line in draw.taken if line in readers]
        fraction = sum(line in reached for line in sent) / len(sent) if sent else 1.0
        # Lines that had an answer already join in at the pace of the others.
        unsent = [line for line in draw.taken if line not in readers]
        begun = bool(reached) or not readers
        reached.update(unsent[: round(fraction * len(unsent))])
        return _Progress(begun, reached & set(draw.taken), fraction)

    @cached_property
    def _progress(self) -> list[_Progress]:
        found: list[_Progress] = []
        for draw in self.draws:
            progress = self._progress_of(draw)
            # One that only stores predictions belongs to the draw before it.
            follows = found and not (draw.taken or draw.for_training)
            found.append(progress._replace(begun=found[-1].begun) if follows else progress)
        return found

    @cached_property
    def reached(self) -> set[str]:
        """The drawn lines that were answered or passed over."""
        return {line for progress in self._progress for line in progress.reached}

    @cached_property
    def draws_not_begun(self) -> int:
        """How many of the latest draws nobody has begun."""
        begun = (n for n, each in enumerate(self._progress, 1) if each.begun)
        return len(self.draws) - max(begun, default=0)

    def owes(self, line: str) -> bool:
        """Whether an estimate lacks this line's answer, which no other line's can replace."""
        has_part = self.roles.get(line) in (Role.BLIND, Role.TRAINING) or line in self.reached
        return has_part and line not in self.labelling.people

    @cached_property
    def _roles_in_force(self) -> dict[str, Role]:
        """Until somebody begins a round, the lines that it took for training are as they were."""
        begun = len(self.draws) - self.draws_not_begun
        waiting = (Draw(draw.kind, draw.taken) for draw in self.draws[begun:])
        return _roles([*self.draws[:begun], *waiting])

    def _standing(self, line: str, chance: float) -> Standing:
        """What the line is to an estimate. `chance` is its own, from `design`."""
        role, labelled = self._roles_in_force.get(line), line in self.labelling.people
        if role == Role.TRAINING:
            return Standing.COUNTED if labelled else Standing.OUTSIDE
        if line in self.reached:
            return Standing.BLIND if labelled else Standing.SKIPPED
        if labelled:
            return Standing.LABELLED_LATER if chance else Standing.COUNTED
        return Standing.WAITING if role else Standing.UNLABELLED

    def standings(self, lines: Sequence[str], chances: Sequence[float]) -> list[Standing]:
        known = {*self._roles_in_force, *self.labelling.people, *self.reached}
        untouched, pairs = Standing.UNLABELLED, zip(lines, chances, strict=True)
        return [self._standing(x, chance) if x in known else untouched for x, chance in pairs]

    @cached_property
    def _frames(self) -> Frames:
        return Frames(self.dataset)

    def _added(self, frames: "Sequence[np.ndarray]", size: int) -> "tuple[np.ndarray, np.ndarray]":
        """By draw and line, the chance of being taken by that draw, and of being reached in it."""
        import numpy as np

        drawn = np.zeros((len(frames), size))
        for number, frame in enumerate(frames):
            drawn[number] = (1 - drawn[:number].sum(axis=0)) * frame["chance"]
        return drawn, drawn * np.reshape([each.fraction for each in self._progress], (-1, 1))

    def reach(self, lines: Sequence[str]) -> Reach:
        """The lines that were not drawn are dealt to the draws by lot, in step with their chances.

        Each draw's blind lines are then a random sample of the lines that it speaks for.
        """
        import numpy as np

        drawn, chances = self._added(self._frames.of(lines), len(lines))
        lots = np.array([crc32(wording_of(line).encode()) for line in lines]) / 2**32
        speaker = (chances.cumsum(axis=0) <= lots * chances.sum(axis=0)).sum(axis=0)
        own = {x: n for n, each in reversed([*enumerate(self._progress)]) for x in each.reached}
        speaker = np.array([own.get(*pair) for pair in zip(lines, speaker.tolist(), strict=True)])
        return Reach(chances, (drawn.cumsum(axis=0) == 0).sum(axis=0), speaker)

    def design(self, lines: Sequence[str]) -> Design:
        # Imported here because `status` reads the sample without loading NumPy.
        import numpy as np

        confidence = np.zeros(len(lines))
        stratum, predicted, model = np.zeros(len(lines), int), np.full(len(lines), None), None
        frames = self._frames.of(lines)
        for draw, progress, frame in zip(self.draws, self._progress, frames, strict=True):
            rows = np.flatnonzero(frame["predicted"] != NONE)
            if (progress.reached or not draw.taken) and len(rows):
                stratum[rows] = stratum.max() + 1 + frame["stratum"][rows]
                predicted[rows] = np.array(draw.senses, object)[frame["predicted"][rows]]
                confidence[rows], model = frame["confidence"][rows] / 255, draw.model
        drawn, chance = (each.sum(axis=0) for each in self._added(frames, len(lines)))
        return Design(drawn, chance, stratum, predicted, confidence, model)

    def weights(self, labels: Sequence[Label]) -> "np.ndarray":
        """For a figure over these labels. Blind ones weigh inversely to their chances."""
        import numpy as np

        lines = [label.line.id for label in labels]
        chance, weights = self.design(lines).chance, np.ones(len(lines))
        if (
            blind := np.array([line in self.measuring for line in lines], bool) & (chance > 0)
        ).any():
            weights[blind] = 1 / chance[blind] / np.mean(1 / chance[blind])
        return weights


def is_a_sample(dataset: Dataset) -> bool:
    """Whether the corpus's lines stand for those of a larger one, as a concordance's may."""
    workspace, corpus = dataset.workspace, dataset.corpus
    if corpus.random or corpus.complete or corpus_size(workspace, corpus).words is not None:
        return corpus.random
    if corpus.path or source_documents(dataset):
        return True
    # A table of labels is what its labels say, unless she has called all of it a random sample.
    lines = set(dataset.line_ids())
    declared = (draw for draw in read_draws(dataset) if draw.kind == Role.RANDOM)
    is_declared = any(lines <= {*draw.taken, *draw.counted} for draw in declared)
    return is_declared or not read_labelling(dataset).history.keys() >= lines


def own_training_labels(dataset: Dataset) -> list[Label]:
    """The decided labels that do not measure here. Enough for a model that is only scored."""
    return [label for label in Sample(dataset).training.values() if label.senses]


def training_labels(datasets: Sequence[Dataset]) -> list[Label]:
    """The decided labels of one word that may train or tune a model, each line once.

    A passage that measures in one corpus does not train under another's name.
    """
    if not datasets:
        return []
    samples = {d.key: Sample(d) for d in datasets_of(datasets[0].workspace, datasets[0].word)}
    labels: dict[str, Label] = {}
    for dataset in datasets:
        others = [sample for key, sample in samples.items() if key != dataset.key]
        for line, label in samples[dataset.key].training.items():
            by_person = line in labels and labels[line].origin == HUMAN
            may_train = label.senses and not any(x.measuring_copies(label.line) for x in others)
            if may_train and (label.origin == HUMAN or not by_person):
                labels[line] = label
    return list(labels.values())
