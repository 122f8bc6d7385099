"""Each line's answer: its label where it has one, else the model's."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from sense_tagger.corpus.results import TaggedLine
from sense_tagger.lines import MODEL, UNSURE, Label, Line, Prediction
from sense_tagger.model.encoder import chunks
from sense_tagger.model.tagger import Tagger, decide, group_probabilities
from sense_tagger.progress import progress_bar
from sense_tagger.words import Word, is_perceptual
from sense_tagger.workspace.dataset import Dataset
from sense_tagger.workspace.labels import read_labelling


class Answered(NamedTuple):
    line: Line
    # None where the line has no label and the word no model.
    answer: Label | Prediction | None
    # The model's, by group. Only beside a label, as a prediction has its own.
    probabilities: Mapping[str, float]


class Answerer:
    def __init__(self, dataset: Dataset, tagger: Tagger | None) -> None:
        self.word, self._tagger = dataset.word, tagger
        self._labels = read_labelling(dataset).in_force

    def answer(self, lines: Sequence[Line]) -> Iterator[Answered]:
        if not self._tagger:
            yield from (Answered(line, self._labels.get(line.id), {}) for line in lines)
            return
        word, probabilities = self.word, self._tagger.probabilities(lines)
        by_group = group_probabilities(word, probabilities).tolist()
        for line, predicted, row in zip(lines, decide(word, probabilities), by_group, strict=True):
            label = self._labels.get(line.id)
            beside = dict(zip(word.groups, row, strict=True)) if label else {}
            yield Answered(line, label or predicted, beside)


def _as_row(corpus: str, word: Word, answered: Answered) -> TaggedLine:
    line, answer, chances = answered
    if isinstance(answer, Prediction):
        in_group = (answer.group, is_perceptual(answer.group))
        return TaggedLine(line, corpus, answer.sense, *in_group, answer.probability, MODEL)
    assert answer
    group = word.label_group(answer) if answer.senses else UNSURE
    sense = "|".join(word.in_order(answer.senses))
    if len(answer.senses) > 1 and answer.senses == word.groups.get(group or ""):
        sense = ""
    chance = round(min(chances[group], 1), 4) if group and group in chances else None
    return TaggedLine(
        line, corpus, sense or None, group, is_perceptual(group), chance, answer.origin
    )


def tagged_lines(
    models: Sequence[tuple[Dataset, Tagger]], lines: Iterable[Line], total: int
) -> Iterator[TaggedLine]:
    """A stream, in the order of `lines`, which are of these words in one corpus."""
    corpus = models[0][0].corpus.name
    answerers = {dataset.word.name: Answerer(dataset, tagger) for dataset, tagger in models}
    with progress_bar(f"Tagging {corpus}", total) as advance:
        for chunk in chunks(lines):
            answers = {
                word: answerer.answer([line for line in chunk if line.word == word])
                for word, answerer in answerers.items()
            }
            for line in chunk:
                yield _as_row(corpus, answerers[line.word].word, next(answers[line.word]))
            advance(len(chunk))
