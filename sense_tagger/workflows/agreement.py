"""`agreement`: how far annotators agree with each other, and whether pre-labels sway them."""

from collections.abc import Sequence
from pathlib import Path

from sense_tagger.annotation.agreement import Agreement, agreement_in, agreement_of_table
from sense_tagger.arguments import as_list
from sense_tagger.errors import SenseTaggerError
from sense_tagger.tables.table import TABLE_SUFFIXES
from sense_tagger.workspace.opening import CorpusName, WordNames, open_corpus
from sense_tagger.workspace.store import WorkspacePath, open_workspace


def agreement(
    corpus: CorpusName,
    words: WordNames = None,
    *,
    coders: Sequence[str] | str | None = None,
    encoding: str | None = None,
    workspace: WorkspacePath = None,
) -> Agreement:
    """From each annotator's latest label, or from a table's columns, such as coder1 and coder2."""
    path, coders, result = Path(corpus).expanduser(), as_list(coders), None
    if not words and path.suffix.lower() in TABLE_SUFFIXES and path.is_file():
        result = agreement_of_table(path, coders, encoding)
    if result is None:
        with open_workspace(workspace) as store:
            result = agreement_in(open_corpus(store, corpus, words), coders)
    if not result.words:
        raise SenseTaggerError(
            f"No line of {result.corpus} has two people's answers; add an annotator with `server "
            "add-user` and label a round, or name a table's columns with --coders A --coders B."
        )
    return result
