"""The methods paragraphs, filled from what a workspace records."""

from collections.abc import Iterator, Sequence
from importlib.metadata import version
from platform import python_version

from sense_tagger.lines import HUMAN, MODEL_LABELLED
from sense_tagger.model.features import Features
from sense_tagger.model.settings import EncoderSettings
from sense_tagger.model.tagger import Tagger
from sense_tagger.report.figures import (
    count,
    listed,
)
from sense_tagger.report.uses import without_folders
from sense_tagger.statistics.shares.evidence import Evidence
from sense_tagger.statistics.shares.parts import Query
from sense_tagger.statistics.shares.records import Basis, PartEstimate
from sense_tagger.words import OTHER_WORD, Word
from sense_tagger.workspace.draws import Role
from sense_tagger.workspace.labels import Labelling
from sense_tagger.workspace.sample import Sample

_LIBRARIES = ("onnxruntime", "torch", "transformers", "scikit-learn")
_HEADS = {
    "mlp": "a multilayer perceptron",
    "tied": "a multilayer perceptron, retrained from the bundled one,",
    "centroid": "a nearest-centroid classifier",
}


def encoder_name(features: Features) -> str:
    if not isinstance(features, EncoderSettings):
        return "bags of words"
    adapted = " with an adapter" if features.adapter else ""
    return f"{without_folders(features.name)}{adapted}, up to layer {features.layers}"


def describe_word(word: Word, query: Query) -> Iterator[str]:
    if word.forms:
        yield f"A line is one occurrence of {listed([f'‘{form}’' for form in word.forms], 'or')}."
    else:
        yield f"A line is one marked use of ‘{word.name}’."
    if OTHER_WORD in word.groups:
        yield "Lines that turn out to be another word count in no share."
    if not query.notes:
        yield "Footnotes and editors' matter were left out where the format marks them."
    senses = word.senses_called
    if moved := [f"{s} as {g}" for s, g in query.regroup.items() if senses.get(s.lower())]:
        yield f"Senses were regrouped: {listed(moved)}."


def _sampling(evidence: Evidence, part: PartEstimate, sample: Sample) -> Iterator[str]:
    lines, roles = part.lines, {sample.roles[line] for line in sample.reached}
    drawn = {
        Role.BLIND: f"drawn at random (seed {evidence.seed}) and shown with no pre-label",
        Role.RANDOM: "imported as a random sample",
        Role.REST: "sent in random order with a pre-label",
    }
    if lines.blind:
        how = " or ".join(text for role, text in drawn.items() if role in roles)
        yield f"The blind sample has {count(lines.blind, 'line')}, {how}."
        if part.model:
            yield f"It is stratified by the predictions of ‘{without_folders(part.model)}’."
    if lines.counted:
        other = "other labelled line" if lines.blind else "labelled line"
        yield f"We counted {count(lines.counted, other)} exactly."
    doubtful = {"unsure line": lines.unsure, "disputed line": lines.disputed}
    if left_out := listed([count(size, kind) for kind, size in doubtful.items() if size]):
        yield f"We left out {left_out} where the group stayed open."
    if part.basis == Basis.MODEL and part.model:
        yield "With no blind line, the shares are the model's count: they may be biased."
    elif part.basis == Basis.COUNT:
        yield "Every line is labelled, so the shares are a count of these lines alone."
    elif part.is_sample:
        yield "The lines are themselves a sample, so the intervals are for what it was drawn from."


def _labellers(evidence: Evidence, labelling: Labelling) -> Iterator[str]:
    origins = [label.origin for label in labelling.in_force.values()]
    by_people, by_model = origins.count(HUMAN), origins.count(MODEL_LABELLED)
    given = [f"{by_people:,} came from people"] * bool(by_people)
    given += [f"{by_model:,} are model-labelled"] * bool(by_model)
    if given:
        yield f"Of all the labels of this word in {evidence.corpus}, {listed(given)}."
    if versions := listed(evidence.guidelines):
        yield f"The guideline had version {versions}."


def describe_corpus(
    evidence: Evidence, part: PartEstimate, sample: Sample, rounds: int
) -> Iterator[str]:
    size = f" in {count(part.words, 'word')}" if part.words else ""
    kind = ", which is synthetic text," if sample.dataset.corpus.is_sample else ""
    yield f"The corpus {evidence.corpus}{kind} gave {count(part.lines.total, 'line')}{size}."
    yield from part.chosen
    yield from _sampling(evidence, part, sample)
    yield from _labellers(evidence, sample.labelling)
    if rounds:
        yield f"Lines were labelled in {count(rounds, 'round')}."


def describe_model(tagger: Tagger) -> str:
    head = _HEADS.get(tagger.about.get("head", ""), "a classifier")
    seed = f" with seed {tagger.about['seed']}" if "seed" in tagger.about else ""
    return (
        f"Predictions are by the model ‘{tagger.name}’: {head} on vectors from "
        f"{encoder_name(tagger.settings)}, trained on {count(len(tagger.trained_on), 'line')}"
        f"{seed}."
    )


def describe_analysis(parts: Sequence[PartEstimate], seed: int) -> Iterator[str]:
    if any(part.lines.blind for part in parts):
        yield "Each blind line is weighted by its chance of being drawn."
    if any(part.basis == Basis.ESTIMATE for part in parts):
        yield (
            "Intervals are 95% stratified score intervals, which extend Wilson's; differences "
            "combine two by MOVER (Zou, Huang and Zhang 2009). They cover the sampling of lines, "
            "and not mistaken labels or the choice of documents."
        )
    libraries = listed([f"{name} {version(name)}" for name in _LIBRARIES])
    yield (
        f"We used sense-tagger {version('sense-tagger')} on Python {python_version()}, with "
        f"{libraries}. The map's sample and the folds have seed {seed}."
    )
