"""The methods, as paragraphs for a paper, filled from what a workspace records."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from importlib.metadata import version
from platform import python_version

from sense_tagger.grammar.pipelines import find_pipeline
from sense_tagger.learning.examples import word_file_labels
from sense_tagger.learning.scores import Accuracy
from sense_tagger.lines import HUMAN, MODEL_LABELLED, UNNAMED_ANNOTATOR
from sense_tagger.model.features import Features
from sense_tagger.model.settings import EncoderSettings
from sense_tagger.model.tagger import Tagger
from sense_tagger.report import language_model_text
from sense_tagger.report.figures import accuracy_text, count, listed
from sense_tagger.report.share_sentences import by_text
from sense_tagger.report.uses import CorpusUses, without_folders
from sense_tagger.statistics.shares.evidence import Evidence
from sense_tagger.statistics.shares.parts import Query
from sense_tagger.statistics.shares.records import Basis, PartEstimate, WordEstimate
from sense_tagger.words import OTHER_WORD, Word
from sense_tagger.workspace.draws import Role
from sense_tagger.workspace.models import BUNDLED, taught_wordings
from sense_tagger.workspace.rounds import count_states
from sense_tagger.workspace.sample import Sample

_LIBRARIES = ("onnxruntime", "torch", "transformers", "scikit-learn")
_SPELT = ("no", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine")
_HEADS = {
    "mlp": "a multilayer perceptron",
    "tied": "a multilayer perceptron",
    "meanings": "a linear classifier",
    "centroid": "a nearest-centroid classifier",
}


@dataclass(frozen=True)
class Account:
    """What was done with one word in one corpus."""

    evidence: Evidence
    whole: PartEstimate
    sample: Sample
    tagger: Tagger | None
    lines: CorpusUses
    # The model's, on the blind lines that it has not learned, if there are enough.
    accuracy: Accuracy | None = None

    @property
    def whole_name(self) -> str:
        """For a figure that the conditions do not narrow."""
        return "the whole of " * bool(self.whole.chosen) + self.evidence.corpus

    @property
    def roles(self) -> set[Role]:
        """How the lines that measure came to be labelled."""
        return {self.sample.roles[line] for line in self.sample.reached}


def parsed_fields(word: Word, corpora: Iterable[Evidence]) -> set[str]:
    """The fields that the figures need a parser for. A report parses for no other reason."""
    return {name for each in corpora for name in each.parsed} | ({"pos"} if word.pos else set())


def encoder_name(features: Features) -> str:
    if not isinstance(features, EncoderSettings):
        return "bags of words"
    adapted = " with an adapter" if features.adapter else ""
    return f"{without_folders(features.name)}{adapted}, up to layer {features.layers}"


def _quoted(names: Iterable[str], joined_by: str = "and") -> str:
    return listed([f"‘{name}’" for name in names], joined_by)


def _few(number: int, noun: str) -> str:
    """Prose spells out small numbers."""
    counted = count(number, noun)
    return counted.replace(str(number), _SPELT[number], 1) if number < len(_SPELT) else counted


def _were(number: int) -> str:
    return "was" if number == 1 else "were"


def _corpus(account: Account) -> Iterator[str]:
    evidence, whole = account.evidence, account.whole
    documents, name = evidence.documents.values(), evidence.corpus
    lines = count(len(evidence.rows), "line")
    if any(each.words is None for each in documents):
        yield f"The corpus {name} consists of {lines} from a concordance or table."
    else:
        years = sorted(int(y) for x in documents if (y := x.meta.get("year", "")).isdecimal())
        span = " to ".join(map(str, dict.fromkeys(years[:1] + years[-1:])))
        words = count(sum(each.words or 0 for each in documents), "word")
        kind = " of synthetic text" * account.sample.dataset.corpus.is_sample
        size = f"{words}{kind} in {count(len(documents), 'document')}{f' from {span}' * bool(span)}"
        yield f"The corpus {name} has {size}, and gave {lines}."
    if whole.chosen:
        asked = "; ".join(f"{text[0].lower()}{text[1:-1]}" for text in whole.chosen)
        yield f"We kept {whole.lines.total:,} of them ({without_folders(asked)})."


def _material(word: Word, accounts: Sequence[Account], query: Query) -> Iterator[str]:
    used = f"occurrence of {_quoted(word.forms, 'or')}" if word.forms else f"use of ‘{word.name}’"
    yield f"We took each {used}, with its context, as one line."
    for account in accounts:
        yield from _corpus(account)
    groups = {g: word.in_order(senses) for g, senses in word.groups.items() if g != OTHER_WORD}
    senses = sum(map(len, groups.values()))
    if senses == len(groups):
        yield f"We distinguished {_few(senses, 'sense')}: {_quoted(groups)}."
    else:
        named = listed([f"{group} ({', '.join(own)})" for group, own in groups.items()])
        sizes = f"{_few(senses, 'sense')} in {_few(len(groups), 'group')}"
        yield f"We distinguished {sizes}: {named}."
    known = word.senses_called
    moves = [
        f"left out ‘{sense}’" if group == OTHER_WORD else f"counted ‘{sense}’ as {group}"
        for sense, group in query.regroup.items()
        if known.get(sense.lower())
    ]
    if moves:
        yield f"For this analysis we {listed(moves)}."
    if contested := [sense.name for sense in word.senses if sense.contested]:
        them = "it" if len(contested) == 1 else "them"
        yield (
            f"Since researchers differ on how to group {_quoted(contested)}, we also give the "
            f"shares without {them}."
        )
    if OTHER_WORD in word.groups:
        yield "Lines that proved to be another word count in no share."


def _grammar(word: Word, accounts: Sequence[Account], query: Query) -> Iterator[str]:
    if not (fields := parsed_fields(word, (each.evidence for each in accounts))):
        return
    yield f"We parsed the sentences with spaCy’s pipeline {find_pipeline(word).label}."
    if word.pos:
        yield (
            f"Lines that it did not tag as {listed(word.pos, 'or')} were predicted to be another "
            "word. They were not dropped, but only less likely to be sampled, so that blind lines "
            "could correct the parser as they do the model."
        )
    if asked := sorted(fields & query.fields):
        yield (
            f"We took each line’s {_quoted(asked)} from its parse, and no interval allows for the "
            "parser’s errors there."
        )


def _model(tagger: Tagger, where: str) -> Iterator[str]:
    head = _HEADS.get(tagger.about.get("head", ""), "a classifier")
    seed = f" (seed {tagger.about['seed']})" if "seed" in tagger.about else ""
    examples = sum(tagger.has_learned(label.line) for label in word_file_labels(tagger.word))
    sizes = {"labelled line": len(tagger.trained_on) - examples, "example sentence": examples}
    lines = listed([count(size, kind) for kind, size in sizes.items() if size > 0])
    yield (
        f"Senses{where} were predicted by the model ‘{without_folders(tagger.name)}’, {head} over "
        f"vectors from {encoder_name(tagger.settings)}."
    )
    if tagger.about.get("head") == "meanings":
        fitted = listed(tagger.about.get("fitted", []))
        steps = [f"fitted to the unlabelled lines of {fitted}"] * bool(fitted)
        steps += [f"refined on {lines}"] * bool(tagger.trained_on)
        yield (
            "It was made from the senses’ meanings by a general model trained on SemCor and "
            f"WordNet{f', and then {listed(steps)}' * bool(steps)}."
        )
    elif tagger.name == BUNDLED:
        yield f"It comes with sense-tagger, and was trained on {lines}{seed}."
    elif tagger.about.get("head") == "tied":
        yield (
            "We made it by retraining the model that comes with sense-tagger on our own labels, "
            f"so that it has learned {lines} in all."
        )
    else:
        yield f"It was trained on {lines}{seed}."


def _learned(account: Account, tagger: Tagger) -> Iterator[str]:
    """On these the model is likelier to be right than on text that is new to it."""
    own, name = account.lines, account.evidence.corpus
    every = f"the {count(len(own.uses), 'line')} of {name}"
    if not (learned := [use.line for use in own.uses if use.line.id in own.learned]):
        yield f"It had learned none of {every}."
        return
    taught = taught_wordings(tagger)
    ours = sum(line.wording in taught for line in learned)
    origins = {"our labels": ours, "the bundled model’s training data": len(learned) - ours}
    told = [f"{size:,} from {origin}" for origin, size in origins.items() if size]
    whence = (
        f": {listed(told)}" if len(told) > 1 else f", from {max(origins, key=origins.__getitem__)}"
    )
    yield f"It had learned {len(learned):,} of {every}{whence}."
    unseen = {use.line.doc for use in own.uses} - {line.doc for line in learned}
    titles = sorted(own.citations[doc].document for doc in unseen if doc in own.citations)
    if 0 < len(unseen) <= 5 and titles and all(titles):
        yield f"None of those is in {_quoted(titles, 'or')}."
    if not own.blind:
        return
    if blind := sum(line.id in own.blind for line in learned):
        yield (
            f"They include {blind:,} of the {count(len(own.blind), 'blind line')} described below, "
            "which count in the shares but not in the model’s accuracy."
        )
    else:
        yield "None of them is among the blind lines described below."


def _models(accounts: Sequence[Account]) -> Iterator[str]:
    taggers = {each.tagger.name: each.tagger for each in accounts if each.tagger}
    for name, tagger in taggers.items():
        served = [each for each in accounts if each.tagger and each.tagger.name == name]
        corpora = listed([each.evidence.corpus for each in served])
        yield from _model(tagger, f" in {corpora}" * (len(served) < len(accounts)))
        for account in served:
            yield from _learned(account, tagger)
            if found := account.accuracy:
                yield (
                    f"On {count(found.lines, 'blind line')} of {account.whole_name} that it "
                    f"had not learned, its accuracy by group was {accuracy_text(found)}."
                )


def _labels(account: Account) -> Iterator[str]:
    evidence, labelling = account.evidence, account.sample.labelling
    origins = [label.origin for label in labelling.in_force.values()]
    names = {name for people in labelling.people.values() for name in people}
    who = "people" if not names or UNNAMED_ANNOTATOR in names else _few(len(names), "annotator")
    rounds = len(count_states(account.sample.dataset))
    given = [f"{origins.count(HUMAN):,} came from {who}"] * (HUMAN in origins)
    if by_model := origins.count(MODEL_LABELLED):
        given.append(f"{by_model:,} {'is' if by_model == 1 else 'are'} model-labelled")
    if not given:
        yield f"No line of {evidence.corpus} was labelled."
        return
    yield f"Of the labels in {account.whole_name}, {listed(given)}."
    versions = listed(evidence.guidelines)
    how = [f"in {_few(rounds, 'round')}"] * bool(rounds)
    how += [f"under version {versions} of our guideline"] * bool(versions)
    if how and HUMAN in origins:
        yield f"Labelling was done {', '.join(how)}."


def _sample(account: Account) -> Iterator[str]:
    evidence, whole, lines = account.evidence, account.whole, account.whole.lines
    drawn = {
        Role.BLIND: f"drawn at random (seed {evidence.seed}) and labelled blind, that is, without "
        "sight of any prediction",
        Role.RANDOM: "imported as a random sample",
        Role.REST: "sent in random order with the model’s answer shown",
    }
    if lines.blind:
        how = ", or ".join(text for role, text in drawn.items() if role in account.roles)
        yield f"The shares rest on {count(lines.blind, 'line')} that {_were(lines.blind)} {how}."
        if whole.model:
            by = f"the predictions of ‘{without_folders(whole.model)}’"
            by = "the model-labelled labels" if whole.model == MODEL_LABELLED else by
            yield f"This sample was stratified by {by}."
    for check in whole.language_models:
        yield from language_model_text.methods(check)
    if lines.counted and lines.blind:
        yield (
            f"Another {count(lines.counted, 'labelled line')} {_were(lines.counted)} no part of "
            "it, and entered the shares as a plain count."
        )
    doubtful = {"marked as unsure": lines.unsure, "on which annotators differed": lines.disputed}
    if left_out := listed([f"{count(n, 'line')} {kind}" for kind, n in doubtful.items() if n]):
        yield f"We left {left_out} out of any share for which the answer stayed open."
    if whole.basis == Basis.MODEL and whole.model:
        yield "The shares are the model’s count, which no blind line corrects for bias."
    elif whole.basis == Basis.COUNT:
        yield "Every line is labelled, so the shares are a count of these lines alone."
    elif whole.is_sample:
        yield "The lines are themselves a sample, so the intervals are for what it was drawn from."


def _analysis(found: WordEstimate, query: Query, compared: bool) -> Iterator[str]:
    if periods := [part.period for part in found.parts if part.period]:
        years = periods[0].years
        how = f"into periods of {years} years" if years > 1 else "by year"
        yield f"We divided the lines {how}."
    elif by := by_text([found]):
        yield f"We divided the lines by {by}."
    corrected = any(part.is_corrected for part in found.parts)
    if corrected:
        yield (
            "We estimated each share by counting the lines of each stratum at the rate found among "
            "its blind lines, weighted by their chances of being drawn. This corrects for the "
            "model’s errors."
        )
    if any(part.basis == Basis.ESTIMATE for part in found.parts):
        yield f"We give 95% {'stratified ' * corrected}score intervals, which extend Wilson’s."
        if compared:
            yield (
                "The interval for a difference combines two of these by the method of variance "
                "estimates recovery (MOVER; Zou, Huang and Zhang 2009), with no adjustment for the "
                "number of comparisons."
            )
        yield (
            "These intervals allow for the sampling of lines, but not for mistaken labels or for "
            "the choice of documents."
        )
    if found.trends:
        yield (
            "The trend is the least-squares slope of a group’s share on the year, over all the "
            f"dated lines{', corrected by the labels as the shares are' * corrected}."
        )
    if query.over_documents:
        yield (
            "To speak of other documents like these, we used a jackknife t interval, leaving out "
            "one document at a time."
        )
    elif found.trends:
        yield "It describes these texts, and not others of their periods."


def _software(seed: int) -> Iterator[str]:
    libraries = listed([f"{name} {version(name)}" for name in _LIBRARIES])
    yield (
        f"We used sense-tagger {version('sense-tagger')} on Python {python_version()}, with "
        f"{libraries}. The map’s sample and any cross-validation had seed {seed}."
    )


def describe_methods(
    word: Word,
    accounts: Sequence[Account],
    found: WordEstimate,
    query: Query,
    compared: bool,
    seed: int,
) -> list[str]:
    """`compared` is whether the report gives a difference that involves this word."""
    paragraphs = [
        (*_material(word, accounts, query), *_grammar(word, accounts, query)),
        _models(accounts),
        *((*_labels(each), *_sample(each)) for each in accounts),
        (*_analysis(found, query, compared), *_software(seed)),
    ]
    return list(filter(None, map(" ".join, paragraphs)))
