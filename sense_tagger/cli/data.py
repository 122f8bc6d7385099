"""Commands that bring corpora and labels in, and take labels out."""

from collections import defaultdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

from typer import Argument, Option

import sense_tagger
from sense_tagger.cli import options
from sense_tagger.cli.output import command, emit, print_table
from sense_tagger.report.figures import (
    count,
)

if TYPE_CHECKING:
    from sense_tagger.workflows.corpora import AddedCorpus, CorpusEntry, Fetched
    from sense_tagger.workflows.labels import Exported, Imported

_CAUSES_SHOWN, _ROWS_SHOWN = 30, 20
_FILES_SHOWN, _CONTEXT_SHOWN = 20, 70
_FREE = "A concordance's lines may be shown in pages that you share."


def _by_word(lines: dict[str, int]) -> str:
    return ", ".join(f"{word} {number:,}" for word, number in lines.items())


def corpus_list(workspace: options.Workspace = None, as_json: options.Json = False) -> None:
    """List the corpora that you can name in a command.

    Example: sense-tagger corpus list
    """

    def show(entries: list["CorpusEntry"]) -> None:
        rows = (
            (e.name, e.state, *(n and f"{n:,}" for n in (e.documents, e.words)))
            + (_by_word(e.lines), e.path)
            for e in entries
        )
        print_table(("corpus", "state", "documents", "words", "lines", "path"), rows)

    emit(sense_tagger.list_corpora(workspace=workspace), as_json, show)


def corpus_add(
    name: Annotated[str, Argument(help="What to call the corpus in other commands.")],
    path: Annotated[Path, Argument(help="A file, a folder, or a zip or gzip file.")],
    columns: options.Columns = None,
    encoding: options.Encoding = None,
    complete: Annotated[
        bool | None,
        Option(
            "--complete/--sample", help="A concordance has every hit, or is a sample (default)."
        ),
    ] = None,
    free: Annotated[
        bool | None,
        Option("--free/--licensed", help=f"{_FREE} Default: they are licensed."),
    ] = None,
    plain: Annotated[
        bool, Option("--plain", help="Read text files as prose, whatever they look like.")
    ] = False,
    workspace: options.Workspace = None,
    as_json: options.Json = False,
) -> None:
    """Read texts or a concordance, in any known format, as a named corpus.

    Example: sense-tagger corpus add BNC ~/Downloads/bnc.zip
    """
    added = sense_tagger.add_corpus(
        name,
        path,
        columns=columns,
        encoding=encoding,
        complete=complete,
        free=free,
        plain=plain,
        workspace=workspace,
    )
    emit(added, as_json, lambda result: _show_added(result, workspace))


def _show_added(added: "AddedCorpus", workspace: Path | None) -> None:
    formats = ", ".join(f"{name} ({count(n, 'file')})" for name, n in added.formats.items())
    size = count(added.rows, "row") if added.words is None else count(added.words, "word")
    print(f"Added {added.name}: {formats}; {count(added.documents, 'document')}, {size}.")
    for encoding in dict.fromkeys(added.encodings.values()):
        files = [file for file, own in added.encodings.items() if own == encoding]
        more = f" and {len(files) - _FILES_SHOWN:,} more" * (len(files) > _FILES_SHOWN)
        print(f"Read as {encoding}, not UTF-8: {', '.join(files[:_FILES_SHOWN])}{more}.")
    print(f"Lines: {_by_word(added.lines) or 'none of a word that the workspace knows'}.")
    for line in added.examples:
        print("  {}[{}]{}".format(*line.excerpt(_CONTEXT_SHOWN, _CONTEXT_SHOWN)))
    if added.licensed and added.words is None:
        print("Shared pages will leave these lines out; if they are free, add them with --free.")
    if added.unknown_targets:
        print(f"Its commonest targets are: {', '.join(added.unknown_targets)}.")
    if added.unknown_targets or not added.lines:
        word = added.unknown_targets[0] if added.unknown_targets else "WORD"
        print(f"To study another word, add it with: {command(workspace, 'word', 'add', word)}")
    else:
        print(f"Next: {command(workspace, 'pre-annotate', added.name)}")


