"""Which model answers for a dataset, and the one place that puts a model in use."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from sense_tagger.errors import SenseTaggerError
from sense_tagger.learning.examples import Examples, encode_labels, word_file_labels
from sense_tagger.learning.methods import Method, from_meanings, tied_to
from sense_tagger.learning.start import (
    LINES_TO_FIT,
    Start,
    description_digest,
    starts_from_meanings,
)
from sense_tagger.learning.steady_sample import steady_sample
from sense_tagger.lines import Label
from sense_tagger.model.settings import settings_for
from sense_tagger.model.tagger import Tagger
from sense_tagger.progress import log
from sense_tagger.words import Word
from sense_tagger.workspace.dataset import Dataset, datasets_of
from sense_tagger.workspace.models import (
    ModelName,
    bundled_tagger,
    has_bundled_head,
    load_tagger,
    model_in_use,
    model_words,
    record_in_use,
    save_model,
)
from sense_tagger.workspace.rounds import read_projects
from sense_tagger.workspace.sample import own_training_labels, training_labels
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


def loop_method(workspace: Workspace, word: Word, fitted_to: Sequence[Dataset] = ()) -> Method:
    """Tied to the bundled head, else to the senses' meanings, else from nothing."""
    if prior := bundled_tagger(workspace, word):
        return tied_to(prior)
    if not starts_from_meanings(word):
        return Method()
    share = LINES_TO_FIT // max(len(fitted_to), 1)
    lines = [line for each in fitted_to for line in steady_sample(each.lines(), share)]
    start = Start.of(word).with_lines(lines)
    return from_meanings(replace(start, corpora=tuple(each.corpus.name for each in fitted_to)))


def _studied(workspace: Workspace, word: Word, for_sample: bool) -> list[Dataset]:
    """The corpora that share a model and have had a round or a label, or that it was fitted to."""
    name = model_in_use(workspace, word, for_sample)
    fitted = load_tagger(workspace, word, name).about.get("fitted", ()) if name else ()
    return [
        each
        for each in datasets_of(workspace, word, for_sample)
        if each.corpus.name in fitted or read_projects(each) or own_training_labels(each)
    ]


def method_for(dataset: Dataset) -> Method:
    """How the loop trains the model that this corpus shares with others."""
    workspace, word = dataset.workspace, dataset.word
    if not _begins_with_meanings(word):
        return loop_method(workspace, word)
    studied = (*_studied(workspace, word, dataset.corpus.is_sample), dataset)
    by_name = {each.corpus.name: each for each in studied}
    return loop_method(workspace, word, [by_name[name] for name in sorted(by_name)])


def _begins_with_meanings(word: Word) -> bool:
    return starts_from_meanings(word) and not has_bundled_head(word)


def shared_labels(dataset: Dataset) -> list[Label]:
    """The training labels of all the corpora that share this one's model."""
    return training_labels(datasets_of(dataset.workspace, dataset.word, dataset.corpus.is_sample))


def training_examples(method: Method, word: Word, labels: Sequence[Label]) -> Examples:
    """With the word file's examples, unless a prior knows every sense or was made from them.

    Beside a prior, they keep a new sense from taking over its neighbours' lines.
    """
    outputs = method.prior.outputs if method.prior else ()
    all_known = word.remaining(name for output in outputs for name in output) >= {*word.sense_names}
    seeds = [] if all_known or method.by_group or method.start else word_file_labels(word)
    return encode_labels(word, [*labels, *seeds], method.features(word))


def fit(method: Method, word: Word, labels: Sequence[Label]) -> Candidate | None:
    """None if there is nothing to learn from."""
    if not (len(examples := training_examples(method, word, labels)) or method.start):
        return None
    tagger, prior = method.fit(examples), method.prior
    again = sorted(x.line.id for x in labels if prior and prior.has_learned(x.line))
    about = {**tagger.about, "labels": labels_digest(labels), "relearned": again}
    return Candidate(replace(tagger, about=about, name=UNSAVED), method, examples)


def can_tell_apart(tagger: Tagger) -> bool:
    """A model that has met one sense would give it to every line, and be sure."""
    return len(set(tagger.outputs)) >= min(2, len(tagger.word.senses))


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
    if _begins_with_meanings(tagger.word):
        return tagger.about.get("described") == description_digest(tagger.word)
    learned = all(tagger.has_learned(label.line) for label in word_file_labels(tagger.word))
    return learned and tagger.settings == settings_for(tagger.word)


def learn_word_file(workspace: Workspace, word: Word) -> None:
    """Bring a word's models in step with the meanings, examples and encoder in its file.

    A model of the file alone is filed as the sample's, which any real one goes before.
    """
    if has_bundled_head(word):
        return
    for for_sample in (False, True):
        labels = training_labels(datasets_of(workspace, word, for_sample))
        if name := model_in_use(workspace, word, for_sample):
            if _knows_its_file(load_tagger(workspace, word, name)):
                continue
        elif not labels and (not for_sample or model_in_use(workspace, word)):
            continue
        method = loop_method(workspace, word, _studied(workspace, word, for_sample))
        if (new := fit(method, word, labels)) and can_tell_apart(new.tagger):
            put_in_use(workspace, [new.tagger], for_sample)


def fit_to_corpus(dataset: Dataset) -> None:
    """Before a first round: fit a model from meanings to the lines, unless it was fitted to them.

    A model that the user trained in another way stays, and new labels are left to `teach`.
    """
    workspace, word, corpus = dataset.workspace, dataset.word, dataset.corpus
    if not _begins_with_meanings(word) or read_projects(dataset):
        return
    labels = shared_labels(dataset)
    if name := model_in_use(workspace, word, corpus.is_sample):
        about = load_tagger(workspace, word, name).about
        if "described" not in about or about["labels"] != labels_digest(labels):
            return
        if corpus.name in about["fitted"] and about["described"] == description_digest(word):
            return
    if new := fit(method_for(dataset), word, labels):
        name, _ = put_in_use(workspace, [new.tagger], corpus.is_sample)
        log.info("The model of '%s' was fitted to %s, as %s.", word.name, corpus.name, name)


def starting_tagger(workspace: Workspace, word: Word) -> Tagger | None:
    """A model that has learned none of the workspace's labels: bundled, or of the word's file."""
    method = loop_method(workspace, word)
    new = fit(method, word, []) if method.start else None
    return new.tagger if new else method.prior


def _stand_in(dataset: Dataset) -> Tagger | None:
    """For a word with no model in use: one of today's labels and word file, which is not kept."""
    workspace, word, labels = dataset.workspace, dataset.word, shared_labels(dataset)
    if not labels and (name := model_in_use(workspace, word, for_sample=True)):
        tagger = load_tagger(workspace, word, name)
        untaught = tagger.about.get("labels") == labels_digest([])
        if untaught and not tagger.about.get("fitted") and _knows_its_file(tagger):
            return tagger
    new = fit(loop_method(workspace, word), word, labels)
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
            f"There is no model for '{word}' yet; give two of its senses a --meaning with `word "
            f"add`, or label a round with: sense-tagger pre-annotate {corpus} --word {word}"
        )
    return found
