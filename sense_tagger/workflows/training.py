"""`train`: fit a model to some corpora's labels, and save it."""

from dataclasses import dataclass, replace
from typing import Any

from sense_tagger.learning.methods import choose_method
from sense_tagger.loop.models import fit, loop_method, put_in_use
from sense_tagger.loop.runs import no_labels
from sense_tagger.model.device import using_device
from sense_tagger.progress import log
from sense_tagger.workspace.models import (
    check_new_name,
    save_model,
)
from sense_tagger.workspace.opening import CorpusNames, WordNames, open_corpora
from sense_tagger.workspace.sample import own_training_labels, training_labels
from sense_tagger.workspace.store import WorkspacePath, open_workspace


@dataclass(frozen=True)
class Trained:
    model: str
    folder: str
    in_use: bool
    # By word, how many labels it learned from.
    labels: dict[str, int]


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

    It starts from the bundled head, or from the senses' meanings fitted to these corpora, which
    takes no label. With `from_nothing`, a preset or an MLP option it starts from neither.
    """
    fresh = choose_method(preset, seed, **options)
    with using_device(device), open_workspace(workspace) as store:
        if name is not None:
            check_new_name(store, name)
        found, taggers, sizes = open_corpora(store, corpora, words), [], {}
        for datasets in found:
            word, labels = datasets[0].word, training_labels(datasets)
            own = {label.line.id for each in datasets for label in own_training_labels(each)}
            if left_out := len(own) - len(labels):
                log.info("%d labels do not train, as their lines measure another corpus.", left_out)
            tied = not (from_nothing or preset or fresh.options)
            method = replace(loop_method(store, word, datasets), seed=seed) if tied else fresh
            if (labels or method.start) and (new := fit(method, word, labels)):
                taggers.append(new.tagger)
                sizes[word.name] = len(labels)
        named = [dataset for datasets in found for dataset in datasets]
        if not taggers:
            raise no_labels(named)
        if preset:
            saved, in_use = save_model(store, taggers, name), False
        else:
            saved, in_use = put_in_use(store, taggers, all(d.corpus.is_sample for d in named), name)
        return Trained(saved, str(store.folder / "models" / saved), in_use, sizes)
