"""The commands that write a row for each line: tag and vectors."""

from typing import TYPE_CHECKING, Annotated, Literal

from typer import Option

import sense_tagger
from sense_tagger.cli import options
from sense_tagger.cli.output import emit
from sense_tagger.report.figures import (
    count,
)

if TYPE_CHECKING:
    from sense_tagger.workflows.tag import Tagged


def _show_tagged(tagged: "Tagged") -> None:
    print(f"Wrote {count(tagged.lines, 'line')} of {tagged.corpus} to {tagged.output}.")
    for word, groups in tagged.groups.items():
        sizes = ", ".join(f"{size:,} {group}" for group, size in sorted(groups.items()))
        print(f"  {word} (model {tagged.models[word]}): {sizes}")


def tag(
    corpus: options.Corpus,
    output: options.Output,
    word: options.Words = None,
    sample: Annotated[
        int | None, Option("--sample", min=1, help="Only so many lines of each word, at random.")
    ] = None,
    seed: options.Seed = 0,
    model: options.Model = None,
    format: Annotated[
        Literal["doccano", "prodigy"] | None,
        Option("--format", help="Write a .jsonl file as this tool reads it."),
    ] = None,
    grammar: Annotated[
        bool | None,
        Option(
            "--grammar/--no-grammar",
            help="Add form, pos, construction, object and negated. Default: if a word has --pos.",
        ),
    ] = None,
    scheduler: Annotated[
        str | None, Option("--scheduler", help="The address of a Dask cluster to work on.")
    ] = None,
    device: options.Device = "auto",
    workspace: options.Workspace = None,
    as_json: options.Json = False,
) -> None:
    """Write every line with its sense: .csv, .tsv, .jsonl, .xlsx or .spacy.

    Example: sense-tagger tag PHILO -o philo.csv
    """
    result = sense_tagger.tag(
        corpus,
        output,
        word,
        sample=sample,
        seed=seed,
        model=model,
        format=format,
        grammar=grammar,
        scheduler=scheduler,
        device=device,
        workspace=workspace,
    )
    emit(result, as_json, _show_tagged)


def vectors(
    corpus: options.Corpus,
    output: options.Output,
    word: options.Words = None,
    preset: options.Preset = None,
    device: options.Device = "auto",
    workspace: options.Workspace = None,
    as_json: options.Json = False,
) -> None:
    """Write each line's id, label and contextual vector: .npz, .txt or .tsv.

    Example: sense-tagger vectors BNC --word see -o see.npz
    """
    made = sense_tagger.vectors(
        corpus, output, word, preset=preset, device=device, workspace=workspace
    )
    summary = f"Wrote {count(made.lines, 'vector')}, {made.labelled:,} with a label, to {output}."
    emit(made, as_json, lambda _: print(summary))
