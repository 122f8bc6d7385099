"""Keep a word's models in step with the examples and the encoder in its file."""

from sense_tagger.learning.examples import word_file_labels
from sense_tagger.learning.methods import Method
from sense_tagger.model.settings import settings_for
from sense_tagger.model.tagger import Tagger
from sense_tagger.progress import log
from sense_tagger.words import Word
from sense_tagger.workflows.training import fit_labels, training_examples
from sense_tagger.workspace.corpora import known_corpora
from sense_tagger.workspace.labels import training_labels
from sense_tagger.workspace.models import (
    bundled_tagger,
    load_tagger,
    model_in_use,
    put_in_use,
    save_model,
)
from sense_tagger.workspace.store import Workspace


def _is_up_to_date(tagger: Tagger) -> bool:
    learned = all(tagger.has_learned(label.line) for label in word_file_labels(tagger.word))
    return learned and tagger.settings == settings_for(tagger.word)


def bring_models_up_to_date(workspace: Workspace, word: Word) -> None:
    """A model of examples alone is filed as the sample's, which any real one goes before."""
    if bundled_tagger(workspace, word):
        log.info("The bundled model of '%s' learns from labels only, not examples.", word.name)
        return
    for for_sample in (False, True):
        corpora = (c for c in known_corpora(workspace).values() if c.is_sample == for_sample)
        labels = training_labels(workspace, corpora, word)
        if name := model_in_use(workspace, word, for_sample):
            if _is_up_to_date(load_tagger(workspace, word, name)):
                continue
        elif not labels and (not for_sample or model_in_use(workspace, word)):
            continue
        method = Method()
        examples = training_examples(method, word, labels)
        # A model that has met one sense would give it to every line, and be sure.
        if len({label.senses for label in examples.labels}) > (0 if name else 1):
            saved = save_model(workspace, [fit_labels(method, examples, labels)])
            put_in_use(workspace, word, saved, for_sample)
