"""Books of synthetic sentences whose senses are known, and a user who works on them by sheet."""

import random
import re
import zlib
from functools import cache
from itertools import count
from pathlib import Path

from study_helpers import fix_seeds, read_rows, read_sample, write_rows

import sense_tagger
from sense_tagger.workspace.opening import open_corpus
from sense_tagger.workspace.store import open_workspace

YES, NO = "perceptual", "non-perceptual"
_SYNTHETIC = Path(__file__).parents[1] / "corpora" / "synthetic"
_FORM = re.compile(r"\b(see|sees|saw|seen|seeing)\b", re.I)
_NUMBERS = count()


@cache
def sentences():
    """By group. One in twelve is put in the wrong one, so that the model has errors to correct."""
    found = {YES: [], NO: []}
    for name in ("see-nonfiction.tsv", "see-written.tsv"):
        for row in (_SYNTHETIC / name).read_text(encoding="utf-8").splitlines()[1:]:
            sense, text = re.sub("<<<|>>>", "", row).split("\t")
            usable = sense not in ("reference", "meet", "other-word", "unsure")
            if usable and len(_FORM.findall(text)) == 1 and 50 < len(text) < 130:
                is_yes = (sense == "eyes") != (zlib.crc32(text.encode()) % 12 == 0)
                found[YES if is_yes else NO].append(text)
    return {group: list(dict.fromkeys(texts)) for group, texts in found.items()}


def sentence_of(line):
    return line.left.rpartition("\n")[2] + line.target + line.right.partition("\n")[0]


class Books:
    def __init__(self, name="books", seed=1, **books):
        """Each book is given as its numbers of perceptual and of other lines."""
        self.name, self.folder, self.workspace = name, Path(name), "workspace"
        self.folder.mkdir()
        self._unused = {group: list(texts) for group, texts in sentences().items()}
        self._groups, self._random = {}, random.Random(0)
        for book, sizes in books.items():
            self.write(book, *sizes)
        self.add_to(self.workspace)
        fix_seeds(seed)

    def add_to(self, workspace):
        sense_tagger.add_corpus(self.name, self.folder, workspace=workspace)

    def write(self, book, yes, no):
        texts = {
            self._unused[g].pop(): g for g, size in ((YES, yes), (NO, no)) for _ in range(size)
        }
        self._groups |= texts
        shuffled = self._random.sample(list(texts), len(texts))
        (self.folder / f"{book}.txt").write_text("\n\n".join(shuffled), encoding="utf-8")

    def _read(self, what):
        with open_workspace(self.workspace) as space:
            return what(*open_corpus(space, self.name, "see"))

    @property
    def lines(self):
        return self._read(lambda dataset: {line.id: line for line in dataset.lines()})

    @property
    def sample(self):
        return self._read(read_sample)

    @property
    def truth(self):
        return {key: self._groups[sentence_of(line)] for key, line in self.lines.items()}

    @property
    def true_share(self):
        truth = list(self.truth.values())
        return truth.count(YES) / len(truth)

    def run(self, command, **options):
        """Gives the rows of the sheet that it wrote."""
        sheet = f"round-{next(_NUMBERS)}.csv"
        self.last = command(self.name, "see", output=sheet, workspace=self.workspace, **options)
        return [row for each in self.last.rounds for row in read_rows(each.file)]

    def bring(self, rows, **options):
        file = write_rows(rows)
        return sense_tagger.import_labels(self.name, file, workspace=self.workspace, **options)

    def answered(self, rows):
        truth = self.truth
        return [row | {"your_sense": truth.get(row["id"], "")} for row in rows]

    def label(self, **options):
        """One whole round. Gives its rows."""
        self.bring(rows := self.answered(self.run(sense_tagger.pre_annotate, **options)))
        return rows

    def rows_for(self, ids):
        truth = self.truth
        return [{"id": line, "group": truth[line]} for line in ids]

    def at_random(self, size, seed=0):
        return self.rows_for(random.Random(seed).sample(list(self.lines), size))

    def estimate(self, **options):
        options = {"workspace": self.workspace} | options
        return sense_tagger.estimate(self.name, "see", **options).words[0].parts[0]


def share(part):
    return part.groups[0].share


def holds(part, value):
    return share(part).low - 1e-9 <= value <= share(part).high + 1e-9


def width(part):
    return share(part).high - share(part).low
