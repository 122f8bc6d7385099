"""Labelled lines that should be sent again: disputes, and labels that are likely slips."""

from collections.abc import Iterator

from sense_tagger.learning.retraining import held_out_probabilities, likely_slips
from sense_tagger.lines import Label, Line
from sense_tagger.loop.models import method_for, shared_labels, training_examples
from sense_tagger.words import Word
from sense_tagger.workspace.labels import decisions
from sense_tagger.workspace.sample import Sample


def _answer(word: Word, label: Label) -> str:
    choices = (*word.choices(), *word.choices(fine=True))
    named = (choice.name for choice in choices if choice.senses == label.senses)
    return next(named, word.label_group(label) or " or ".join(sorted(label.senses)))


def disputes(sample: Sample) -> Iterator[tuple[Line, str]]:
    word, labelling = sample.dataset.word, sample.labelling
    for line in labelling.disputed:
        rivals = decisions(labelling.history[line])
        answers = " / ".join(sorted({_answer(word, label) for label in rivals}))
        yield labelling.history[line][-1].line, f"Annotators differ: {answers}. You settle it."


def doubted_labels(sample: Sample) -> list[tuple[Line, str]]:
    dataset = sample.dataset
    method = method_for(dataset)
    examples = training_examples(method, dataset.word, shared_labels(dataset))
    if (held_out := held_out_probabilities(method, examples)) is None:
        return []
    return [
        (label.line, f"A second look: this was labelled {_answer(dataset.word, label)}.")
        for label in likely_slips(examples, held_out)
        if label.line.id in sample.training and not label.settles
    ]
