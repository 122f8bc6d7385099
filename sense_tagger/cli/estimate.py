"""The `estimate` command."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

import sense_tagger
from sense_tagger.cli import options
from sense_tagger.cli.loop import show_rounds
from sense_tagger.cli.output import command, emit, print_table
from sense_tagger.hints import aim_options, quoted
from sense_tagger.report import language_model_text
from sense_tagger.report.figures import count, group_text, listed, percent, with_limits

if TYPE_CHECKING:
    from sense_tagger.report.text_tables import TextTable
    from sense_tagger.statistics.intervals import Interval
    from sense_tagger.statistics.shares.documents import DocumentCheck
    from sense_tagger.statistics.shares.parts import Query
    from sense_tagger.statistics.shares.records import PartEstimate, WordEstimate
    from sense_tagger.workflows.estimate import Estimate

_MOST_DOCUMENTS = 30


def _advice(part: "PartEstimate", margin: float) -> str:
    if part.more_blind_lines is None:
        aim = f"±{margin:g} points{' for every group' * (len(part.groups) > 2)}"
        return f"{aim} would take more lines than there are; try a wider --margin"
    if not part.more_blind_lines:
        proviso = ", once every line that was sent is answered"
        return f"within ±{margin:g} points{proviso if part.is_wider_than(margin) else ''}"
    return f"about {count(part.more_blind_lines, 'more blind line')} for ±{margin:g} points"


def _remarks(word: "WordEstimate", part: "PartEstimate", query: "Query") -> Iterator[str]:
    lines, first = part.lines, part.group(word.group) or part.groups[0]
    group = group_text(first.name)
    if part.basis == "estimate" and lines.blind and lines.counted:
        yield f"Labelled lines: {lines.blind:,} blind, and {lines.counted:,} counted as given."
    if lines.labelled_later and part.basis != "model":
        later = count(lines.labelled_later, "other label")
        yield f"{later} came after the draw. They train the model, and change no share."
    for check in part.language_models:
        yield from language_model_text.remarks(check)
    if part.basis == "estimate" and part.is_sample:
        yield "These lines are taken as a random sample, so the interval is for their source."
    is_ours = part.model and not lines.model_labelled
    if part.basis != "model" and is_ours and first.model_share is not None:
        yield f"The model alone would count {percent(first.model_share)} {group}."
    if first.unsure_range:
        kinds = {"unsure line": lines.unsure, "disputed line": lines.disputed}
        yield (
            f"With {listed([count(n, kind) for kind, n in kinds.items() if n])} counted each way, "
            f"and not left out, {group} is {' to '.join(map(percent, first.unsure_range))}."
        )
    if part.basis == "estimate" and lines.skipped:
        yield f"The interval is widened for {count(lines.skipped, 'blind line')} with no answer."
    if part.basis == "estimate" and lines.unsampled:
        unsampled = count(lines.unsampled, "line")
        yield f"The interval is widened for {unsampled} of a kind that no blind line has checked."
    if part.is_corrected and len(part.groups) > 2:
        yield "Each share is estimated by itself, so they need not add up to 100%."
    if lines.waiting:
        yield f"Drawn and not answered yet: {count(lines.waiting, 'blind line')}."
    if finer := word.need_finer.get(part.corpus):
        yield (
            f"{count(len(finer), 'label')} too coarse for these groups, such as on "
            f"{', '.join(finer[:3])}; --json lists them, and --send-finer sends them."
        )
    own = word.parts_of(part.corpus)
    if any(each.period for each in own) and all(t.corpus != part.corpus for t in word.trends):
        yield "There is no trend, which needs blind lines and uses from two years or more."
    if (query.documents or query.over_documents) and not part.documents:
        yield "There are no figures by document; docs/statistics.md says what they need."
    if part.basis != "count" and not own:
        yield f"Precision: {_advice(part, query.margin)}."


def _show_table(table: "TextTable", titled: bool = True) -> None:
    print(f"\n{table.title}" if titled else "")
    print_table(table.header, table.rows)
    for note in table.notes:
        print(note)


def _show_documents(check: "DocumentCheck", title: str, query: "Query") -> None:
    from sense_tagger.report.text_tables import Row, text_table

    def figure(found: "Interval | None") -> str:
        exact = found is not None and found.low == found.high
        return percent(found.value) if found and exact else with_limits(found)

    rows = (
        Row(
            [("document", each.title)],
            [
                ("lines", f"{each.lines:,}"),
                (check.group, figure(each.interval)),
                ("without it", figure(each.interval_without)),
            ],
        )
        for each in check.documents
    )
    gaps = any(not (each.interval and each.interval_without) for each in check.documents)
    notes = ["There is no figure where too few blind lines speak for those lines."] * gaps
    if query.documents or len(check.documents) <= _MOST_DOCUMENTS:
        _show_table(text_table(title, rows, notes))
    else:
        print(f"\n{title}: {len(check.documents):,}, which --documents lists.")
    if check.lowest is not None:
        print(
            f"With each document left out in turn, {check.group} runs from {percent(check.lowest)} "
            f"to {percent(check.highest)}."
        )
    if query.over_documents:
        wider = with_limits(check.over_documents) if check.over_documents else "too few to tell"
        print(f"For other documents like these: {wider}.")


def _to_go(part: "PartEstimate") -> str:
    if part.part is None or not part.lines.unread or part.more_blind_lines == 0:
        return ""
    return "too many" if part.more_blind_lines is None else f"{part.more_blind_lines:,}"


def _show_remarks(family: "Sequence[WordEstimate]", query: "Query") -> None:
    """Each is said once, with the words and corpora that it holds for, unless that is all."""
    wholes = [(word, part) for word in family for part in word.wholes]
    several, holding = len({part.corpus for _, part in wholes}) > 1, defaultdict(list)
    for word, part in wholes:
        name = " in ".join([f"'{word.word}'"] * (len(family) > 1) + [part.corpus] * several)
        for text in _remarks(word, part, query):
            holding[text].append(name)
    lines = [text for text, names in holding.items() if len(names) == len(wholes)]
    lines += [f"{listed(names)}: {text}" for text, names in holding.items() if text not in lines]
    if lines:
        print("", *lines, sep="\n")


def _show_family(family: "Sequence[WordEstimate]", query: "Query", senses: bool) -> None:
    from sense_tagger.report import share_sentences, text_tables
    from sense_tagger.statistics.shares.records import every_whole

    print(*share_sentences.findings(family), *share_sentences.conditions(family), sep="\n")
    shares = text_tables.share_table(family, {"to go": _to_go})
    if "to go" in shares.header:
        shares.notes.append(f"To go: about so many more blind lines for ±{query.margin:g} points.")
    _show_table(shares, titled=False)
    if senses and (table := text_tables.sense_table(family)).rows:
        _show_table(table)
    elif senses:
        print("No sense has a share of its own: that takes labels finer than the groups.")
    for table in text_tables.comparison_tables(family):
        _show_table(table)
    for word, part in every_whole(family):
        if part.documents:
            _show_documents(part.documents, f"Documents with '{word.word}' in {part.corpus}", query)
    _show_remarks(family, query)


def _short_of_lines(found: "Estimate") -> dict[tuple[str, str], list[str]]:
    """By command and corpus, the words that need another round."""
    short: dict[tuple[str, str], list[str]] = {}
    for word in found.words:
        for whole in word.wholes:
            if any(part.needs_a_draw for part in word.parts_of(whole.corpus) or [whole]):
                step = "teach" if (whole.corpus, word.word) in found.by_sheet else "pre-annotate"
                short.setdefault((step, whole.corpus), []).append(word.word)
    return short


def _show(found: "Estimate", senses: bool, workspace: Path | None) -> None:
    from sense_tagger.statistics.shares.comparisons import families

    query = found.query
    for family in families(found.words):
        _show_family(family, query, senses)
        print()
    if found.outputs:
        print(f"Wrote {listed(found.outputs)}.")
    if found.snapshot:
        print(f"Frozen in {found.snapshot}; anyone can run: sense-tagger estimate", end=" ")
        print(quoted(found.snapshot))
    for corpus, rounds in found.rounds.items():
        show_rounds(corpus, rounds, workspace)
    for step, names in ({} if found.rounds or found.frozen else _short_of_lines(found)).items():
        words = (text for name in names for text in ("--word", name))
        aim = aim_options(query.by, query.where, query.margin)
        print(f"Next: {command(workspace, *step, *words, *aim)}")


def estimate(
    corpora: options.Corpora,
    word: options.Words = None,
    output: Annotated[
        list[Path] | None,
        Option(
            "--output",
            "-o",
            help="Write the chart (.svg, .pdf, .png) or the table (.csv, .xlsx, .tex); repeat it "
            "for several.",
        ),
    ] = None,
    by: options.By = None,
    where: options.Where = None,
    regroup: options.Regroup = None,
    group: options.Group = None,
    notes: options.Notes = None,
    margin: Annotated[
        float | None, Option("--margin", help="Advise on reaching ± so many points. Default: 5.")
    ] = None,
    senses: Annotated[bool, Option("--senses", help="Show each fine sense too.")] = False,
    documents: Annotated[bool, Option("--documents", help="Show each document's share.")] = False,
    over_documents: options.OverDocuments = False,
    snapshot: Annotated[
        Path | None,
        Option("--snapshot", help="Freeze the finding in a .json file, to give as CORPUS later."),
    ] = None,
    send_finer: Annotated[
        bool, Option("--send-finer", help="Send lines whose label is too coarse once more.")
    ] = False,
    model: options.Model = None,
    device: options.Device = "auto",
    workspace: options.Workspace = None,
    as_json: options.Json = False,
) -> None:
    """Give each group's share and rate with a 95% interval, and compare corpora, parts or words.

    Example: sense-tagger estimate PHILO --word see --by century -o see.pdf -o see.tex
    """
    result = sense_tagger.estimate(
        corpora,
        word,
        output=output,
        by=by,
        where=where or None,
        regroup=regroup or None,
        group=group,
        notes=notes,
        margin=margin,
        documents=documents or None,
        over_documents=over_documents or None,
        snapshot=snapshot,
        send_finer=send_finer,
        model=model,
        device=device,
        workspace=workspace,
    )
    emit(result, as_json, lambda found: _show(found, senses, workspace))
