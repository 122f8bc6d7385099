"""The `agreement` command."""

from typing import TYPE_CHECKING, Annotated

from typer import Option

import sense_tagger
from sense_tagger.cli import options
from sense_tagger.cli.output import emit, print_table
from sense_tagger.report.figures import (
    count,
    points_text,
    with_limits,
)

if TYPE_CHECKING:
    from sense_tagger.annotation.agreement import Agreement, WordAgreement
    from sense_tagger.statistics.anchoring import Sway
    from sense_tagger.statistics.intervals import Interval


def _coefficient(found: "Interval | None") -> str:
    return with_limits(found, ".3f", 1, "") if found else "undefined"


def _show_measures(word: "WordAgreement") -> None:
    rows = []
    for each in word.measures:
        alpha, alone = _coefficient(each.alpha), len(each.pairs) == 1
        if not alone:
            rows.append((each.level, "all", each.lines, with_limits(each.raw), "", alpha))
        rows += [
            (each.level, f"{pair.first}, {pair.second}", pair.lines, with_limits(pair.raw))
            + (_coefficient(pair.kappa), alpha if alone else "")
            for pair in each.pairs
        ]
    print_table(("on", "who", "lines", "raw", "Cohen's kappa", "Krippendorff's alpha"), rows)
    print(f"\n{count(len(word.disagreements), 'disagreement')}")
    for line in word.disagreements:
        answers = "; ".join(f"{name}: {answer}" for name, answer in line.answers.items())
        settled = f"; settled as {line.settled}" if line.settled else ""
        print(f"{line.id}  {answers}{settled}\n    {' '.join(line.excerpt.split())}")


def _show_sway(sway: "Sway") -> None:
    lines = f"{sway.shown_lines:,} pre-labelled and {sway.hidden_lines:,} blind lines"
    if sway.difference is None:
        print(f"Too few to tell whether pre-labels sway people: {lines} are of like confidence.")
        return
    print(
        f"On {lines} of like confidence, people agreed with the model in "
        f"{with_limits(sway.shown)} when shown its answer, and in {with_limits(sway.hidden)} when "
        f"not. The difference in points is {points_text(sway.difference)}."
    )


def _show(found: "Agreement") -> None:
    for word in found.words:
        name = f"'{word.word}' in {found.corpus}" if word.word else found.corpus
        if word.measures:
            print(f"Agreement on {name}, with 95% intervals")
            _show_measures(word)
        else:
            print(f"No line of {name} has two people's answers.")
        if word.sway:
            _show_sway(word.sway)
        print()


def agreement(
    corpus: options.Corpus,
    word: options.Words = None,
    coders: Annotated[
        list[str] | None,
        Option("--coders", help="A table's column of answers; repeat it. Default: coder1, coder2."),
    ] = None,
    encoding: options.Encoding = None,
    workspace: options.Workspace = None,
    as_json: options.Json = False,
) -> None:
    """Show how far annotators agree, where they differ, and whether pre-labels sway them.

    Example: sense-tagger agreement PHILO --word see
    """
    result = sense_tagger.agreement(
        corpus, word, coders=coders, encoding=encoding, workspace=workspace
    )
    emit(result, as_json, _show)
