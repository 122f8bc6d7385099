"""The command line: which commands there are, and how a failure reaches the user."""

import gc
import logging
import os
import sqlite3
import sys
import warnings
from collections.abc import Callable

import typer

from sense_tagger.cli import (
    agreement,
    compare,
    data,
    estimate,
    exploring,
    findings,
    loop,
    models,
    server,
    tagging,
    words,
)
from sense_tagger.corpus.metadata import without_controls
from sense_tagger.errors import SenseTaggerError
from sense_tagger.files import file_in_use, held_elsewhere
from sense_tagger.interrupts import quiet_exit_on_interrupt
from sense_tagger.progress import log

app = typer.Typer(
    name="sense-tagger",
    help="Tag word senses, check them in Doccano, and report shares with honest intervals.",
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)


def _summary(text: str | None, function: Callable[..., None]) -> str:
    """A line of a list of commands, with the function's example under it."""
    example = (function.__doc__ or "").partition("Example: ")[2].splitlines()[0]
    # A leading \b keeps Typer from joining the lines.
    return f"\b{(text or '').splitlines()[0]}\n  {example}"


def _command(panel: str, function: Callable[..., None]) -> None:
    app.command(rich_help_panel=panel, short_help=_summary(function.__doc__, function))(function)


def _group(panel: str, name: str, summary: str, **commands: Callable[..., None]) -> None:
    group = typer.Typer(help=summary, no_args_is_help=True)
    for command, function in commands.items():
        short_help = _summary(function.__doc__, function)
        group.command(command.strip("_").replace("_", "-"), short_help=short_help)(function)
    short_help = _summary(summary, next(iter(commands.values())))
    app.add_typer(group, name=name, rich_help_panel=panel, short_help=short_help)


LOOP, DATA, MODELS, FINDINGS, EXPLORING = "The loop", "Data", "Models", "Findings", "Exploring"

_command(LOOP, loop.pre_annotate)
_command(LOOP, loop.teach)
_command(LOOP, loop.withdraw)
_command(LOOP, loop.status)
_group(
    LOOP,
    "server",
    "Start and stop the workspace's Doccano, and add annotators.",
    start=server.start,
    stop=server.stop,
    status=server.status,
    add_user=server.add_user,
)
_group(
    DATA,
    "corpus",
    "List, add and fetch corpora.",
    list=data.corpus_list,
    add=data.corpus_add,
    fetch=data.corpus_fetch,
)
_group(
    DATA,
    "labels",
    "Import and export labels.",
    import_=data.labels_import,
    export=data.labels_export,
)
_group(
    DATA,
    "word",
    "List, add, change and remove words.",
    list=words.word_list,
    add=words.word_add,
    remove=words.word_remove,
)
_command(DATA, tagging.tag)
_command(DATA, tagging.vectors)
_command(MODELS, models.train)
_command(MODELS, models.evaluate)
_command(MODELS, models.optimise)
_command(MODELS, models.best_params)
_command(MODELS, models.transfer)
_command(FINDINGS, estimate.estimate)
_command(FINDINGS, agreement.agreement)
_command(FINDINGS, findings.ngrams)
_command(FINDINGS, findings.plot)
_command(FINDINGS, findings.report)
_command(EXPLORING, exploring.discover)
_command(EXPLORING, exploring.markers)
_command(EXPLORING, exploring.similar)
_command(EXPLORING, compare.similarity)


class _PrintableFormatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        return without_controls(super().format(record))


def _quieten_libraries() -> None:
    if not sys.warnoptions:
        warnings.simplefilter("ignore")
    os.environ.setdefault("HF_HUB_VERBOSITY", "error")
    os.environ.setdefault("TRANSFORMERS_VERBOSITY", "error")
    logging.getLogger().addHandler(logging.NullHandler())
    log.addHandler(handler := logging.StreamHandler())
    handler.setFormatter(_PrintableFormatter())
    log.setLevel(logging.INFO)


def main() -> None:
    # Imports and lines make many objects and few cycles, so frequent searches for those find none.
    gc.set_threshold(200_000, 20, 20)
    _quieten_libraries()
    # Windows would give redirected output its code page, which lacks most of the world's letters.
    sys.stdout.reconfigure(encoding="utf-8", errors="replace")  # type: ignore[union-attr]
    sys.stderr.reconfigure(encoding="utf-8", errors="backslashreplace")  # type: ignore[union-attr]
    try:
        with quiet_exit_on_interrupt():
            app(prog_name="sense-tagger")
    except SenseTaggerError as error:
        sys.exit(without_controls(str(error)))
    except (OSError, sqlite3.OperationalError) as error:
        if held := file_in_use(error):
            sys.exit(without_controls(str(held_elsewhere(held))))
        sys.exit(
            f"Reading or writing failed ({error}); check the path, its permissions and the free "
            "disk space, then run the command again."
        )
