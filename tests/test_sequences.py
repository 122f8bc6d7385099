"""Random sequences of what users do, on books whose truth is known."""

import random
from collections import Counter
from contextlib import suppress
from pathlib import Path

from books_helpers import NO, YES, Books, holds
from study_helpers import fix_seeds, read_rows

import sense_tagger
from sense_tagger import SenseTaggerError
from sense_tagger.model.tagger import load_model

SEQUENCES, STEPS = 14, 9


class User:
    def __init__(self, seed):
        self.random, self.given, self.step = random.Random(seed), set(), 0
        self.books = Books(seed=seed, a=(60, 10), b=(20, 90), c=(30, 30))
        self.other = "understand"

    def _bring(self, rows, **options):
        if rows:
            assert not self.books.bring(rows, **options).unused
            self.given |= {row["id"] for row in rows if row.get("your_sense") or row.get("sense")}

    def _senses(self, ids, column="sense"):
        truth, senses = self.books.truth, {YES: "eyes", NO: self.other}
        return [{"id": line, column: senses[truth[line]]} for line in ids if line in truth]

    def _check_training(self, model):
        if model not in (None, "bundled"):
            learned = load_model(Path(self.books.workspace, "models", model))["see"].trained_on
            assert learned.isdisjoint(self.measuring & self.books.sample.measuring)

    def round(self, **options):
        self.measuring = self.books.sample.measuring
        command = self.random.choice([sense_tagger.pre_annotate, sense_tagger.teach])
        rows = self.books.run(command, **options)
        for lesson in getattr(self.books.last, "words", ()):
            self._check_training(lesson.model if lesson.retrained else None)
        # She may stop early, and may pass over the lines of one group.
        rows = rows[: self.random.choice([len(rows), len(rows), len(rows) // 2, 0])]
        truth, skips = self.books.truth, self.random.random() < 0.25
        rounds = {row["id"]: row["round"] for row in rows}
        ids = [
            x for x in rounds if not (skips and truth.get(x) == YES and self.random.random() < 0.2)
        ]
        self._bring([row | {"round": rounds[row["id"]]} for row in self._senses(ids, "your_sense")])

    def round_for_a_book(self):
        self.round(where=f"doc={self.random.choice('ab')}.txt", n=0, blind=25)

    def round_for_all(self):
        self.round(margin=self.random.choice([3, 5, 10]))

    def import_her_picks(self):
        group = self.random.choice([YES, NO])
        picked = [line for line, truth in self.books.truth.items() if truth == group]
        self._bring(self._senses(self.random.sample(picked, 25)), annotator="picker")

    def import_a_sample(self):
        sense_tagger.tag(
            "books", "sample.csv", sample=40, seed=self.step, workspace=self.books.workspace
        )
        ids = [row["id"] for row in read_rows("sample.csv")]
        with suppress(SenseTaggerError):
            self._bring(self._senses(ids), random=True, annotator="sampler")

    def second_coder(self):
        blind = [line for line in self.books.sample.blind if self.books.truth.get(line) == YES]
        self._bring(self._senses(sorted(blind)), annotator="second")

    def slip_and_correction(self):
        ids, name = sorted(self.books.sample.blind)[:4], f"hasty {self.step}"
        self._bring(
            [{"id": line, "sense": "meet"} for line in ids if line in self.books.lines],
            annotator=name,
        )
        self._bring(self._senses(ids), annotator=name)

    def move_by_export(self):
        old, new = self.books.workspace, f"workspace-{self.step}"
        labels = sense_tagger.export_labels(output="all.csv", workspace=old).labels
        if labels:
            if self.other != "understand":
                sense_tagger.add_word("see", rename={"understand": self.other}, workspace=new)
            sense_tagger.add_word("see", senses=self.added(old), workspace=new)
            self.books.add_to(new)
            imported = sense_tagger.import_labels("books", "all.csv", workspace=new)
            assert imported.added == labels
            self.books.workspace = new
            fix_seeds(self.random.random(), new)

    def added(self, workspace):
        senses = sense_tagger.list_words("see", workspace=workspace)[0].senses
        return {sense.name: sense.group for sense in senses if sense.name.startswith("new")}

    def grow(self):
        self.books.write(f"new{self.step}", *self.random.choice([(25, 0), (0, 50)]))

    def shrink(self):
        for book in sorted(self.books.folder.glob("[cn]*.txt"))[:1]:
            book.unlink()

    def edit_senses(self):
        changes = {"rename": {self.other: "grasp"}, "senses": {f"new{self.step}": NO}}
        sense_tagger.add_word("see", workspace=self.books.workspace, **changes)
        self.other = "grasp"

    def train(self):
        self.measuring = self.books.sample.measuring
        if any(label.senses for label in self.books.sample.training.values()):
            self._check_training(sense_tagger.train("books", workspace=self.books.workspace).model)

    def act(self):
        self.step += 1
        rounds = [self.round, self.round_for_a_book, self.round_for_all]
        others = [self.import_her_picks, self.import_a_sample, self.second_coder, self.train]
        others += [self.slip_and_correction, self.move_by_export, self.edit_senses]
        self.random.choice([*rounds, *rounds, *others, self.grow, self.shrink])()


def play(seed, steps):
    """After each step with an interval, whether it holds the truth."""
    user, held = User(seed), []
    for _ in range(steps):
        user.act()
        assert user.given == user.books.sample.labelling.people.keys()
        if (part := user.books.estimate()).basis == "estimate":
            held.append(holds(part, user.books.true_share))
    return held


def test_no_label_is_lost_no_measuring_line_trains_and_intervals_hold(tmp_path, monkeypatch):
    held = Counter()
    for seed in range(SEQUENCES):
        (folder := tmp_path / str(seed)).mkdir()
        monkeypatch.chdir(folder)
        held.update(play(seed, STEPS))
    assert held.total() > 60 and held[True] >= 0.92 * held.total()
