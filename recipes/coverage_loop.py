"""The real loop, from `pre-annotate` to `estimate`, with an annotator who knows the truth."""

import csv
import shutil
import tempfile
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing
from dataclasses import dataclass, replace
from pathlib import Path
from statistics import mean
from typing import Any
from unittest.mock import patch

import numpy as np
from bundled_data import bnc_labels, book_labels, is_reported, read_tsv, training_rows
from bundled_models import HEAD, weight

import sense_tagger
from sense_tagger.cli.output import print_table
from sense_tagger.learning.examples import encode_labels
from sense_tagger.learning.methods import Method
from sense_tagger.lines import Label
from sense_tagger.model.tagger import Tagger
from sense_tagger.progress import track
from sense_tagger.report.figures import percent
from sense_tagger.statistics.intervals import wilson_high, wilson_low
from sense_tagger.tables.table import write_table
from sense_tagger.words import DATA, Word, built_in_words
from sense_tagger.workspace import models
from sense_tagger.workspace.store import Workspace

# A smaller set is repeated to about this size, or random labelling would gain from using it up.
POOL = 5400
CORPUS = "pool"

# A line's text, the start and end of its target, and the group that it truly has.
Row = tuple[str, int, int, str]


@dataclass(frozen=True)
class Loop:
    aim: str
    name: str
    lines: int
    # Means over the runs. The labels are of all kinds.
    labels: float
    uncertain: float
    rounds: float
    random_labels: int
    runs: int
    # Of each run's final intervals: one for two groups, else one a group.
    intervals: int
    held: int

    @property
    def ratio(self) -> float:
        return self.labels / self.random_labels


def labels_at_random(shares: Sequence[float], lines: int, margin: float) -> int:
    """For Wilson's interval with the finite correction to be within the margin for every share."""
    sizes = np.arange(1, lines)
    effective = sizes * (lines - 1) / (lines - sizes)
    hits = np.outer(shares, effective)
    widths = (wilson_high(hits, effective) - wilson_low(hits, effective)).max(axis=0)
    return int(sizes[np.argmax(widths <= 2 * margin / 100)])


def _rows_of(word: Word, labels: Sequence[Label]) -> list[Row]:
    return [
        (x.line.text, len(x.line.left), len(x.line.left + x.line.target), str(word.label_group(x)))
        for x in labels
    ]


def senses_rows(data: Path, name: str) -> list[Row]:
    rows = read_tsv(data / "senses" / f"{name}.tsv")
    return [(row["text"], int(row["start"]), int(row["end"]), row["sense"]) for row in rows]


