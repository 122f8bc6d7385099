"""With a simulated language model: the labels that ±5 points takes, and coverage."""

import argparse
import tempfile
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from bundled_data import book_labels
from coverage_loop import CORPUS, _rows_of, labels_at_random, prepare, run_once

import sense_tagger
from sense_tagger.cli.output import print_table
from sense_tagger.lines import MODEL_LABELLED
from sense_tagger.progress import track
from sense_tagger.report.figures import percent
from sense_tagger.statistics import plan
from sense_tagger.statistics.intervals import Interval
from sense_tagger.statistics.shares.estimator import Tally, estimate_share, stacked
from sense_tagger.statistics.shares.evidence import Answer, Coding, Evidence, LineFacts, Standing
from sense_tagger.statistics.shares.language_models import Use, check_codings
from sense_tagger.statistics.shares.questions import Question
from sense_tagger.statistics.shares.tallying import Tallier
from sense_tagger.tables.table import write_table
from sense_tagger.words import NON_PERCEPTUAL, PERCEPTUAL, built_in_words

LINES, MARGIN = 5000, 5
LOOKS = (30, 60, *range(80, 200, 10), *range(200, 500, 30))
ANSWERS = (Answer(("no",)), Answer(("yes",)))
QUESTIONS = [Question(name, {"yes": "yes", "no": "no"}, frozenset()) for name in ("yes", "no")]
# Of a setting's runs, those in which accuracy and kappa are checked too, which is slower.
CHECKED_SHARE = 0.1


@dataclass(frozen=True)
class Setting:
    share: float
    # How often each model is right. All the language model's errors are on lines that are "no".
    theirs: float
    ours: float
    # Whether its labels came before the draw, and so shaped it.
    before: bool = True


SETTINGS = [
    *(Setting(share, 0.95, ours) for share in (0.2, 0.5, 0.8) for ours in (0.6, 0.9)),
    Setting(0.5, 0.95, 0.9, before=False),
    # The blind lines decide between the two models most narrowly in these.
    *(Setting(0.5, 0.9, ours) for ours in (0.9, 0.95)),
    Setting(0.5, 0.9, 0.95, before=False),
    Setting(0.5, 0.7, 0.95),
]


def biased(truth: np.ndarray, accuracy: float, random: np.random.Generator) -> np.ndarray:
    wrong = random.choice(np.flatnonzero(truth == 0), round((1 - accuracy) * len(truth)), False)
    return np.where(np.isin(np.arange(len(truth)), wrong), 1, truth)


def kappa(first: np.ndarray, second: np.ndarray) -> float:
    expected = first.mean() * second.mean() + (1 - first.mean()) * (1 - second.mean())
    return float(((first == second).mean() - expected) / (1 - expected))


def holds(found: Interval | None, truth: float) -> bool:
    return found is not None and (found.low or 0) - 1e-9 <= truth <= (found.high or 0) + 1e-9


class Pool:
    """Our model is as sure as it should be, and its errors owe nothing to the other's."""

    def __init__(self, setting: Setting, random: np.random.Generator) -> None:
        self.truth = (np.arange(LINES) < setting.share * LINES).astype(int)
        self.theirs = biased(self.truth, setting.theirs, random)
        doubt = random.beta(1, 0.5 / (1 - setting.ours) - 1, LINES) / 2
        self.ours = np.where(random.random(LINES) < doubt, 1 - self.truth, self.truth)
        pairs, both = plan.with_second_opinion(self.theirs, self.ours, 1 - doubt)
        self.strata = plan.stratify(pairs, both, alike=True)
        self.drawn_in = self.strata if setting.before else plan.stratify(self.ours, 1 - doubt)
        density = plan.density(self.drawn_in, both if setting.before else 1 - doubt)
        self.chance = density * LOOKS[-1] / density.sum()
        traits = np.transpose([self.strata, self.drawn_in, self.theirs, self.ours, self.truth])
        _, self._examples, self._kind = np.unique(traits, True, True, axis=0)
        self._talliers: dict[tuple[int, bool], Tallier] = {}

    def row(self, line: int, blind: bool, look: int, beaten: bool) -> LineFacts:
        return LineFacts(
            str(line),
            "",
            Standing.BLIND if blind else Standing.UNLABELLED,
            ANSWERS[(self.ours if beaten else self.theirs)[line]],
            ANSWERS[self.truth[line]] if blind else None,
            float(self.chance[line] * look / LOOKS[-1]),
            int(self.strata[line]),
        )

    def is_beaten(self, blind: np.ndarray) -> bool:
        return plan.is_beaten(self.theirs[blind], self.ours[blind], self.truth[blind])

    def tally(self, blind: np.ndarray) -> Tally:
        """A row stands for all the lines of its kind, to save time."""
        if (key := (len(blind), self.is_beaten(blind))) not in self._talliers:
            rows = [self.row(x, drawn, *key) for drawn in (True, False) for x in self._examples]
            self._talliers[key] = Tallier(rows, False)
        tallier, drawn = (
            self._talliers[key],
            np.bincount(self._kind[blind], None, len(self._examples)),
        )
        lines = np.append(drawn, np.bincount(self._kind) - drawn)
        return tallier.tally(QUESTIONS[0], np.bincount(tallier.kind_of_row, lines))

    def figures_hold(self, blind: np.ndarray) -> dict[str, bool]:
        drawn, beaten = set(blind.tolist()), self.is_beaten(blind)
        rows = [self.row(line, line in drawn, len(blind), beaten) for line in range(LINES)]
        answers = {row.id: ANSWERS[x] for row, x in zip(rows, self.theirs, strict=True)}
        codings = [Coding("", answers, Use.PREDICTIONS)]
        evidence = Evidence("", None, rows, {}, {}, False, codings=codings)
        (check,) = check_codings(evidence, rows, QUESTIONS, {"yes": None})
        return {
            "accuracy": holds(check.accuracy, float((self.theirs == self.truth).mean())),
            "kappa": holds(check.kappa, kappa(self.theirs, self.truth)),
        }


