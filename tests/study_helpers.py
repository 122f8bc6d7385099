"""The real loop, driven through sheets, for tests that need no Doccano."""

import csv
import shutil
from itertools import count
from pathlib import Path

import sense_tagger
from sense_tagger.annotation.doccano.servers import Servers
from sense_tagger.annotation.plans import plan_for
from sense_tagger.loop.delivery import deliver
from sense_tagger.loop.models import model_for
from sense_tagger.loop.next_round import NextRound
from sense_tagger.words import DATA
from sense_tagger.workspace.opening import open_corpus
from sense_tagger.workspace.rounds import Kind, read_projects, read_sendings
from sense_tagger.workspace.sample import Sample
from sense_tagger.workspace.store import Workspace

ESSAYS = sorted((DATA / "PHILO-sample").glob("*.txt"))


def truth(line):
    """A made-up sense, of which the model knows next to nothing."""
    return "eyes" if line.target.lower() == "see" else "understand"


_NUMBERS = count()


def read_rows(file):
    with Path(file).open(encoding="utf-8-sig", newline="") as opened:
        return list(csv.DictReader(opened))


def write_rows(rows, name=None):
    name = name or f"table-{next(_NUMBERS)}.csv"
    with Path(name).open("w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, list(rows[0]))
        writer.writeheader()
        writer.writerows(rows)
    return name


def read_sample(dataset):
    """With its training labels read, so that it can outlive the open workspace."""
    sample = Sample(dataset)
    _ = sample.training
    return sample


def fix_seeds(seed=1, workspace=None):
    space = Workspace(workspace)
    space.execute("UPDATE corpora SET seed = ?", str(seed))
    space.close()


class Study:
    def __init__(self, essays=8):
        self.folder, self.space = Path("essays"), Workspace()
        self.folder.mkdir()
        authors = ("William James", "Mary Calkins")
        rows = (f"{essay.name},{authors[n % 2]},{1880 + n}" for n, essay in enumerate(ESSAYS))
        (self.folder / "metadata.csv").write_text("\n".join(["doc,author,year", *rows]))
        self.grow(ESSAYS[:essays])
        fix_seeds()
        self.grow([])

    def grow(self, essays):
        for essay in essays:
            shutil.copy(essay, self.folder)
        (self.dataset,) = open_corpus(self.space, self.folder, "see")
        self.lines = {line.id: line for line in self.dataset.lines()}

    @property
    def sample(self):
        return Sample(self.dataset)

    def true_share(self):
        return sum(truth(line) == "eyes" for line in self.lines.values()) / len(self.lines)

    def send(self, uncertain=(), blind=0, rest=False, team=("ann",), overlap=0):
        """A round whose training lines the test chooses. Returns the new sendings."""
        dataset, servers = self.dataset, Servers(self.space)
        plan = plan_for(dataset, output="round.csv", annotators=team, overlap=overlap)
        before, next_round = read_sendings(dataset), NextRound(dataset, plan, model_for(dataset))
        next_round.add_training([self.lines[line] for line in uncertain], Kind.UNCERTAIN)
        next_round.add_blind(blind)
        if rest:
            next_round.add_the_rest()
        next_round.store(servers)
        deliver([(dataset, plan)], servers)
        return read_sendings(dataset)[len(before) :]

    def answer(self, sendings, sense=truth):
        """Hands back these rows of their sheets, each with the choice that holds its sense."""
        projects, rows = {project.id: project for project in read_projects(self.dataset)}, []
        for each in sendings:
            project, name = projects[each.project], sense(each.line)
            choice = next((c for c, senses in project.choices.items() if name in senses), "unsure")
            about = {"id": each.line.id, "round": each.round, "annotator": project.annotator}
            rows.append(about | {"your_sense": choice})
        assert sense_tagger.import_labels("essays", write_rows(rows)).added == len(rows)

    def estimate(self, **options):
        return sense_tagger.estimate("essays", "see", **options).words[0]

    def whole(self, **options):
        return self.estimate(**options).parts[0]
