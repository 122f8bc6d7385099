"""Rounds and answers written straight to a workspace, for tests that need no Doccano."""

import random
import shutil
from pathlib import Path

import sense_tagger
from sense_tagger.annotation.rounds import Pick, Plan, record_round
from sense_tagger.lines import Label
from sense_tagger.words import DATA
from sense_tagger.workspace.blind_order import BLIND, TRAINING, draw_blind, read_order, set_role
from sense_tagger.workspace.index import read_lines
from sense_tagger.workspace.labels import add_labels, read_labelling
from sense_tagger.workspace.opening import open_corpus
from sense_tagger.workspace.rounds import Kind, State, read_projects, read_sendings, save_sendings
from sense_tagger.workspace.store import Workspace

ESSAYS = sorted((DATA / "PHILO-sample").glob("*.txt"))


def truth(line):
    """A made-up sense, of which the model knows next to nothing."""
    return "eyes" if line.target.lower() == "see" else "understand"


class Study:
    def __init__(self, essays=8):
        self.folder, self.space = Path("essays"), Workspace()
        self.folder.mkdir()
        authors = ("William James", "Mary Calkins")
        rows = (f"{essay.name},{authors[n % 2]},{1880 + n}" for n, essay in enumerate(ESSAYS))
        (self.folder / "metadata.csv").write_text("\n".join(["doc,author,year", *rows]))
        self.grow(ESSAYS[:essays])
        self.space.execute("UPDATE corpora SET seed = 'fixed'")
        self.grow([])

    def grow(self, essays):
        for essay in essays:
            shutil.copy(essay, self.folder)
        corpus, [word] = open_corpus(self.space, self.folder, "see")
        self.about = (self.space, corpus, word)
        self.lines = {line.id: line for line in read_lines(self.space, corpus, [word])}

    def true_share(self):
        return sum(truth(line) == "eyes" for line in self.lines.values()) / len(self.lines)

    def send(self, uncertain=(), blind=0, rest=False, team=("ann",), overlap=0):
        """As `NextRound` does it. Returns the new sendings."""
        labelling, before = read_labelling(*self.about), len(read_sendings(*self.about))
        set_role(*self.about, uncertain, TRAINING)
        picks = [Pick(self.lines[i], Kind.UNCERTAIN) for i in uncertain if i not in labelling.roles]
        drawn = draw_blind(*self.about, blind + len(uncertain) - len(picks))
        picks += [Pick(self.lines[line], Kind.BLIND) for line in drawn]
        random.Random(before).shuffle(picks)
        if rest:
            free = [line for line, place in read_order(*self.about).items() if not place.role]
            picks += [Pick(self.lines[line], Kind.REST) for line in free]
            set_role(*self.about, free, TRAINING)
        taken = {line: BLIND for line in uncertain if labelling.roles.get(line) == BLIND}
        plan = Plan(len(uncertain), blind, overlap=overlap)
        record_round(*self.about, picks, plan, team, taken=taken)
        return read_sendings(*self.about)[before:]

    def answer(self, sendings, sense=truth):
        projects = {project.id: project for project in read_projects(*self.about)}
        for each in sendings:
            project, name = projects[each.project], sense(each.line)
            holding = (text for text, senses in project.choices.items() if name in senses)
            each.answer, each.state = next(holding, [*project.choices][-1]), State.ANSWERED
            label = Label(each.line, frozenset(project.choices[each.answer]), project.annotator)
            add_labels(self.space, "essays", [label])
        save_sendings(self.space, sendings)

    def estimate(self, **options):
        return sense_tagger.estimate("essays", "see", **options).words[0]

    def whole(self, **options):
        return self.estimate(**options).parts[0]
