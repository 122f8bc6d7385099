"""`ngrams`: the commonest phrases before and after the word."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from sense_tagger.corpus.results import write_lines
from sense_tagger.errors import SenseTaggerError
from sense_tagger.lines import MODEL, Line
from sense_tagger.loop.models import model_for
from sense_tagger.model.device import using_device
from sense_tagger.report.ngrams import Ngrams, count_ngrams
from sense_tagger.report.uses import Level, check_level, in_order, read_uses
from sense_tagger.tables.table import check_suffix
from sense_tagger.words import Word
from sense_tagger.workspace.models import ModelName
from sense_tagger.workspace.opening import (
    CorpusNames,
    WordNames,
    check_outside,
    open_corpora,
)
from sense_tagger.workspace.store import WorkspacePath, open_workspace

LONGEST = 10


@dataclass(frozen=True)
class NgramTables:
    n: int
    by: Level | None
    # Word by word, and within a word answer by answer, with the corpora in the order given.
    tables: list[Ngrams]
    # How many lines were placed in a group or sense by a prediction.
    predicted: int
    output: str | None


def _tables(
    word: Word, divided: dict[str, dict[str, list[Line]]], by: Level | None, n: int, top: int
) -> Iterator[Ngrams]:
    for answer in in_order(word, by, divided) if by else divided:
        for corpus, lines in divided[answer].items():
            yield Ngrams(
                word.name, corpus, answer or None, len(lines), *count_ngrams(lines, n, top)
            )


def _write(path: Path, tables: Sequence[Ngrams], by: Level | None, licensed: bool) -> None:
    rows = (
        (table.word, table.corpus, *[table.answer] * bool(by), side, each.text, each.count)
        + (table.lines,)
        for table in tables
        for side, found in (("before", table.before), ("after", table.after))
        for each in found
    )
    header = ("word", "corpus", *filter(None, [by]), "side", "ngram", "count", "lines")
    write_lines(path, header, rows, licensed)


def ngrams(
    corpora: CorpusNames,
    words: WordNames = None,
    *,
    n: int = 3,
    top: int = 10,
    by: Level | None = None,
    output: str | Path | None = None,
    model: ModelName = None,
    device: str = "auto",
    workspace: WorkspacePath = None,
) -> NgramTables:
    """An n-gram is the word with `n` tokens beside it. Only `by` needs a model."""
    if not 1 <= n <= LONGEST or top < 1:
        raise SenseTaggerError(
            f"That is out of range; give -n 1 to {LONGEST}, and --top 1 or more."
        )
    if by:
        check_level(by)
    if output:
        check_suffix(Path(output))
    tables, predicted, licensed = list[Ngrams](), 0, False
    with using_device(device), open_workspace(workspace) as store:
        for datasets in open_corpora(store, corpora, words, model if by else None):
            check_outside((each.corpus for each in datasets), output)
            divided: dict[str, dict[str, list[Line]]] = defaultdict(lambda: defaultdict(list))
            for dataset in datasets:
                lines, licensed = list(dataset.lines()), licensed or dataset.licensed
                if not by:
                    divided[""][dataset.corpus.name] = lines
                    continue
                for use in read_uses(dataset, lines, model_for(dataset, model)).uses:
                    divided[use.answer(by)][dataset.corpus.name].append(use.line)
                    predicted += use.source == MODEL
            tables += _tables(datasets[0].word, divided, by, n, top)
    if output:
        _write(Path(output), tables, by, licensed)
    return NgramTables(n, by, tables, predicted, str(output) if output else None)
