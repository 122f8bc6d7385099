"""`tag`: every line of a corpus with its sense, from a label where there is one, else the model."""

import random
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field, replace
from itertools import count
from pathlib import Path

from sense_tagger.corpus.results import TaggedLine, write_results
from sense_tagger.grammar.pipelines import find_pipeline
from sense_tagger.lines import GRAMMAR_FIELDS, UNSURE, Line, shuffled_place
from sense_tagger.loop.answers import tagged_lines
from sense_tagger.loop.models import models_for
from sense_tagger.model.device import using_device
from sense_tagger.model.encoder import chunks
from sense_tagger.model.grammar import describe
from sense_tagger.tables.table import check_holds_no_answers
from sense_tagger.words import Word
from sense_tagger.workspace.cluster import cluster_scanner
from sense_tagger.workspace.index import ScanAll, read_cells, read_lines
from sense_tagger.workspace.models import ModelName
from sense_tagger.workspace.opening import CorpusName, WordNames, check_outside, open_corpus
from sense_tagger.workspace.store import WorkspacePath, open_workspace


@dataclass
class Tagged:
    corpus: str
    output: str
    lines: int = 0
    # By word, the model used, and how many rows have each group.
    models: dict[str, str] = field(default_factory=dict)
    groups: dict[str, dict[str, int]] = field(default_factory=dict)


def _sample(lines: Iterable[Line], sizes: Mapping[str, int], size: int, seed: int) -> list[Line]:
    """`size` lines of each word, at random. In this order, the first rows are a sample too."""
    places = {
        word: set(random.Random(f"{seed}{word}").sample(range(total), min(size, total)))
        for word, total in sizes.items()
    }
    counters = {word: count() for word in sizes}
    drawn = (line for line in lines if next(counters[line.word]) in places[line.word])
    return sorted(drawn, key=lambda line: shuffled_place(line.id))


def _with_grammar(rows: Iterable[TaggedLine], words: Sequence[Word]) -> Iterator[TaggedLine]:
    # Before any line is tagged, which can take minutes.
    for word in words:
        find_pipeline(word)
    for chunk in chunks(rows):
        fields = {
            word.name: iter(describe(word, [x.line for x in chunk if x.line.word == word.name]))
            for word in words
        }
        yield from (replace(row, fields=next(fields[row.line.word])) for row in chunk)


def tag(
    corpus: CorpusName,
    output: str | Path,
    words: WordNames = None,
    *,
    sample: int | None = None,
    seed: int = 0,
    model: ModelName = None,
    format: str | None = None,
    grammar: bool | None = None,
    scheduler: str | None = None,
    device: str = "auto",
    workspace: WorkspacePath = None,
) -> Tagged:
    """Write a row a line. Run again after an interrupt, it reads and encodes nothing twice.

    `grammar` adds each line's grammatical fields; by default, if a word names its parts of speech.
    """
    with using_device(device), open_workspace(workspace) as store, ExitStack() as stack:
        scan_all: ScanAll = map
        if scheduler:
            scan_all = stack.enter_context(cluster_scanner(store, scheduler, words, model, device))
        check_holds_no_answers(Path(output))
        datasets = open_corpus(store, corpus, words, scan_all=scan_all)
        check_outside([found := datasets[0].corpus], output)
        models = models_for(datasets, bool(words), model)
        present = [dataset.word for dataset, _ in models]
        sizes = {dataset.word.name: dataset.size for dataset, _ in models}
        lines: Iterable[Line] = read_lines(store, found, present)
        if sample is not None:
            lines = _sample(lines, sizes, sample, seed)
        total = sum(min(size, sample or size) for size in sizes.values())
        result = Tagged(found.name, str(output), models={t.word.name: t.name for _, t in models})

        if grammar is None:
            grammar = any(word.pos for word in present)

        def counted() -> Iterator[TaggedLine]:
            rows = tagged_lines(models, lines, total)
            for row in _with_grammar(rows, present) if grammar else rows:
                counts = result.groups.setdefault(row.line.word, {})
                counts[row.group or UNSURE] = counts.get(row.group or UNSURE, 0) + 1
                result.lines += 1
                yield row

        cells = read_cells(store, found)
        about = (cells, format, datasets[0].licensed, GRAMMAR_FIELDS if grammar else ())
        write_results(Path(output), counted(), present, *about)
        return result
