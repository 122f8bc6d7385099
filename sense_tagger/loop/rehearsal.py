"""Load what retraining needs while annotators work, so that they need not wait for it."""

from collections.abc import Iterable
from itertools import islice

from sense_tagger.lines import Label
from sense_tagger.loop.models import fit, loop_method
from sense_tagger.workspace.dataset import Dataset


def rehearse(datasets: Iterable[Dataset]) -> None:
    """Fit a model to a made-up label for each sense, and throw it away."""
    for dataset in datasets:
        word = dataset.word
        pairs = zip(islice(dataset.lines(), len(word.senses)), word.sense_names, strict=False)
        labels = [Label(line, frozenset([sense]), "") for line, sense in pairs]
        fit(loop_method(dataset.workspace, word), word, labels)
