"""The commands that show what was found: ngrams, plot and report."""

from itertools import groupby, zip_longest
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

from typer import Option

import sense_tagger
from sense_tagger.cli import options
from sense_tagger.cli.output import emit, print_table
from sense_tagger.report.figures import (
    count,
)

if TYPE_CHECKING:
    from sense_tagger.workflows.ngrams import NgramTables
    from sense_tagger.workflows.plot import Plot
    from sense_tagger.workflows.report import Report


def _show_ngrams(found: "NgramTables") -> None:
    for (word, answer), together in groupby(found.tables, lambda each: (each.word, each.answer)):
        tables = list(together)
        header = [name for t in tables for name in (f"{t.corpus} ({count(t.lines, 'line')})", "")]
        for side in ("before", "after"):
            print(f"{word} ({side}){f': {answer}' if answer else ''}")
            columns = ([(each.text, each.count) for each in getattr(t, side)] for t in tables)
            rows = zip_longest(*columns, fillvalue=("", ""))
            print_table(header, ([cell for pair in row for cell in pair] for row in rows))
            print()
    if found.predicted:
        print(f"The {found.by} of {count(found.predicted, 'line')} is a prediction.")
    if found.output:
        print(f"Wrote {found.output}.")


def _show_withheld(corpora: list[str], text: bool | None) -> None:
    if text is False:
        print("The page holds no corpus text.")
    elif corpora:
        print(f"Licensed lines are left out ({', '.join(corpora)}); --with-text puts them in.")
        print("A concordance counts as licensed, unless it is added or imported with --free.")


def _show_plot(found: "Plot", text: bool | None) -> None:
    print(f"Wrote {found.output}.")
    for panel in found.panels:
        sources = ", ".join(f"{size:,} {source}" for source, size in sorted(panel.sources.items()))
        drawn = f"{panel.points:,} of " * (panel.points < panel.lines) + count(panel.lines, "line")
        print(f"  '{panel.word}' in {panel.corpus}: {drawn}; by source, {sources}")
    if found.withheld:
        _show_withheld(found.withheld, text)


def _show_report(found: "Report", text: bool | None) -> None:
    print(f"Wrote {', '.join([found.output, *found.tables])}.")
    _show_withheld(found.withheld, text)


def ngrams(
    corpora: options.Corpora,
    word: options.Words = None,
    n: Annotated[int, Option("-n", "--n", help="How many tokens beside the word.")] = 3,
    top: Annotated[int, Option("--top", help="How many n-grams in each list.")] = 10,
    by: Annotated[
        Literal["group", "sense"] | None, Option("--by", help="A table for each group or sense.")
    ] = None,
    output: options.OptionalOutput = None,
    model: options.Model = None,
    device: options.Device = "auto",
    workspace: options.Workspace = None,
    as_json: options.Json = False,
) -> None:
    """List the commonest n-grams before and after the word, corpora side by side.

    Example: sense-tagger ngrams PHILO BNC --word see --by group
    """
    result = sense_tagger.ngrams(
        corpora,
        word,
        n=n,
        top=top,
        by=by,
        output=output,
        model=model,
        device=device,
        workspace=workspace,
    )
    emit(result, as_json, _show_ngrams)


def plot(
    corpora: options.Corpora,
    output: options.Output = Path("plot.png"),
    word: options.Words = None,
    by: Annotated[
        Literal["group", "sense"], Option("--by", help="What the colours stand for.")
    ] = "group",
    sample: Annotated[
        int, Option("--sample", min=0, help="How many lines to draw beside the labelled ones.")
    ] = 3000,
    text: options.Text = None,
    preset: options.Preset = None,
    model: options.Model = None,
    seed: options.Seed = 0,
    device: options.Device = "auto",
    workspace: options.Workspace = None,
    as_json: options.Json = False,
) -> None:
    """Draw the lines' vectors in 2D by PCA: .png, .svg, .pdf, or .html that shows each line.

    Example: sense-tagger plot PHILO --word see -o see.svg
    """
    result = sense_tagger.plot(
        corpora,
        output,
        word,
        by=by,
        sample=sample,
        text=text,
        preset=preset,
        model=model,
        seed=seed,
        device=device,
        workspace=workspace,
    )
    emit(result, as_json, lambda found: _show_plot(found, text))


def report(
    corpora: options.Corpora,
    output: options.Output = Path("report.html"),
    word: options.Words = None,
    by: options.By = None,
    where: options.Where = None,
    regroup: options.Regroup = None,
    notes: options.Notes = None,
    over_documents: options.OverDocuments = False,
    group: options.Group = None,
    text: options.Text = None,
    title: Annotated[str | None, Option("--title", help="The page's heading.")] = None,
    csv: Annotated[Path | None, Option("--csv", help="Also write the shares as CSV.")] = None,
    latex: Annotated[Path | None, Option("--latex", help="Also write them as LaTeX.")] = None,
    model: options.Model = None,
    seed: options.Seed = 0,
    device: options.Device = "auto",
    workspace: options.Workspace = None,
    as_json: options.Json = False,
) -> None:
    """Write one offline page with shares, concordance, map, n-grams, accuracy and methods.

    Example: sense-tagger report PHILO BNC --word see -o report.html
    """
    result = sense_tagger.report(
        corpora,
        output,
        word,
        by=by,
        where=where,
        regroup=regroup,
        notes=notes,
        over_documents=over_documents,
        group=group,
        text=text,
        title=title,
        csv=csv,
        latex=latex,
        model=model,
        seed=seed,
        device=device,
        workspace=workspace,
    )
    emit(result, as_json, lambda found: _show_report(found, text))
