"""Train and save models: `train`, and the retraining that the loop does."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from sense_tagger.errors import SenseTaggerError
from sense_tagger.learning.examples import Examples, encode_labels, word_file_labels
from sense_tagger.learning.methods import Method, choose_method, tied_to
from sense_tagger.lines import Label, digest
from sense_tagger.model.device import using_device
from sense_tagger.model.tagger import Tagger
from sense_tagger.words import Word
from sense_tagger.workspace.corpora import Corpus
from sense_tagger.workspace.labels import corpora_trained_together, training_labels
from sense_tagger.workspace.models import (
    ModelName,
    bundled_tagger,
    check_new_name,
    load_tagger,
    model_in_use,
    put_in_use,
    save_model,
)
from sense_tagger.workspace.opening import CorpusNames, WordNames, open_corpora
from sense_tagger.workspace.store import Workspace, WorkspacePath, open_workspace


@dataclass(frozen=True)
class Trained:
    model: str
    folder: str
    in_use: bool
    # By word, how many labels it learned from.
    labels: dict[str, int]


def labels_digest(labels: Sequence[Label]) -> str:
    return digest(repr(sorted((label.line.id, sorted(label.senses)) for label in labels)), 16)


def loop_method(workspace: Workspace, word: Word) -> Method:
    """Tied to the bundled head where there is one, else from nothing."""
    prior = bundled_tagger(workspace, word)
    return tied_to(prior) if prior else Method()


def training_examples(method: Method, word: Word, labels: Sequence[Label]) -> Examples:
    """With the word file's examples, unless a prior knows every sense.

    Beside a prior, they keep a new sense from taking over its neighbours' lines.
    """
    outputs = method.prior.outputs if method.prior else ()
    all_known = word.resolve(name for output in outputs for name in output) >= {*word.sense_names}
    seeds = [] if all_known or method.by_group else word_file_labels(word)
    return encode_labels(word, [*labels, *seeds], method.features(word))


def fit_labels(method: Method, examples: Examples, labels: Sequence[Label]) -> Tagger:
    tagger = method.fit(examples)
    return replace(tagger, about={**tagger.about, "labels": labels_digest(labels)})


def current_tagger(
    workspace: Workspace, corpus: Corpus, word: Word, model: ModelName = None
) -> Tagger | None:
    """The model named, else the one in use, else one trained now from whatever labels there are."""
    if name := model or model_in_use(workspace, word, corpus.is_sample):
        return load_tagger(workspace, word, name)
    method = Method()
    labels = training_labels(workspace, corpora_trained_together(workspace, corpus), word)
    if not len(examples := training_examples(method, word, labels)):
        return None
    tagger = fit_labels(method, examples, labels)
    put_in_use(workspace, word, saved := save_model(workspace, [tagger]), corpus.is_sample)
    return replace(tagger, name=saved)


def required_tagger(
    workspace: Workspace, corpus: Corpus, word: Word, model: ModelName = None
) -> Tagger:
    if tagger := current_tagger(workspace, corpus, word, model):
        return tagger
    raise SenseTaggerError(
        f"There is no model for '{word.name}' yet; give its senses examples, or label a round "
        f"with: sense-tagger pre-annotate {corpus.name} --word {word.name}"
    )


def no_labels(corpora: Sequence[Corpus], what: str = "training labels") -> SenseTaggerError:
    names = " and ".join(dict.fromkeys(corpus.name for corpus in corpora))
    return SenseTaggerError(
        f"There are no {what} in {names}; label a round with `pre-annotate` and `teach`, or bring "
        "some with `labels import`."
    )


def train(
    corpora: CorpusNames,
    words: WordNames = None,
    *,
    name: str | None = None,
    preset: str | None = None,
    from_nothing: bool = False,
    seed: int = 0,
    device: str = "auto",
    workspace: WorkspacePath = None,
    **options: Any,
) -> Trained:
    """Train on these corpora's labels, save the model and, unless a preset, put it in use.

    It starts from the bundled head, unless `from_nothing`, a preset or an MLP option is given.
    """
    fresh = choose_method(preset, seed, **options)
    with using_device(device), open_workspace(workspace) as store:
        if name is not None:
            check_new_name(store, name)
        found, taggers, sizes = open_corpora(store, corpora, words), [], {}
        for word, holding in found.values():
            if labels := training_labels(store, holding, word):
                tied = not (from_nothing or preset or fresh.options)
                method = replace(loop_method(store, word), seed=seed) if tied else fresh
                taggers.append(fit_labels(method, training_examples(method, word, labels), labels))
                sizes[word.name] = len(labels)
        named = [corpus for _, holding in found.values() for corpus in holding]
        if not taggers:
            raise no_labels(named)
        saved = save_model(store, taggers, name)
        if not preset:
            with store.transaction():
                for tagger in taggers:
                    put_in_use(store, tagger.word, saved, all(c.is_sample for c in named))
        return Trained(saved, str(store.folder / "models" / saved), not preset, sizes)
