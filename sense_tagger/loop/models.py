"""Which model answers for a dataset, and the one place that puts a model in use."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from sense_tagger.errors import SenseTaggerError
from sense_tagger.learning.examples import Examples, encode_labels, word_file_labels
from sense_tagger.learning.methods import Method, tied_to
from sense_tagger.lines import Label
from sense_tagger.model.settings import settings_for
from sense_tagger.model.tagger import Tagger
from sense_tagger.progress import log
from sense_tagger.words import Word
from sense_tagger.workspace.dataset import Dataset, datasets_of
from sense_tagger.workspace.models import (
    ModelName,
    bundled_tagger,
    load_tagger,
    model_in_use,
    model_words,
    record_in_use,
    save_model,
)
from sense_tagger.workspace.sample import training_labels
from sense_tagger.workspace.staleness import labels_digest, stale_model_notice
from sense_tagger.workspace.store import Workspace

# The name of a model that a command fitted for its own use.
UNSAVED = "unsaved"


@dataclass(frozen=True)
class Candidate:
    """A model that has just been trained, and what from."""

    tagger: Tagger
    method: Method
    examples: Examples


def loop_method(workspace: Workspace, word: Word) -> Method:
    """Tied to the bundled head where there is one, else from nothing."""
    prior = bundled_tagger(workspace, word)
    return tied_to(prior) if prior else Method()


def shared_labels(dataset: Dataset) -> list[Label]:
    """The training labels of all the corpora that share this one's model."""
    return training_labels(datasets_of(dataset.workspace, dataset.word, dataset.corpus.is_sample))


def training_examples(method: Method, word: Word, labels: Sequence[Label]) -> Examples:
    """With the word file's examples, unless a prior knows every sense.

    Beside a prior, they keep a new sense from taking over its neighbours' lines.
    """
    outputs = method.prior.outputs if method.prior else ()
    all_known = word.resolve(name for output in outputs for name in output) >= {*word.sense_names}
    seeds = [] if all_known or method.by_group else word_file_labels(word)
    return encode_labels(word, [*labels, *seeds], method.features(word))


def fit(method: Method, word: Word, labels: Sequence[Label]) -> Candidate | None:
    """None if there is nothing to learn from."""
    if not len(examples := training_examples(method, word, labels)):
        return None
    tagger, prior = method.fit(examples), method.prior
    again = sorted(x.line.id for x in labels if prior and prior.has_learned(x.line))
    about = {**tagger.about, "labels": labels_digest(labels), "relearned": again}
    return Candidate(replace(tagger, about=about, name=UNSAVED), method, examples)


def can_tell_apart(tagger: Tagger) -> bool:
    """A model that has met one sense would give it to every line, and be sure."""
    return len(tagger.outputs) >= min(2, len(tagger.word.senses))


def put_in_use(
    workspace: Workspace, taggers: Sequence[Tagger], for_sample: bool, name: str | None = None
) -> tuple[str, bool]:
    """Save one model, and use it for each word whose senses it can tell apart.

    Gives its name, and whether it is in use for all of them. Only commands that say that they
    train call this.
    """
    saved, sound = save_model(workspace, taggers, name), list(filter(can_tell_apart, taggers))
    with workspace.transaction():
        for tagger in sound:
            record_in_use(workspace, tagger.word, saved, for_sample)
    for word in (tagger.word.name for tagger in taggers if tagger not in sound):
        log.info("All labels of '%s' have one sense, so their model is not put in use.", word)
    return saved, len(sound) == len(taggers)


def _knows_its_file(tagger: Tagger) -> bool:
    learned = all(tagger.has_learned(label.line) for label in word_file_labels(tagger.word))
    return learned and tagger.settings == settings_for(tagger.word)


def learn_word_file(workspace: Workspace, word: Word) -> None:
    """Bring a word's models in step with the examples and the encoder in its file.

    A model of examples alone is filed as the sample's, which any real one goes before.
    """
    if bundled_tagger(workspace, word):
        log.info("The bundled model of '%s' learns from labels only, not examples.", word.name)
        return
    for for_sample in (False, True):
        labels = training_labels(datasets_of(workspace, word, for_sample))
        if name := model_in_use(workspace, word, for_sample):
            if _knows_its_file(load_tagger(workspace, word, name)):
                continue
        elif not labels and (not for_sample or model_in_use(workspace, word)):
            continue
        if (new := fit(Method(), word, labels)) and can_tell_apart(new.tagger):
            put_in_use(workspace, [new.tagger], for_sample)


def _stand_in(dataset: Dataset) -> Tagger | None:
    """For a word with no model in use: one of today's labels and examples, which is not kept."""
    workspace, word, labels = dataset.workspace, dataset.word, shared_labels(dataset)
    if not labels and (name := model_in_use(workspace, word, for_sample=True)):
        tagger = load_tagger(workspace, word, name)
        if tagger.about.get("labels") == labels_digest([]) and _knows_its_file(tagger):
            return tagger
    new = fit(Method(), word, labels)
    if not (new and can_tell_apart(new.tagger)):
        return None
    log.info("'%s' has no saved model, so one was fitted for now; `train` keeps one.", word.name)
    return new.tagger


def model_for(dataset: Dataset, model: ModelName = None) -> Tagger | None:
    """The model named, else the one in use, else a stand-in. This changes nothing."""
    workspace, word = dataset.workspace, dataset.word
    if not (name := model or model_in_use(workspace, word, dataset.corpus.is_sample)):
        return _stand_in(dataset)
    if not model and (notice := stale_model_notice(dataset)):
        log.info("%s", notice)
    return load_tagger(workspace, word, name)


def models_for(
    datasets: Sequence[Dataset], named: bool, model: ModelName
) -> list[tuple[Dataset, Tagger]]:
    """Unless the words were named, those that have no model are passed over."""
    if model and not named:
        known = model_words(datasets[0].workspace, model)
        datasets = [each for each in datasets if each.word.name in known] or datasets
    found = [(each, tagger) for each in datasets if (tagger := model_for(each, model))]
    if len(found) < (len(datasets) if named else 1):
        corpus, word = next(each.key for each in datasets if each not in dict(found))
        raise SenseTaggerError(
            f"There is no model for '{word}' yet; give its senses examples, or label a round with: "
            f"sense-tagger pre-annotate {corpus} --word {word}"
        )
    return found
