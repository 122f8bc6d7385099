"""Take imported rows that the user calls random as a draw, over the lines that are there now."""

from collections.abc import Collection, Mapping, Sequence

from sense_tagger.errors import SenseTaggerError
from sense_tagger.lines import UNNAMED_ANNOTATOR, shuffled_place, wording_of
from sense_tagger.statistics.intervals import clearly_commoner
from sense_tagger.workspace.dataset import Dataset
from sense_tagger.workspace.draw_store import add_draw
from sense_tagger.workspace.draws import Draw, Role, empty_frame
from sense_tagger.workspace.models import load_tagger, model_in_use, taught_wordings
from sense_tagger.workspace.sample import Sample


def not_random(dataset: Dataset, why: str) -> SenseTaggerError:
    return SenseTaggerError(
        f"No random draw from {dataset} would give this file, as {why}; leave out --random to "
        "train on it, or import it under a new name if it is a sample of other texts."
    )


def _check_unlearned(sample: Sample, taken: Collection[str], labelled_before: set[str]) -> None:
    """A model that has learned them may have shaped the rounds since."""
    dataset = sample.dataset
    learned = {line for draw in sample.draws for line in draw.learned}
    if name := model_in_use(dataset.workspace, dataset.word, dataset.corpus.is_sample):
        taught = taught_wordings(load_tagger(dataset.workspace, dataset.word, name))
        learned |= {line for line in labelled_before if wording_of(line) in taught}
    answered = [line in learned for line in taken if line in sample.labelling.people]
    if clearly_commoner(answered, [x in learned for x in dataset.line_ids() if x not in taken]):
        raise SenseTaggerError(
            f"A model has learned {sum(answered):,} of these lines of {dataset}, so they can no "
            "longer be its random sample; draw a new one with `pre-annotate`, or import them with "
            "--random in a new workspace."
        )


def _counted(sample: Sample, answered: Sequence[str], labelled_before: set[str]) -> set[str]:
    """The lines with a label that no draw could reach. They stay out of this one's too.

    If the file itself is made of such lines, it was imported before with no --random.
    """
    lines = [line for line in labelled_before if sample.roles.get(line) in (None, Role.TRAINING)]
    chances = zip(lines, sample.design(lines).drawn_chance, strict=True)
    counted = {line for line, chance in chances if line in sample.roles or not chance}
    inside, others = [x in counted for x in answered], {*sample.dataset.line_ids()} - {*answered}
    is_again = all(inside) or clearly_commoner(inside, [line in counted for line in others])
    return counted.difference(answered) if is_again else counted


def declare_random(dataset: Dataset, rows: Mapping[str, bool], labelled_before: set[str]) -> bool:
    """False if no line is new to the sample.

    `rows` has each line of the file, in its order, and whether it was given an answer there.
    """
    from sense_tagger.statistics.randomness import why_not_random

    sample, lines = Sample(dataset), list(dataset.lines())
    people, order = sample.labelling.people, sorted(rows, key=shuffled_place)
    answered = [line for line in order if line in people]
    is_whole = all(line.id in rows for line in lines) and list(rows) != order
    # In a file of every line, a few labelled ones are the sample, and the blanks are the rest.
    listed = answered if is_whole and 2 * len(answered) <= len(rows) else order
    spent = {line for draw in sample.draws for line in (*draw.taken, *draw.for_training)}
    counted = _counted(sample, [x for x in answered if x not in spent], labelled_before) - spent
    free = {line.id: line for line in lines if line.id not in spent and line.id not in counted}
    if not answered or not (taken := [line for line in listed if line in free]):
        return False
    marks = set(taken)
    traits = zip(*((x.id in marks, x.doc, x.target.lower()) for x in free.values()), strict=True)
    if why := why_not_random(*traits):
        raise not_random(dataset, why)
    _check_unlearned(sample, marks, labelled_before)
    # Only `tag --sample` is known to write rows in random order. In any other order, the rows that
    # are left blank lie scattered along this one, and so count as passed over.
    queue: Sequence[str] = [x for x in taken if rows[x] or x not in people]
    frame = empty_frame(len(lines))
    frame["chance"], frame["stratum"] = len(taken) / len(free), 0
    draw = Draw(Role.RANDOM, taken, counted=sorted(counted), queues={UNNAMED_ANNOTATOR: queue})
    add_draw(dataset, draw, [line.id for line in lines], frame)
    return True