def corpus_fetch(
    name: Annotated[str, Argument(help="The corpus to fetch: PHILO.")],
    mirror: Annotated[
        str | None,
        Option(
            help="The URL or folder of a Project Gutenberg mirror. Default: gutenberg.pglaf.org."
        ),
    ] = None,
    us_only: Annotated[
        bool, Option("--us-only", help="Also take the books that are free only in the US.")
    ] = False,
    workspace: options.Workspace = None,
    as_json: options.Json = False,
) -> None:
    """Download PHILO's books into ./corpora/PHILO. An interrupted fetch resumes.

    Example: sense-tagger corpus fetch PHILO
    """

    def show(fetched: "Fetched") -> None:
        books = count(fetched.books, "book")
        print(f"{fetched.name} has {books} ({fetched.downloaded} fetched now) in {fetched.path}.")
        if fetched.us_only_left_out:
            print(f"{fetched.us_only_left_out} more are free only in the US; --us-only adds them.")
        print(f"Next: {command(workspace, 'pre-annotate', fetched.name)}")

    fetched = sense_tagger.fetch_corpus(name, mirror=mirror, us_only=us_only, workspace=workspace)
    emit(fetched, as_json, show)


def labels_import(
    name: Annotated[str, Argument(help="The corpus that has the lines, or a new name for them.")],
    file: Annotated[Path, Argument(help="A CSV, TSV, xlsx or JSONL file.")],
    word: Annotated[
        str | None, Option("--word", "-w", help="The word labelled. An unknown one is created.")
    ] = None,
    annotator: Annotated[str | None, Option(help="Who labelled rows that do not say.")] = None,
    origin: Annotated[
        Literal["human", "model-labelled"] | None,
        Option(help="The origin of rows that do not say. Default: human."),
    ] = None,
    random: Annotated[
        bool, Option("--random", help="The rows were drawn at random, so they may measure a share.")
    ] = False,
    free: Annotated[bool, Option("--free", help=_FREE)] = False,
    columns: options.Columns = None,
    encoding: options.Encoding = None,
    workspace: options.Workspace = None,
    as_json: options.Json = False,
) -> None:
    """Take labels from a round's sheet, any table, or Doccano's or Prodigy's JSONL.

    Example: sense-tagger labels import pilot my-labels.xlsx --word see
    """
    imported = sense_tagger.import_labels(
        name,
        file,
        word,
        annotator=annotator,
        origin=origin,
        random=random,
        free=free,
        columns=columns,
        encoding=encoding,
        workspace=workspace,
    )
    emit(imported, as_json, _show_imported)


def _show_imported(result: "Imported") -> None:
    for word, path in result.new_words.items():
        print(f"Made the word '{word}'; describe its senses in {path}.")
    where = "; ".join(f"{name}: {_by_word(words)}" for name, words in result.by_corpus.items())
    summary = f"Read {count(result.rows, 'row')} and added {count(result.added, 'label')}"
    print(f"{summary} ({where})." if where else f"{summary}.")
    stand_ins = ", ".join(sense for sense, _ in result.unknown_senses.most_common(3))
    for number, remark in (
        (result.model_labelled, "model-labelled; `estimate` counts such labels, and corrects them"),
        (result.already_stored, "already stored"),
        (result.replaced, "in place of another answer"),
        (result.predictions, "skipped as predictions (source=model)"),
        (result.unlabelled, "without a label"),
        (result.of_other_words, "skipped as about other words"),
        (result.outside_corpus, "kept, though the corpus has no such line; they count in no share"),
        (
            result.unknown_senses.total(),
            f"taken by group alone, for an unknown sense ({stand_ins})",
        ),
        (len(result.unused), "not used:"),
    ):
        if number:
            print(f"  {count(number, 'row')} {remark}")
    if result.predictions == result.rows:
        print("If the labels are in a column of their own, name it with --columns sense=NAME.")
    by_cause = defaultdict(list)
    for unused in result.unused:
        by_cause[unused.cause].append(str(unused.row))
    for cause, rows in list(by_cause.items())[:_CAUSES_SHOWN]:
        listed = ", ".join(rows[:_ROWS_SHOWN]) + (", ..." if len(rows) > _ROWS_SHOWN else "")
        print(f"    row{'s' if len(rows) > 1 else ''} {listed}: {cause}")
    if len(by_cause) > _CAUSES_SHOWN or any(len(rows) > _ROWS_SHOWN for rows in by_cause.values()):
        print("    --json lists them all.")


def labels_export(
    output: options.Output,
    corpora: Annotated[
        list[str] | None, Argument(metavar="[CORPUS]...", help="Default: every corpus.")
    ] = None,
    word: options.Words = None,
    workspace: options.Workspace = None,
    as_json: options.Json = False,
) -> None:
    """Write every label, with its origin and history, in a form that import reads back.

    Example: sense-tagger labels export -o labels.csv
    """

    def show(result: "Exported") -> None:
        origins = f" ({_by_word(result.by_origin)})" if result.labels else ""
        print(f"Wrote {count(result.labels, 'label')}{origins} to {result.output}.")

    exported = sense_tagger.export_labels(corpora, output=output, words=word, workspace=workspace)
    emit(exported, as_json, show)
