"""`vectors`: write each line's contextual vector, with its label where it has one."""

from dataclasses import dataclass
from itertools import chain
from pathlib import Path

from sense_tagger.errors import SenseTaggerError
from sense_tagger.learning.feature_files import SUFFIXES, write_features
from sense_tagger.learning.methods import choose_method
from sense_tagger.model.device import using_device
from sense_tagger.model.encoder import chunks
from sense_tagger.model.features import encode
from sense_tagger.model.settings import EncoderSettings
from sense_tagger.progress import track
from sense_tagger.tables.table import check_suffix
from sense_tagger.workspace.index import read_lines
from sense_tagger.workspace.opening import CorpusName, WordNames, check_outside, open_corpus
from sense_tagger.workspace.sample import Sample
from sense_tagger.workspace.store import WorkspacePath, open_workspace


@dataclass(frozen=True)
class Vectors:
    output: str
    lines: int
    labelled: int


def vectors(
    corpus: CorpusName,
    output: str | Path,
    words: WordNames = None,
    *,
    preset: str | None = None,
    device: str = "auto",
    workspace: WorkspacePath = None,
) -> Vectors:
    """Blind labels are left out, as whatever reads the file may train on it."""
    check_suffix(Path(output), SUFFIXES)
    method = choose_method(preset)
    with using_device(device), open_workspace(workspace) as store:
        datasets = open_corpus(store, corpus, words)
        found, present = datasets[0].corpus, [each.word for each in datasets]
        check_outside([found], output)
        settings, *others = {method.features(word) for word in present}
        if others or not isinstance(settings, EncoderSettings):
            raise SenseTaggerError(
                "A feature file holds the vectors of one encoder; pick a word with --word, and no "
                "bag-of-words preset."
            )
        lines = list(read_lines(store, found, present))
        known = (Sample(each).training.values() for each in datasets)
        by_line = {(label.line.word, label.line.id): label for label in chain(*known)}
        labels = [by_line.get((line.word, line.id)) for line in lines]
        parts = (encode(settings, part) for part in track(list(chunks(lines, 512)), "Encoding"))
        write_features(Path(output), lines, labels, parts)
    return Vectors(str(output), len(lines), sum(bool(label and label.senses) for label in labels))