def simulate(setting: Setting, runs: int, random: np.random.Generator) -> tuple[object, ...]:
    """Each run stops at the first look at which its interval is within the margin."""
    pool = Pool(setting, random)
    going = [random.permutation(plan.take(pool.chance, pool.drawn_in, random)) for _ in range(runs)]
    stopped, held, at_first = list[np.ndarray](), 0, 0.0
    for look in LOOKS:
        limits = estimate_share(stacked([pool.tally(order[:look]) for order in going]))
        covers = (limits.low <= setting.share) & (setting.share <= limits.high)
        at_first = at_first or covers.mean()
        done = (limits.high - limits.low <= MARGIN / 50) | (look == LOOKS[-1])
        held += covers[done].sum()
        stopped += [order[:look] for order, ends in zip(going, done, strict=True) if ends]
        if not (going := [order for order, ends in zip(going, done, strict=True) if not ends]):
            break
    checked = random.choice(runs, max(round(CHECKED_SHARE * runs), 1), False)
    figures = [pool.figures_hold(stopped[run]) for run in checked]
    labels = float(np.mean(list(map(len, stopped))))
    return (
        *(percent(x, 0) for x in (setting.share, setting.theirs, setting.ours)),
        "before" if setting.before else "after",
        f"{labels:.0f}",
        f"{labels / labels_at_random([setting.share], LINES, MARGIN):.2f}",
        *map(percent, (held / runs, at_first)),
        *(f"{sum(x[name] for x in figures)} of {len(figures)}" for name in figures[0]),
    )


def real_loops(data: Path, runs: int, random: np.random.Generator) -> Iterator[tuple[object, ...]]:
    """The real commands, with the bundled model as ours, and a new language model for each way."""
    word = built_in_words()["see"]
    rows = _rows_of(word, book_labels(data, word, "philo-test-books.tsv"))
    for groups in ((NON_PERCEPTUAL, PERCEPTUAL), (PERCEPTUAL, NON_PERCEPTUAL)):
        with tempfile.TemporaryDirectory() as scratch:
            folder = Path(scratch)
            truth = prepare(folder, "see", [row for row in rows if row[-1] in groups], False)
            coded = biased(np.array(list(map(groups.index, truth.values()))), 0.95, random)
            table = ((line, groups[each]) for line, each in zip(truth, coded, strict=True))
            write_table(file := folder / "llm.csv", ("id", "group"), table)
            sense_tagger.import_labels(
                CORPUS, file, origin=MODEL_LABELLED, workspace=folder / "workspace"
            )
            share, spent = list(truth.values()).count(PERCEPTUAL) / len(truth), Counter[str]()
            for seed in track(range(runs), f"Too many {groups[1]}"):
                took, part = run_once(folder, "see", truth, MARGIN, seed)
                spent += took + Counter(held=holds(part.groups[0].share, share))
        labels, at_random = spent["labels"] / runs, labels_at_random([share], len(truth), MARGIN)
        ratio = f"{labels / at_random:.2f}"
        yield groups[1], f"{labels:.0f}", at_random, ratio, f"{spent['held']} of {runs}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, help="Also run the real commands on the books.")
    parser.add_argument("--runs", type=int, default=2000, help="For each synthetic setting.")
    parser.add_argument("--loops", type=int, default=15, help="For each row of real commands.")
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    random = np.random.default_rng(options.seed)
    if options.runs:
        header = ("share", "LLM", "ours", "its labels came", "labels", "ratio", "coverage")
        rows = [simulate(each, options.runs, random) for each in track(SETTINGS, "Simulating")]
        print_table((*header, "at 30 lines", "accuracy held", "kappa held"), rows)
    if options.data:
        loops = list(real_loops(options.data, options.loops, random))
        print_table(("the LLM finds too many", "labels", "at random", "ratio", "held"), loops)


if __name__ == "__main__":
    main()
