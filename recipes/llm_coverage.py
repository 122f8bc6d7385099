"""With a simulated language model: the labels that ±5 points takes, and coverage."""

import argparse
import shutil
import tempfile
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from bundled_data import book_labels
from coverage_loop import (
    CORPUS,
    POOL,
    _rows_of,
    answer_sheet,
    fresh_copy,
    labels_at_random,
    prepare,
    run_once,
)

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
GROUPS, BLIND_LINES = (NON_PERCEPTUAL, PERCEPTUAL), 60

# By line, a group.
Truth = dict[str, str]
# From the language model's labels and people's answers so far, the labels that are imported.
Shaping = Callable[[Truth, Truth], Truth]
LATE_LABELS: dict[str, Shaping] = {
    "owe nothing to the answers": lambda coded, answers: coded,
    "copy the answers": lambda coded, answers: coded | answers,
    "leave out the answered lines": lambda coded, answers: {
        line: group for line, group in coded.items() if line not in answers
    },
}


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
        self._talliers: dict[tuple[int, Use], Tallier] = {}
        self._before = setting.before

    def row(self, line: int, blind: bool, look: int, use: Use) -> LineFacts:
        return LineFacts(
            str(line),
            "",
            Standing.BLIND if blind else Standing.UNLABELLED,
            ANSWERS[(self.theirs if use == Use.PREDICTIONS else self.ours)[line]],
            ANSWERS[self.truth[line]] if blind else None,
            float(self.chance[line] * look / LOOKS[-1]),
            int((self.drawn_in if use == Use.LIKE_A_COPY else self.strata)[line]),
        )

    def use(self, blind: np.ndarray) -> Use:
        theirs, truth = self.theirs[blind], self.truth[blind]
        if not self._before and (theirs == truth).all():
            return Use.LIKE_A_COPY
        return Use.BEATEN if plan.is_beaten(theirs, self.ours[blind], truth) else Use.PREDICTIONS

    def tally(self, blind: np.ndarray) -> Tally:
        """A row stands for all the lines of its kind, to save time."""
        if (key := (len(blind), self.use(blind))) not in self._talliers:
            rows = [self.row(x, drawn, *key) for drawn in (True, False) for x in self._examples]
            self._talliers[key] = Tallier(rows, False)
        tallier, drawn = (
            self._talliers[key],
            np.bincount(self._kind[blind], None, len(self._examples)),
        )
        lines = np.append(drawn, np.bincount(self._kind) - drawn)
        return tallier.tally(QUESTIONS[0], np.bincount(tallier.kind_of_row, lines))

    def figures_hold(self, blind: np.ndarray) -> dict[str, bool]:
        drawn, use = set(blind.tolist()), self.use(blind)
        rows = [self.row(line, line in drawn, len(blind), use) for line in range(LINES)]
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


def _pool(data: Path, folder: Path, lines: int) -> dict[str, str]:
    """The test-only books, repeated to about so many lines. Gives each line's true group."""
    word = built_in_words()["see"]
    rows = _rows_of(word, book_labels(data, word, "philo-test-books.tsv"))
    return prepare(folder, "see", [row for row in rows if row[-1] in GROUPS], False, lines)


def _coded(truth: Truth, groups: Sequence[str], random: np.random.Generator) -> dict[str, str]:
    """95% right, with too many of the second group."""
    found = biased(np.array(list(map(groups.index, truth.values()))), 0.95, random)
    return {line: groups[each] for line, each in zip(truth, found, strict=True)}


def _bring(workspace: Path, labels: Truth) -> None:
    write_table(file := workspace / "llm.csv", ("id", "group"), labels.items())
    sense_tagger.import_labels(CORPUS, file, origin=MODEL_LABELLED, workspace=workspace)


def real_loops(data: Path, runs: int, random: np.random.Generator) -> Iterator[tuple[object, ...]]:
    """The real commands, with the bundled model as ours, and a new language model for each way."""
    for groups in (GROUPS, GROUPS[::-1]):
        with tempfile.TemporaryDirectory() as scratch:
            truth = _pool(data, folder := Path(scratch), POOL)
            _bring(folder / "workspace", _coded(truth, groups, random))
            share, spent = list(truth.values()).count(PERCEPTUAL) / len(truth), Counter[str]()
            for seed in track(range(runs), f"Too many {groups[1]}"):
                took, part = run_once(folder, "see", truth, MARGIN, seed)
                spent += took + Counter(held=holds(part.groups[0].share, share))
        labels, at_random = spent["labels"] / runs, labels_at_random([share], len(truth), MARGIN)
        ratio = f"{labels / at_random:.2f}"
        yield groups[1], f"{labels:.0f}", at_random, ratio, f"{spent['held']} of {runs}"


def _between_draws(folder: Path, seed: int, truth: Truth, coded: Truth, shaped: Shaping) -> Any:
    workspace = fresh_copy(folder, seed)

    def label(sheet: str) -> Truth:
        options: dict[str, Any] = {"n": 0, "blind": BLIND_LINES, "workspace": workspace}
        sense_tagger.pre_annotate(CORPUS, "see", output=workspace / sheet, **options)
        return {line: truth[line] for line in answer_sheet(workspace / sheet, truth, workspace)}

    _bring(workspace, shaped(coded, label("first.csv")))
    label("second.csv")
    (part,) = sense_tagger.estimate(CORPUS, "see", workspace=workspace).words[0].parts
    shutil.rmtree(workspace)
    return part


def late_labels(data: Path, runs: int, random: np.random.Generator) -> Iterator[tuple[object, ...]]:
    """The real commands, with labels that come between two draws."""
    with tempfile.TemporaryDirectory() as scratch:
        truth = _pool(data, folder := Path(scratch), 1)
        share = list(truth.values()).count(PERCEPTUAL) / len(truth)
        for name, shaped in LATE_LABELS.items():
            parts = [
                _between_draws(folder, seed, truth, _coded(truth, GROUPS, random), shaped)
                for seed in track(range(runs), name)
            ]
            shares = [part.groups[0].share for part in parts]
            error = 100 * (np.mean([each.value for each in shares]) - share)
            margin = 50 * np.mean([each.high - each.low for each in shares])
            accurate = (holds(part.language_models[0].accuracy, 0.95) for part in parts)
            held = (sum(holds(each, share) for each in shares), sum(accurate))
            yield name, f"{error:+.1f}", f"{margin:.1f}", *(f"{n} of {runs}" for n in held)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, help="Also run the real commands on the books.")
    parser.add_argument("--runs", type=int, default=300, help="For each synthetic setting.")
    parser.add_argument("--loops", type=int, default=10, help="For each row of real commands.")
    parser.add_argument("--late", type=int, default=30, help="For each kind of late labels.")
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    random = np.random.default_rng(options.seed)
    if options.runs:
        header = ("share", "LLM", "ours", "its labels came", "labels", "ratio", "coverage")
        rows = [simulate(each, options.runs, random) for each in track(SETTINGS, "Simulating")]
        print_table((*header, "at 30 lines", "accuracy held", "kappa held"), rows)
    if options.data and options.loops:
        loops = list(real_loops(options.data, options.loops, random))
        print_table(("the LLM finds too many", "labels", "at random", "ratio", "held"), loops)
    if options.data and options.late:
        titles = ("late labels that", "mean error", "margin", "share held", "accuracy held")
        print_table(titles, list(late_labels(options.data, options.late, random)))


if __name__ == "__main__":
    main()
