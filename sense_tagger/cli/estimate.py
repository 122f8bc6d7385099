"""The `estimate` command."""

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

import sense_tagger
from sense_tagger.cli import options
from sense_tagger.cli.loop import show_rounds
from sense_tagger.cli.output import command, emit, print_table
from sense_tagger.hints import aim_options, quoted
from sense_tagger.report.figures import (
    count,
    percent,
    points_text,
    rate_text,
    share_text,
    with_limits,
)

if TYPE_CHECKING:
    from sense_tagger.statistics.intervals import Interval
    from sense_tagger.statistics.shares.documents import DocumentCheck
    from sense_tagger.statistics.shares.parts import Query
    from sense_tagger.statistics.shares.records import PartEstimate, Share, WordEstimate
    from sense_tagger.workflows.estimate import Estimate


def _basis(part: "PartEstimate") -> str:
    if part.basis == "model":
        return "the model's count, with no interval" if part.model else "no model, no blind line"
    if part.basis == "count":
        return "a plain count of labels, with no interval"
    return "a preliminary estimate" if part.preliminary else "an estimate"


def _advice(part: "PartEstimate", margin: float) -> str:
    if part.more_blind_lines is None:
        return f"±{margin:g} points would take more lines than there are; try a wider --margin"
    if not part.more_blind_lines:
        proviso = ", once every line that was sent is answered"
        return f"within ±{margin:g} points{proviso if part.is_wider_than(margin) else ''}"
    return f"about {count(part.more_blind_lines, 'more blind line')} for ±{margin:g} points"


def _remarks(part: "PartEstimate") -> Iterator[str]:
    lines, first = part.lines, part.groups[0]
    yield from part.chosen
    if part.basis != "model":
        yield f"Labelled lines: {lines.blind:,} blind, and {lines.counted:,} counted as given."
    if lines.labelled_later and part.basis != "model":
        later = count(lines.labelled_later, "other label")
        yield f"{later} came after the draw. They train the model, and change no share."
    if lines.model_labelled:
        yield f"For {count(lines.model_labelled, 'line')}, the prediction is model-labelled."
    if part.basis == "estimate" and part.is_sample:
        yield "These lines are taken as a random sample, so the interval is for their source."
    if part.basis != "model" and first.model_share is not None:
        yield f"Model {part.model} alone would count {percent(first.model_share)} {first.name}."
    if first.unsure_range:
        yield (
            f"{lines.unsure} unsure and {lines.disputed} disputed lines are left out where they "
            f"leave the group open. Counted each way, they make {first.name} "
            f"{' to '.join(map(percent, first.unsure_range))}."
        )
    if part.basis == "estimate" and lines.skipped:
        yield f"The interval is widened for {count(lines.skipped, 'blind line')} with no answer."
    if part.basis == "estimate" and lines.unsampled:
        unsampled = count(lines.unsampled, "line")
        yield f"The interval is widened for {unsampled} of a kind that no blind line has checked."
    if part.basis == "estimate" and len(part.groups) > 2:
        yield "Each share is estimated by itself, so they need not add up to 100%."
    if lines.waiting:
        yield f"Drawn and not answered yet: {count(lines.waiting, 'blind line')}."


def _show_documents(check: "DocumentCheck", over_documents: bool) -> None:
    def figure(found: "Interval | None") -> str:
        exact = found is not None and found.low == found.high
        return percent(found.value) if found and exact else with_limits(found)

    print()
    print_table(
        ("document", "lines", check.group, "without it"),
        (
            (d.title, d.lines, figure(d.interval), figure(d.interval_without))
            for d in check.documents
        ),
    )
    if any(not (d.interval and d.interval_without) for d in check.documents):
        print("A dash stands where too few blind lines speak for those lines.")
    if check.lowest is not None:
        print(
            f"With each document left out in turn, {check.group} runs from {percent(check.lowest)} "
            f"to {percent(check.highest)}."
        )
    if over_documents:
        wider = with_limits(check.over_documents) if check.over_documents else "too few to tell"
        print(f"For other documents like these: {wider}.")


