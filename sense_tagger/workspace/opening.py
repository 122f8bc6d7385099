"""The first steps of most commands: find the corpus, read it, and see which words it has."""

from collections.abc import Iterable, Sequence
from pathlib import Path

from sense_tagger.arguments import as_list
from sense_tagger.errors import SenseTaggerError
from sense_tagger.progress import log
from sense_tagger.workspace.corpora import Corpus, resolve_corpus
from sense_tagger.workspace.dataset import Dataset
from sense_tagger.workspace.index import ScanAll, corpus_size, update_index
from sense_tagger.workspace.models import ModelName, model_words
from sense_tagger.workspace.store import Workspace

CorpusName = str | Path
CorpusNames = Sequence[CorpusName] | CorpusName
WordNames = Sequence[str] | str | None


def open_corpus(
    workspace: Workspace,
    name: CorpusName,
    words: WordNames = None,
    or_sample: bool = False,
    scan_all: ScanAll = map,
) -> list[Dataset]:
    """Read the corpus up to date. Gives those of the words that it has, commonest first."""
    wanted = {word.name: word for word in workspace.words(words)}
    corpus = resolve_corpus(workspace, name, or_sample)
    update_index(workspace, corpus, scan_all)
    present = [word for word in corpus_size(workspace, corpus).lines if word in wanted]
    if not present:
        raise SenseTaggerError(
            f"{corpus.name} has no use of {' or '.join(map(repr, wanted))}; check the path, or "
            "add the word that you study with: sense-tagger word add WORD"
        )
    if words and (absent := wanted.keys() - present):
        log.info("%s has no use of %s.", corpus.name, " or ".join(map(repr, sorted(absent))))
    return [Dataset(workspace, corpus, wanted[word]) for word in present]


def open_corpora(
    workspace: Workspace, names: CorpusNames, words: WordNames = None, model: ModelName = None
) -> list[list[Dataset]]:
    """For each word, the corpora that have it. Unless named, words that `model` lacks are out."""
    by_word: dict[str, dict[str, Dataset]] = {}
    for name in as_list(names):
        for dataset in open_corpus(workspace, name, words):
            by_word.setdefault(dataset.word.name, {})[dataset.corpus.name] = dataset
    known = by_word.keys() & model_words(workspace, model) if model and not words else None
    return [list(own.values()) for word, own in by_word.items() if not known or word in known]


def only_one(datasets: Sequence[Dataset]) -> Dataset:
    check_one_word([each.word.name for each in datasets])
    return datasets[0]


def check_one_word(names: Sequence[str]) -> None:
    if len(names) > 1:
        raise SenseTaggerError(
            f"This command takes one word; choose from {', '.join(names)} with --word."
        )


def check_outside(corpora: Iterable[Corpus], *outputs: str | Path | None) -> None:
    """A file among a corpus's files would be read as one of them."""
    for corpus in corpora:
        for output in filter(None, outputs):
            target = Path(output).expanduser().resolve()
            if corpus.path and target.is_relative_to(corpus.path.resolve()):
                raise SenseTaggerError(
                    f"{output} would overwrite the corpus or become part of it; write it elsewhere."
                )
