"""The commands that explore a word's uses: discover, similar and markers."""

from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

import sense_tagger
from sense_tagger.cli import options
from sense_tagger.cli.loop import show_rounds
from sense_tagger.cli.output import emit, print_table
from sense_tagger.report.figures import (
    accuracy_text,
    count,
    percent,
)

if TYPE_CHECKING:
    from sense_tagger.lines import Line
    from sense_tagger.workflows.discover import Discovery
    from sense_tagger.workflows.markers import Markers
    from sense_tagger.workflows.similar import Similar

_WORDS_SHOWN = 9


def _excerpt(line: "Line") -> str:
    left, right = line.left.rpartition("\n")[2].split(" "), line.right.partition("\n")[0].split(" ")
    return f"{' '.join(left[-_WORDS_SHOWN:])}[{line.target}]{' '.join(right[:_WORDS_SHOWN])}"


def _show_discovery(found: "Discovery") -> None:
    how = " (suggested; choose another number with -k)" if found.suggested else ""
    print(f"{found.word} in {found.corpus}: {count(found.lines, 'line')}, {found.k} clusters{how}")
    for cluster in found.clusters:
        share = percent(cluster.size / found.lines, 0)
        print(f"\n{cluster.name}: {count(cluster.size, 'line')} ({share})")
        if nearest := cluster.nearest:
            lead = "dictionary sense" if nearest.fits else "no dictionary sense fits; the nearest"
            print(f"  {lead}: {nearest.name}, {nearest.definition}")
        about = {
            "telling words": cluster.telling_words,
            "neighbours": cluster.neighbours,
            "substitutes": cluster.substitutes,
            "labels": [f"{group} ({number:,})" for group, number in cluster.labels.items()],
        }
        rows = [f"  {name}: {', '.join(terms)}" for name, terms in about.items() if terms]
        print(*rows, *(f"    {_excerpt(line)}" for line in cluster.typical), sep="\n")
    print()
    if test := found.test:
        print(
            "With one label for each cluster, accuracy on the test corpus is "
            f"{accuracy_text(test)} on "
            f"{count(test.lines, 'line')}."
        )


def discover(
    corpus: options.Corpus,
    word: options.OneWord = None,
    k: Annotated[
        int | None, Option("-k", help="How many clusters. Default: a suggested number.")
    ] = None,
    n: Annotated[int, Option("-n", min=1, help="Typical lines of each cluster.")] = 5,
    preset: options.Preset = None,
    substitutes: Annotated[
        bool, Option("--substitutes", help="Also use the words that could replace the target.")
    ] = False,
    test: Annotated[
        str | None,
        Option("--test", help="Name each cluster by one label, and score on this other corpus."),
    ] = None,
    output: options.OptionalOutput = None,
    send: Annotated[
        bool, Option("--send", help="Send the typical lines to Doccano, to be named.")
    ] = False,
    annotator: options.Annotators = None,
    url: options.Url = None,
    seed: options.Seed = 0,
    device: options.Device = "auto",
    workspace: options.Workspace = None,
    as_json: options.Json = False,
) -> None:
    """Cluster the uses of a word, to find its senses with no labels.

    Example: sense-tagger discover PHILO --word feel -k 6
    """
    result = sense_tagger.discover(
        corpus,
        word,
        k=k,
        n=n,
        preset=preset,
        substitutes=substitutes,
        seed=seed,
        test=test,
        output=output,
        send=send,
        annotators=annotator,
        url=url,
        device=device,
        workspace=workspace,
    )

    def show(found: "Discovery") -> None:
        _show_discovery(found)
        if send:
            show_rounds(found.corpus, found.rounds, workspace)
        elif not test:
            print("To label these lines in Doccano, run this again with --send.")

    emit(result, as_json, show)


def _show_similar(found: "Similar") -> None:
    if found.sense:
        print(f"The model reads '{found.word}' in this text as {found.sense}.\n")
    print_table(
        ("similarity", "sense", "source", "doc", "line"),
        (
            (f"{each.similarity:.2f}", each.sense, each.source, each.line.doc, _excerpt(each.line))
            for each in found.lines
        ),
    )


def similar(
    text: Annotated[str, Argument(help="A sentence with the word; [brackets] pick one use.")],
    corpus: options.Corpus,
    word: options.OneWord = None,
    n: Annotated[int, Option("-n", min=1, help="How many lines.")] = 10,
    model: options.Model = None,
    device: options.Device = "auto",
    workspace: options.Workspace = None,
    as_json: options.Json = False,
) -> None:
    """List the lines that use a word most as a text does, with their senses.

    Example: sense-tagger similar "I see what you mean" PHILO
    """
    result = sense_tagger.similar(
        text, corpus, word, n=n, model=model, device=device, workspace=workspace
    )
    emit(result, as_json, _show_similar)


def markers(
    corpus: options.Corpus,
    word: options.Words = None,
    n: Annotated[int, Option("-n", min=1, help="How many words for each sense.")] = 15,
    preset: Annotated[
        str | None, Option("--preset", help="centroid-1 to centroid-6. Default: centroid-5.")
    ] = None,
    workspace: options.Workspace = None,
    as_json: options.Json = False,
) -> None:
    """List the words that most mark each sense, from a corpus's labels.

    Example: sense-tagger markers PHILO --word see
    """

    def show(found: list["Markers"]) -> None:
        rows = ((each.word, each.sense, each.labels, ", ".join(each.words)) for each in found)
        print_table(("word", "sense", "labels", "marked by"), rows)

    emit(sense_tagger.markers(corpus, word, n=n, preset=preset, workspace=workspace), as_json, show)
