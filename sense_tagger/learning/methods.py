"""Ways of training a word's model: the default, the presets, and refining a head."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pkgutil import resolve_name
from typing import TYPE_CHECKING, Any

from sense_tagger.errors import SenseTaggerError
from sense_tagger.learning.examples import Examples
from sense_tagger.learning.start import Start, is_refuted, tie_to
from sense_tagger.meanings.fitting import LABEL_NOISE
from sense_tagger.meanings.general import general_model
from sense_tagger.model.bags import BagSettings
from sense_tagger.model.features import Features
from sense_tagger.model.settings import EncoderSettings, settings_for
from sense_tagger.model.tagger import Outputs, Tagger, allowed_outputs
from sense_tagger.words import Word

if TYPE_CHECKING:
    from sense_tagger.model.head import Head

# By name, so that choosing a method does not import torch.
HEADS = {
    "mlp": "sense_tagger.model.mlp:MLPHead",
    "tied": "sense_tagger.model.tied:TiedHead",
    "centroid": "sense_tagger.model.centroid:CentroidHead",
}


@dataclass(frozen=True)
class Method:
    # None stands for the encoder that the word's file names.
    settings: Features | None = None
    head: str = "mlp"
    options: Mapping[str, Any] = field(default_factory=dict)
    # Learn groups alone, with no finer sense.
    by_group: bool = False
    prior: Tagger | None = None
    # Makes the prior anew for each set of labels.
    start: Start | None = None
    seed: int = 0

    def features(self, word: Word) -> Features:
        return self.settings or settings_for(word)

    def estimator(self) -> "Head":
        kind = resolve_name(HEADS[self.head])
        head = kind(self.prior.network) if self.prior else kind()
        takes = head.get_params(deep=False)
        if unknown := self.options.keys() - takes.keys():
            raise SenseTaggerError(
                f"The {self.head} head has no setting --{unknown.pop()}; leave that option out."
            )
        seeded = {"seed": self.seed} if "seed" in takes else {}
        return head.set_params(**seeded, **self.options)

    def _sense_sets(self, examples: Examples) -> list[frozenset[str]]:
        word = examples.word
        if not self.by_group:
            return [label.senses for label in examples.labels]
        return [word.groups.get(word.label_group(x) or "", x.senses) for x in examples.labels]

    def outputs(self, word: Word, sense_sets: list[frozenset[str]]) -> Outputs:
        """The prior's, then one for each set of senses that the labels use and tell apart."""
        known = self.prior.outputs if self.prior else ()
        covered = word.remaining(name for output in known for name in output)
        distinct, alike = list(dict.fromkeys(sense_sets)), defaultdict(list)
        for sense in word.senses:
            used_in = tuple(sense.name in senses for senses in distinct)
            # Beside a prior, a new sense needs a label that the prior's senses cannot explain.
            if any(sense.name in senses and not senses & covered for senses in distinct):
                alike[sense.group, used_in].append(sense.name)
        return (*known, *map(tuple, alike.values()))

    def _refined(self, prior: Tagger, examples: Examples, weights: Any) -> Tagger:
        if not examples:
            return prior
        if is_refuted(prior, examples):
            fresh = Method(self.settings, seed=self.seed).fit(examples, weights)
            return replace(fresh, about={**prior.about, **fresh.about})
        options = {**self.options, "tie": tie_to(prior, examples)}
        tied = replace(self, options=options, prior=prior, start=None)
        return replace(tied.fit(examples, weights), about=prior.about)

    def fit(self, examples: Examples, weights: Any = None) -> Tagger:
        if self.start:
            return self._refined(self.start.fitted(examples), examples, weights)
        word, sense_sets = examples.word, self._sense_sets(examples)
        outputs = self.outputs(word, sense_sets)
        allowed = allowed_outputs(word, outputs, sense_sets)
        network = self.estimator().fit(examples.vectors, allowed, weights).network_
        learned = frozenset(line.id for line in examples.lines)
        return Tagger(
            word,
            self.features(word),
            network,
            outputs,
            trained_on=learned | self.prior.trained_on if self.prior else learned,
            about={"head": self.head, "options": dict(self.options), "seed": self.seed},
        )


PRESETS = {
    "study": Method(
        EncoderSettings("google-bert/bert-base-uncased", 12, left=200, right=200, quantised=False),
        options={"lr": 0.01, "batch": 46, "epochs": 50, "hidden": 323, "wdecay": 0.01},
        by_group=True,
    ),
    "centroid": Method(head="centroid"),
    "centroid-1": Method(BagSettings(keep_stop_words=True), "centroid"),
    "centroid-2": Method(BagSettings(stemmed=True), "centroid"),
    "centroid-3": Method(BagSettings(stemmed=True, weighting="stepped"), "centroid"),
    "centroid-4": Method(BagSettings(stemmed=True, weighting="exponential"), "centroid"),
    "centroid-5": Method(BagSettings(weighting="linear", neighbours=2), "centroid"),
    "centroid-6": Method(BagSettings(stemmed=True, neighbours=1), "centroid"),
}


def choose_method(preset: str | None = None, seed: int = 0, **options: Any) -> Method:
    """A method that trains from nothing. Options that are None keep the preset's values."""
    if preset is not None and preset.lower() not in PRESETS:
        raise SenseTaggerError(f"There is no preset '{preset}'; choose from {', '.join(PRESETS)}.")
    method = PRESETS[preset.lower()] if preset else Method()
    given = {name: value for name, value in options.items() if value is not None}
    return replace(method, options={**method.options, **given}, seed=seed)


def tied_to(prior: Tagger) -> Method:
    return Method(prior.settings, "tied", prior=prior)


def from_meanings(start: Start) -> Method:
    return Method(general_model().settings, "tied", {"slips": LABEL_NOISE}, start=start)