def _show_corpus(word: "WordEstimate", part: "PartEstimate", query: "Query", senses: bool) -> None:
    print(f"'{word.word}' in {part.name}, {count(part.lines.total, 'line')}: {_basis(part)}")
    plain = {each.name: each for each in part.without_contested}
    columns = {
        "group": [each.name for each in part.groups],
        "share (95%)" if part.basis == "estimate" else "share": list(map(share_text, part.groups)),
    }
    if plain:
        header = f"without {', '.join(word.contested)}"
        columns[header] = [share_text(plain.get(each.name)) for each in part.groups]
    if part.words:
        columns["per million words"] = [rate_text(g) for g in part.groups]
    print_table(list(columns), zip(*columns.values(), strict=True))
    if senses and part.senses:
        print()
        print_table(
            ("sense", "share", "per million words"),
            ((s.name, share_text(s), rate_text(s)) for s in part.senses),
        )
    print(*_remarks(part), sep="\n")
    if part.basis != "count":
        print(f"Precision: {_advice(part, query.margin)}.")


def _show_parts(parts: "list[PartEstimate]", query: "Query") -> None:
    rows = []
    for part in parts:
        plain = {each.name: each for each in part.without_contested}
        advice = "" if part.basis == "count" else f"; {_advice(part, query.margin)}"
        about = (part.part, part.lines.total, part.lines.blind)
        for place, each in enumerate(_telling(part.groups)):
            figures = (share_text(each), share_text(plain.get(each.name)))
            rate = rate_text(each)
            rows.append(
                (*(("",) * 3 if place else about), each.name, *figures, rate)
                + ("" if place else _basis(part) + advice,)
            )
    print()
    header = ("lines", "blind", "group", "share", "without contested", "per million", "this is")
    print_table((query.by or "", *header), rows)


def _telling(groups: "list[Share]") -> "list[Share]":
    """Of two groups, the second is only the rest."""
    return groups[:1] if len(groups) == 2 else groups


def _show_differences(word: "WordEstimate") -> None:
    groups = {each.name for each in _telling(word.parts[0].groups)}
    print_table(
        ("first", "second", "group", "first less second, in points", "without contested"),
        (
            (each.first, each.second, each.group)
            + tuple(points_text(d) for d in (each.difference, each.without_contested))
            for each in word.differences
            if each.group in groups
        ),
    )
    print("Where an interval includes 0, these labels show no difference.")
    compared = {name for each in word.differences for name in (each.first, each.second)}
    if any(p.part and p.basis != "model" and p.name not in compared for p in word.parts):
        print("Only the parts with the most blind lines are compared; --where picks others.")
    print()


def _show(found: "Estimate", senses: bool, workspace: Path | None) -> None:
    query, short = found.query, []
    if query.regroup:
        print("Regrouped:", ", ".join(f"{s} as {g}" for s, g in query.regroup.items()), "\n")
    for word in found.words:
        for whole in (part for part in word.parts if part.part is None):
            _show_corpus(word, whole, query, senses)
            own = [p for p in word.parts if p.corpus == whole.corpus and p.part is not None]
            if own:
                _show_parts(own, query)
            if whole.documents:
                _show_documents(whole.documents, query.over_documents)
            elif query.documents or query.over_documents:
                print("There are no figures by document; docs/statistics.md says what they need.")
            if finer := word.need_finer.get(whole.corpus):
                print(
                    f"{count(len(finer), 'label')} too coarse for these groups, such as on "
                    f"{', '.join(finer[:3])}; --json lists them, and --send-finer sends them."
                )
            if any(part.needs_a_draw for part in own or [whole]):
                short.append((whole.corpus, word.word))
            print()
        if word.differences:
            _show_differences(word)
    if found.snapshot:
        print(f"Frozen in {found.snapshot}; anyone can run: sense-tagger estimate", end=" ")
        print(quoted(found.snapshot))
    for corpus, rounds in found.rounds.items():
        show_rounds(corpus, rounds, workspace)
    for corpus, name in () if found.rounds or found.frozen else short:
        asked = ["--word", name, *aim_options(query.by, query.where, query.margin)]
        step = "teach" if (corpus, name) in found.by_sheet else "pre-annotate"
        print(f"Next: {command(workspace, step, corpus, *asked)}")


def estimate(
    corpora: options.Corpora,
    word: options.Words = None,
    by: options.By = None,
    where: options.Where = None,
    regroup: options.Regroup = None,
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
    """Give each group's share and rate with a 95% interval, and compare corpora or parts.

    Example: sense-tagger estimate PHILO BNC --word see
    """
    result = sense_tagger.estimate(
        corpora,
        word,
        by=by,
        where=where or None,
        regroup=regroup or None,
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