def prepare(
    folder: Path,
    word: str,
    rows: Sequence[Row],
    is_new: bool,
    lines: int = POOL,
    word_file: str | None = None,
) -> dict[str, str]:
    """Make a workspace with the pool in it. Gives the true group of each line."""
    workspace, copies = folder / "workspace", max(lines // len(rows), 1)
    table = ((f"{copy}.{n}", *row) for copy in range(copies) for n, row in enumerate(rows))
    write_table(folder / "pool.csv", ("doc", "text", "start", "end", "truth"), table)
    if word_file:
        sense_tagger.add_word(word_file, workspace=workspace)
    elif is_new:
        forms = sorted({text[start:end].lower() for text, start, end, _ in rows})
        senses = sorted({row[-1] for row in rows})
        sense_tagger.add_word(word, forms=forms, senses=senses, workspace=workspace)
    sense_tagger.add_corpus(CORPUS, folder / "pool.csv", complete=True, workspace=workspace)
    with closing(Workspace(workspace)) as store:
        stored = store.execute("SELECT id, doc FROM lines WHERE word = ?", word)
        return {line: rows[int(doc.partition(".")[2])][-1] for line, doc in stored}


def fresh_copy(folder: Path, seed: int) -> Path:
    shutil.copytree(folder / "workspace", workspace := folder / "run")
    with closing(Workspace(workspace)) as store:
        store.execute("UPDATE corpora SET seed = ?", str(seed))
    return workspace


def answer_sheet(sheet: Path, truth: dict[str, str], workspace: Path) -> list[str]:
    """Gives the ids of its lines."""
    with sheet.open(encoding="utf-8-sig", newline="") as file:
        rows = [row | {"your_sense": truth[row["id"]]} for row in csv.DictReader(file)]
    write_table(filled := workspace / "filled.csv", list(rows[0]), (x.values() for x in rows))  # type: ignore[misc]
    sense_tagger.import_labels(CORPUS, filled, workspace=workspace)
    filled.unlink()
    return [row["id"] for row in rows]


def run_once(
    folder: Path, word: str, truth: dict[str, str], margin: float, seed: int, **options: Any
) -> tuple[Counter[str], Any]:
    """Label until `teach` says that the work is done. Gives what that took, and the estimate."""
    workspace, spent = fresh_copy(folder, seed), Counter[str]()
    sheet, common = workspace / "round.csv", {"workspace": workspace, **options}
    rounds = sense_tagger.pre_annotate(CORPUS, word, output=sheet, margin=margin, **common).rounds
    while rounds:
        answered = answer_sheet(Path(rounds[0].file or ""), truth, workspace)
        spent.update(labels=len(answered), rounds=1)
        rounds = sense_tagger.teach(CORPUS, word, **common).rounds
    (part,) = sense_tagger.estimate(CORPUS, word, workspace=workspace).words[0].parts
    spent.update(uncertain=part.lines.counted)
    shutil.rmtree(workspace)
    return spent, part


def measure(
    aim: str,
    name: str,
    word: str,
    rows: Sequence[Row],
    margin: float,
    seeds: range,
    word_file: str | None = None,
) -> Loop:
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        truth = prepare(folder, word, rows, word not in built_in_words(), word_file=word_file)
        sizes = Counter(group for group in truth.values() if group != "other-word")
        shares = {group: size / sizes.total() for group, size in sizes.items()}
        spent, held = Counter[str](), []
        for seed in track(seeds, f"{name}, {aim}"):
            took, part = run_once(folder, word, truth, margin, seed)
            spent += took
            groups = part.groups[: 1 if len(part.groups) == 2 else None]
            held += [g.share.low - 1e-9 <= shares[g.name] <= g.share.high + 1e-9 for g in groups]
    labels, uncertain, rounds = (spent[x] / len(seeds) for x in ("labels", "uncertain", "rounds"))
    at_random = labels_at_random(list(shares.values()), len(truth), margin)
    return Loop(
        aim,
        name,
        len(truth),
        labels,
        uncertain,
        rounds,
        at_random,
        len(seeds),
        len(held),
        sum(held),
    )


def _without_the_bnc_half(data: Path, word: Word, folder: Path) -> list[Row]:
    """Build the bundled head anew without the BNC lines that its adapter never saw. Gives those."""
    bundled, rows = Tagger.load(DATA / "bundled" / word.name), training_rows(data, word)
    unseen = [row.label for row in rows if is_reported(row)]
    wordings = {label.line.wording for label in unseen}
    rows = [row for row in rows if row.label.line.wording not in wordings]
    examples = encode_labels(word, [row.label for row in rows], bundled.settings)
    head = Method(bundled.settings, options=HEAD).fit(examples, np.array([*map(weight, rows)]))
    replace(head, about=bundled.about).save(folder / "bundled")
    return _rows_of(word, unseen)


def _with_bundled_models(data: Path, seeds: range) -> Iterator[Loop]:
    words = built_in_words()
    books = _rows_of(words["see"], book_labels(data, words["see"], "philo-test-books.tsv"))
    for margin in (5, 3):
        yield measure(f"bundled model, ±{margin}", "test-only books", "see", books, margin, seeds)
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        shutil.copytree(DATA / "words", folder / "words")
        pools = {name: _without_the_bnc_half(data, word, folder) for name, word in words.items()}
        stack.enter_context(patch.object(models, "DATA", folder))
        for margin in (5, 3):
            for name, rows in pools.items():
                yield measure(f"bundled model, ±{margin}", f"BNC {name}", name, rows, margin, seeds)


def run_loops(data: Path, runs: int, seed: int) -> list[Loop]:
    if runs < 1:
        return []
    seeds = range(seed * runs, (seed + 1) * runs)
    pools = {
        f"BNC {name}": _rows_of(word, list(bnc_labels(data, word)))
        for name, word in built_in_words().items()
    } | {name: senses_rows(data, name) for name in ("interest", "line")}
    from_nothing = [
        measure("from nothing, ±5", name, f"new {name}", rows, 5, seeds)
        for name, rows in pools.items()
    ]
    return [*_with_bundled_models(data, seeds), *from_nothing]


def by_aim(loops: Sequence[Loop]) -> dict[str, dict[str, float]]:
    """The mean of the sets, and the share of all their final intervals that held the truth."""
    found = {}
    for aim in dict.fromkeys(loop.aim for loop in loops):
        own = [loop for loop in loops if loop.aim == aim]
        held = sum(loop.held for loop in own) / sum(loop.intervals for loop in own)
        found[aim] = {"ratio": round(mean(loop.ratio for loop in own), 3), "coverage": held}
    return found


def print_loops(loops: Sequence[Loop]) -> None:
    print_table(
        ("aim", "set", "lines", "labels", "uncertain", "rounds", "at random", "ratio", "held"),
        (
            (x.aim, x.name, x.lines, *(f"{n:.1f}" for n in (x.labels, x.uncertain, x.rounds)))
            + (x.random_labels, f"{x.ratio:.2f}", f"{x.held} of {x.intervals}")
            for x in sorted(loops, key=lambda loop: loop.aim)
        ),
    )
    print()
    rows = ((aim, f"{x['ratio']:.2f}", percent(x["coverage"])) for aim, x in by_aim(loops).items())
    print_table(("aim", "all labels over random's", "coverage"), rows)
