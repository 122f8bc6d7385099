"""The first steps of most commands: find the corpus, read it, and see which words it has."""

from collections.abc import Iterable, Sequence
from pathlib import Path

from sense_tagger.arguments import as_list
from sense_tagger.errors import SenseTaggerError
from sense_tagger.progress import log
from sense_tagger.words import Word
from sense_tagger.workspace.corpora import Corpus, resolve_corpus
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
) -> tuple[Corpus, list[Word]]:
    """The corpus, read up to date, and those of the words that occur in it, commonest first."""
    wanted = {word.name: word for word in workspace.words(words)}
    corpus = resolve_corpus(workspace, name, or_sample)
    update_index(workspace, corpus, scan_all)
    present = [wanted[word] for word in corpus_size(workspace, corpus).lines if word in wanted]
    if not present:
        raise SenseTaggerError(
            f"{corpus.name} has no use of {' or '.join(map(repr, wanted))}; check the path, or "
            "add the word that you study with: sense-tagger word add WORD"
        )
    if words and (absent := wanted.keys() - {word.name for word in present}):
        log.info("%s has no use of %s.", corpus.name, " or ".join(map(repr, sorted(absent))))
    return corpus, present


def open_corpora(
    workspace: Workspace, names: CorpusNames, words: WordNames = None
) -> dict[str, tuple[Word, list[Corpus]]]:
    """By word, the corpora that have it."""
    found: dict[str, tuple[Word, list[Corpus]]] = {}
    for name in as_list(names):
        corpus, present = open_corpus(workspace, name, words)
        for word in present:
            corpora = found.setdefault(word.name, (word, []))[1]
            if corpus not in corpora:
                corpora.append(corpus)
    return found


def open_for_model(
    workspace: Workspace, names: CorpusNames, words: WordNames, model: ModelName
) -> list[tuple[Word, list[Corpus]]]:
    """Each word with the corpora that have it. Unless named, words that `model` lacks are out."""
    found = list(open_corpora(workspace, names, words).values())
    if model and not words:
        return [each for each in found if each[0].name in model_words(workspace, model)] or found
    return found


def only_word(words: Sequence[Word]) -> Word:
    if len(words) > 1:
        names = ", ".join(word.name for word in words)
        raise SenseTaggerError(f"This command takes one word; choose from {names} with --word.")
    return words[0]


def check_outside(corpora: Iterable[Corpus], *outputs: str | Path | None) -> None:
    """A file among a corpus's files would be read as one of them."""
    for corpus in corpora:
        for output in filter(None, outputs):
            target = Path(output).expanduser().resolve()
            if corpus.path and target.is_relative_to(corpus.path.resolve()):
                raise SenseTaggerError(
                    f"{output} would overwrite the corpus or become part of it; write it elsewhere."
                )
