"""`markers`: the words that most mark each sense, in a centroid over bags of words."""

from dataclasses import dataclass

from sense_tagger.errors import SenseTaggerError
from sense_tagger.learning.methods import choose_method
from sense_tagger.learning.telling_words import telling_words
from sense_tagger.loop.runs import no_labels
from sense_tagger.model.bags import BagSettings, bag_of
from sense_tagger.model.tagger import allowed_outputs
from sense_tagger.workspace.opening import CorpusName, WordNames, open_corpus
from sense_tagger.workspace.sample import own_training_labels
from sense_tagger.workspace.store import WorkspacePath, open_workspace


@dataclass(frozen=True)
class Markers:
    word: str
    # The group, or several senses joined by "|", where no label tells them apart.
    sense: str
    labels: int
    words: list[str]


def markers(
    corpus: CorpusName,
    words: WordNames = None,
    *,
    n: int = 15,
    preset: str | None = None,
    workspace: WorkspacePath = None,
) -> list[Markers]:
    """From the corpus's training labels. The default preset, centroid-5, keeps words whole."""
    method, found = choose_method(preset or "centroid-5"), []
    if not isinstance(settings := method.settings, BagSettings):
        raise SenseTaggerError(
            f"The preset {preset} reads no bag of words; choose from centroid-1 to centroid-6."
        )
    with open_workspace(workspace) as store:
        for dataset in (datasets := open_corpus(store, corpus, words)):
            word, labels = dataset.word, own_training_labels(dataset)
            if not labels:
                continue
            outputs = method.outputs(word, [label.senses for label in labels])
            members = allowed_outputs(word, outputs, (label.senses for label in labels))
            telling = telling_words([bag_of(x.line, settings) for x in labels], members, n)
            groups = {senses: name for name, senses in word.groups.items() if len(senses) > 1}
            for senses, size, terms in zip(outputs, members.sum(axis=0), telling, strict=True):
                name = groups.get(frozenset(senses), "|".join(senses))
                found.append(Markers(word.name, name, int(size), terms))
    if not found:
        raise no_labels(datasets)
    return found
