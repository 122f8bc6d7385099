"""`tag`: every line of a corpus with its sense, from a label where there is one, else the model."""

import random
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field
from pathlib import Path

from sense_tagger.corpus.results import TaggedLine, write_results
from sense_tagger.lines import MODEL, UNSURE, Label, Line
from sense_tagger.model.device import using_device
from sense_tagger.model.encoder import chunks
from sense_tagger.model.tagger import Tagger, decide, group_probabilities
from sense_tagger.progress import progress_bar
from sense_tagger.words import Word, is_perceptual
from sense_tagger.workflows.training import current_tagger, required_tagger
from sense_tagger.workspace.cluster import cluster_scanner
from sense_tagger.workspace.corpora import Corpus
from sense_tagger.workspace.index import ScanAll, corpus_size, read_cells, read_lines
from sense_tagger.workspace.labels import read_labelling
from sense_tagger.workspace.models import ModelName, model_words
from sense_tagger.workspace.opening import CorpusName, WordNames, check_outside, open_corpus
from sense_tagger.workspace.store import Workspace, WorkspacePath, open_workspace


@dataclass
class Tagged:
    corpus: str
    output: str
    lines: int = 0
    # By word, the model used, and how many rows have each group.
    models: dict[str, str] = field(default_factory=dict)
    groups: dict[str, dict[str, int]] = field(default_factory=dict)


def _from_label(corpus: str, line: Line, word: Word, label: Label, chances: dict) -> TaggedLine:
    group = word.label_group(label) if label.senses else UNSURE
    sense = "|".join(word.in_order(label.senses))
    if len(label.senses) > 1 and label.senses == word.groups.get(group or ""):
        sense = ""
    chance = round(min(chances[group], 1), 4) if group in chances else None
    return TaggedLine(
        line, corpus, sense or None, group, is_perceptual(group), chance, label.origin
    )


def _tag_chunk(
    corpus: str, lines: Sequence[Line], tagger: Tagger, labels: Mapping[str, Label]
) -> Iterator[TaggedLine]:
    word, probabilities = tagger.word, tagger.probabilities(lines)
    by_group = group_probabilities(word, probabilities).tolist()
    for line, answer, row in zip(lines, decide(word, probabilities), by_group, strict=True):
        if label := labels.get(line.id):
            yield _from_label(corpus, line, word, label, dict(zip(word.groups, row, strict=True)))
        else:
            group = (answer.group, is_perceptual(answer.group))
            yield TaggedLine(line, corpus, answer.sense, *group, answer.probability, MODEL)


def tagged_lines(
    workspace: Workspace,
    corpus: Corpus,
    taggers: Sequence[Tagger],
    lines: Iterable[Line],
    total: int,
) -> Iterator[TaggedLine]:
    """A stream, in the order of `lines`."""
    labels = [read_labelling(workspace, corpus, tagger.word).in_force for tagger in taggers]
    with progress_bar(f"Tagging {corpus.name}", total) as advance:
        for chunk in chunks(lines):
            rows = {}
            for tagger, in_force in zip(taggers, labels, strict=True):
                own = [line for line in chunk if line.word == tagger.word.name]
                rows[tagger.word.name] = _tag_chunk(corpus.name, own, tagger, in_force)
            yield from (next(rows[line.word]) for line in chunk)
            advance(len(chunk))


def taggers_for(
    workspace: Workspace,
    corpus: Corpus,
    words: Sequence[Word],
    named: bool,
    model: ModelName,
) -> list[Tagger]:
    """Unless the words were named, those that have no model are passed over."""
    if not named:
        has_model = (
            [word for word in words if word.name in model_words(workspace, model)]
            if model
            else [word for word in words if current_tagger(workspace, corpus, word, None)]
        )
        words = has_model or words
    return [required_tagger(workspace, corpus, word, model) for word in words]


def _sample(
    lines: Iterable[Line], sizes: Mapping[str, int], size: int, seed: int
) -> Iterator[Line]:
    """`size` lines of each word, at random, in the order of the corpus."""
    places = {
        word: set(random.Random(f"{seed}{word}").sample(range(total), min(size, total)))
        for word, total in sizes.items()
    }
    seen = dict.fromkeys(sizes, -1)
    for line in lines:
        seen[line.word] += 1
        if seen[line.word] in places[line.word]:
            yield line


def tag(
    corpus: CorpusName,
    output: str | Path,
    words: WordNames = None,
    *,
    sample: int | None = None,
    seed: int = 0,
    model: ModelName = None,
    format: str | None = None,
    scheduler: str | None = None,
    device: str = "auto",
    workspace: WorkspacePath = None,
) -> Tagged:
    """Write a row a line. Run again after an interrupt, it reads and encodes nothing twice."""
    with using_device(device), open_workspace(workspace) as store, ExitStack() as stack:
        scan_all: ScanAll = map
        if scheduler:
            scan_all = stack.enter_context(cluster_scanner(store, scheduler, words, model, device))
        found, present = open_corpus(store, corpus, words, scan_all=scan_all)
        check_outside([found], output)
        taggers = taggers_for(store, found, present, bool(words), model)
        present = [tagger.word for tagger in taggers]
        by_word = corpus_size(store, found).lines
        sizes = {word.name: by_word[word.name] for word in present}
        lines = read_lines(store, found, present)
        if sample is not None:
            lines = _sample(lines, sizes, sample, seed)
        total = sum(min(size, sample or size) for size in sizes.values())
        result = Tagged(found.name, str(output), models={t.word.name: t.name for t in taggers})

        def counted() -> Iterator[TaggedLine]:
            for row in tagged_lines(store, found, taggers, lines, total):
                counts = result.groups.setdefault(row.line.word, {})
                counts[row.group or UNSURE] = counts.get(row.group or UNSURE, 0) + 1
                result.lines += 1
                yield row

        write_results(Path(output), counted(), present, read_cells(store, found), format)
        return result
