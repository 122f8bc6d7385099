"""The `similarity` command."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

from typer import Argument, BadParameter, Option

import sense_tagger
from sense_tagger.cli import options
from sense_tagger.cli.output import emit
from sense_tagger.report.figures import (
    count,
    percent,
)

if TYPE_CHECKING:
    from sense_tagger.workflows.compare import ComparedTable, Comparison, Threshold


def similarity(
    first: Annotated[str | None, Argument(metavar="A", help="A word, phrase or sentence.")] = None,
    second: Annotated[
        str | None, Argument(metavar="B", help="Another. With --context, it defaults to A.")
    ] = None,
    context: Annotated[
        tuple[str, str] | None,
        Option(metavar="SENTENCE SENTENCE", help="Compare A in the first with B in the second."),
    ] = None,
    pairs: Annotated[
        Path | None, Option(help="A table whose first two columns are texts; needs -o.")
    ] = None,
    output: options.OptionalOutput = None,
    threshold: Annotated[
        float | None, Option(help="Call a pair similar from this score up.")
    ] = None,
    share: Annotated[
        float | None, Option(help="Call this share of the table's pairs similar, such as 0.4.")
    ] = None,
    learn_from: Annotated[
        Path | None, Option(help="Learn the threshold from a table of pairs labelled 1 or 0.")
    ] = None,
    by: Annotated[
        Literal["similarity", "paraphrase"] | None,
        Option(
            help="The score to cut. Default: paraphrase; in context, similarity; "
            "with --learn-from, the better one."
        ),
    ] = None,
    paraphrase: Annotated[
        bool, Option(help="Work out the paraphrase probability, which takes a second model.")
    ] = True,
    columns: Annotated[
        str | None,
        Option(
            help="Which column is which, by name or number: 'first=2,second=3'. "
            "Other roles: label, first_context, second_context."
        ),
    ] = None,
    header: Annotated[
        bool | None,
        Option("--header/--no-header", help="Whether tables have a header. Default: guess."),
    ] = None,
    encoding: options.Encoding = None,
    device: options.Device = "auto",
    as_json: options.Json = False,
) -> None:
    """Score how alike two words, phrases or sentences are, or each pair in a table.

    Example: sense-tagger similarity "The dog bit the man." "The man bit the dog."
    """
    shared: dict[str, Any] = {
        "threshold": threshold,
        "learn_from": learn_from,
        "by": by,
        "paraphrase": paraphrase,
        "columns": columns,
        "header": header,
        "encoding": encoding,
        "device": device,
    }
    if pairs and output and first is None and context is None:
        emit(sense_tagger.similarity_table(pairs, output, share=share, **shared), as_json, _table)
    elif first is not None and not (pairs or output) and share is None:
        emit(sense_tagger.similarity(first, second, context=context, **shared), as_json, _pair)
    else:
        raise BadParameter(
            "give either A B, which may take --context, or --pairs FILE -o OUT, which may take "
            "--share."
        )


def _pair(result: "Comparison") -> None:
    print(f"similarity  {result.similarity:.3f}")
    if result.paraphrase is not None:
        print(f"paraphrase  {result.paraphrase:.3f}")
    if result.threshold:
        print(f"similar     {'yes' if result.similar else 'no'} ({_rule(result.threshold)})")


def _table(result: "ComparedTable") -> None:
    print(f"Wrote {count(result.pairs, 'scored pair')} to {result.output}.")
    if not result.has_header:
        print("The first row was scored as a pair; if it names the columns, add --header.")
    if result.rows_without_pair:
        print(f"Kept without scores, for lack of a text: {count(result.rows_without_pair, 'row')}.")
    if result.threshold:
        print(f"Similar: {result.similar:,} ({_rule(result.threshold)}).")


def _rule(threshold: "Threshold") -> str:
    rule = f"threshold: {threshold.by} of at least {threshold.value:.7g}"
    if threshold.accuracy is None:
        return rule
    return f"{rule}, which fits {percent(threshold.accuracy)} of the labelled pairs"
