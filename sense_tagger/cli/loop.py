"""The loop's commands: pre-annotate, teach and status."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

import sense_tagger
from sense_tagger.cli import options
from sense_tagger.cli.output import command, emit, print_table, shortened, workspace_option
from sense_tagger.report.figures import accuracy_text, count, listed, percent

if TYPE_CHECKING:
    from sense_tagger.annotation.rounds import OpenRound
    from sense_tagger.loop.lessons import Lesson
    from sense_tagger.loop.progress import Progress
    from sense_tagger.workflows.status import Status
    from sense_tagger.workflows.teach import Taught


def aim_options(by: str | None, where: Sequence[str], margin: float) -> list[str]:
    options = ["--margin", f"{margin:g}", *(["--by", by] if by else [])]
    return options + [text for condition in where for text in ("--where", condition)]


def _show_progress(found: "Progress") -> None:
    aim = f"±{found.margin:g} points" + (f" for each {found.by}" if found.by else "")
    aim += f" where {' and '.join(found.where)}" if found.where else ""
    if found.done and found.reachable:
        print(f"{found.word}: the work is done. Every share is within {aim}.")
    elif found.done:
        print(f"{found.word}: the work is done, as every line is labelled.")
    else:
        print(f"{found.word}: about {count(found.remaining, 'line')} to go for {aim}.")
    if not found.reachable:
        print(
            f"  These lines count as a sample of a larger corpus, and are too few for {aim}. If "
            "they are all its hits, say so with `corpus add --complete`; else widen --margin."
        )


def _show_sheets(corpus: str, rounds: "Sequence[OpenRound]", workspace: Path | None) -> None:
    files = dict.fromkeys(each.file for each in rounds if each.file)
    here = {file: shortened(Path(file)) for file in files}
    for file, name in here.items():
        sizes = (f"{count(x.lines, 'line')} of '{x.word}'" for x in rounds if x.file == file)
        print(f"Waiting in {name}: {listed(list(sizes))}.")
    print("Fill in the column your_sense from the top down, also where a pre-label is right.")
    for number, name in enumerate(here.values()):
        print("     " if number else "Next:", command(workspace, "labels", "import", corpus, name))
    print("Then:", command(workspace, "teach", corpus))


def show_rounds(
    corpus: str,
    rounds: "Sequence[OpenRound]",
    workspace: Path | None,
    progress: "Sequence[Progress]" = (),
) -> None:
    for each in progress:
        _show_progress(each)
    if links := [each for each in rounds if each.url]:
        _show_links(corpus, links, workspace)
    if any(each.file for each in rounds):
        _show_sheets(corpus, rounds, workspace)
    if not rounds or (progress and all(each.done for each in progress)):
        steps = [["--word", x.word, *aim_options(x.by, x.where, x.margin)] for x in progress]
        if not rounds:
            print("No line is waiting.")
        for asked in steps or [[]]:
            print(f"Next: {command(workspace, 'estimate', corpus, *asked)}")


def _show_links(corpus: str, rounds: "Sequence[OpenRound]", workspace: Path | None) -> None:
    from sense_tagger.annotation.doccano.page import KEYS

    own = sense_tagger.server_status(workspace=workspace).url
    passwords = sense_tagger.annotator_passwords(workspace)
    for annotator in dict.fromkeys(each.annotator for each in rounds):
        theirs = [each for each in rounds if each.annotator == annotator]
        server = theirs[0].url.rpartition("/projects/")[0]
        # An account that was made in Doccano itself has a password that we do not know.
        known = server == own and annotator in passwords
        password = f", password {passwords[annotator]}" if known else ""
        print(f"1. Log in at {server}/auth as {annotator}{password}\n2. Then open:")
        for each in theirs:
            print(f"   {each.word} ({count(each.lines, 'line')}): {each.url}")
        print()
    print("Read the guideline first: it is behind the fourth button of the page's toolbar.")
    print(f"Keys: {KEYS}\nNext: {command(workspace, 'teach', corpus)}")


def pre_annotate(
    corpus: options.Corpus,
    word: options.Words = None,
    output: options.Sheet = None,
    n: options.Uncertain = None,
    blind: options.Blind = None,
    senses: options.Senses = None,
    send_all: Annotated[
        bool, Option("--all", help="After the blind draw, send the rest too, pre-labelled.")
    ] = False,
    margin: options.Margin = None,
    by: options.MarginBy = None,
    where: options.MarginWhere = None,
    annotator: options.Annotators = None,
    overlap: options.Overlap = None,
    readers: options.Readers = None,
    adjudicator: options.Adjudicator = None,
    url: options.Url = None,
    model: options.Model = None,
    device: options.Device = "auto",
    workspace: options.Workspace = None,
    as_json: options.Json = False,
) -> None:
    """Tag a corpus, and send a round of its lines to Doccano or to a spreadsheet.

    Example: sense-tagger pre-annotate PHILO --word see -n 30
    """
    result = sense_tagger.pre_annotate(
        corpus,
        word,
        output=output,
        n=n,
        blind=blind,
        senses=senses,
        send_all=send_all,
        url=url,
        annotators=annotator,
        overlap=overlap,
        readers=readers,
        margin=margin,
        by=by,
        where=where,
        adjudicator=adjudicator,
        model=model,
        device=device,
        workspace=workspace,
    )
    emit(
        result,
        as_json,
        lambda _: show_rounds(result.corpus, result.rounds, workspace, result.progress),
    )


def _show_lesson(lesson: "Lesson") -> None:
    came = f"{lesson.word}: {count(lesson.labels, 'new label')} ({lesson.unsure} unsure)"
    corrected = f"; {lesson.corrected} of {count(lesson.pre_labelled, 'pre-label')} corrected"
    print(f"{came}{corrected if lesson.pre_labelled else ''}.")
    if lesson.kept_aside:
        print(
            f"  Cross-validation shows the retrained model to be clearly worse, so it is kept "
            f"aside as {lesson.kept_aside}. Check the labels with --review. In use: {lesson.model}."
        )
    elif lesson.retrained:
        moved = "" if lesson.shift is None else f"; it retags {percent(lesson.shift)} of the corpus"
        labels = count(lesson.training_labels, "label")
        print(f"  Retrained as {lesson.model} on {labels}, none of them blind{moved}.")
    else:
        print(f"  No new training label, so the model is still {lesson.model or 'missing'}.")
    if lesson.after:
        print(
            f"  Accuracy on {count(lesson.after.lines, 'blind line')}, with 95% interval: "
            f"before {accuracy_text(lesson.before)}, after {accuracy_text(lesson.after)}."
        )
    elif not lesson.blind_left_out:
        print("  No blind line is labelled yet, so accuracy is not measured.")
    if lesson.blind_left_out:
        print(
            f"  {count(lesson.blind_left_out, 'blind line')} cannot measure accuracy, as the model "
            "has trained on those passages. They still count in `estimate`."
        )
    if lesson.disputed:
        print(
            f"  {count(lesson.disputed, 'line')} in dispute, which train nothing until the first "
            "annotator, or the --adjudicator, settles them. `agreement` lists them."
        )
    if lesson.stopped_paying:
        print("  More uncertain lines have stopped paying: the model hardly changes any more.")


def teach(
    corpus: options.Corpus,
    word: options.Words = None,
    output: options.Sheet = None,
    n: options.Uncertain = None,
    blind: options.Blind = None,
    senses: options.Senses = None,
    margin: options.Margin = None,
    by: options.MarginBy = None,
    where: options.MarginWhere = None,
    watch: Annotated[
        bool, Option("--watch", help="Keep running, and teach whenever a round is finished.")
    ] = False,
    review: Annotated[
        bool, Option("--review", help="Send back the labels that are most likely slips.")
    ] = False,
    annotator: options.Annotators = None,
    overlap: options.Overlap = None,
    readers: options.Readers = None,
    adjudicator: options.Adjudicator = None,
    url: options.Url = None,
    device: options.Device = "auto",
    workspace: options.Workspace = None,
    as_json: options.Json = False,
) -> None:
    """Take the answers, retrain, and send the next round until the margin is reached.

    Example: sense-tagger teach PHILO --watch
    """

    def show(taught: "Taught") -> None:
        for lesson in taught.words:
            _show_lesson(lesson)
        print(*taught.notices, "", sep="\n")
        show_rounds(taught.corpus, taught.rounds, workspace, taught.progress)

    run = sense_tagger.watch if watch else sense_tagger.teach
    result = run(
        corpus,
        word,
        output=output,
        n=n,
        blind=blind,
        senses=senses,
        margin=margin,
        by=by,
        where=where,
        review=review,
        url=url,
        annotators=annotator,
        overlap=overlap,
        readers=readers,
        adjudicator=adjudicator,
        device=device,
        workspace=workspace,
    )
    for taught in result if isinstance(result, Iterator) else [result]:
        emit(taught, as_json, show)


def _show_status(found: "Status", workspace: Path | None) -> None:
    if found.words:
        print_table(
            ("corpus", "word", "lines", "labels", "blind", "disputed", "open rounds", "model"),
            (
                (w.corpus, w.word, w.lines, w.labels, w.blind_labels, w.disputed)
                + (f"{w.open_rounds} ({count(w.waiting, 'line')})" if w.waiting else 0, w.model)
                for w in found.words
            ),
        )
    else:
        print(f"There is nothing in {found.workspace} yet.")
    told = (notice for word in found.words for notice in (*word.notices, word.stale_model))
    print(*dict.fromkeys(filter(None, told)), "", sep="\n")
    for step in dict.fromkeys(word.next for word in found.words) or [found.next]:
        names = dict.fromkeys(word.word for word in found.words if word.next == step)
        print(f"Next{' for ' * bool(names)}{', '.join(names)}: {step}{workspace_option(workspace)}")


def status(
    corpus: Annotated[str | None, Argument(metavar="[CORPUS]", help="Only this corpus.")] = None,
    workspace: options.Workspace = None,
    as_json: options.Json = False,
) -> None:
    """Show lines, labels, open rounds and models, and what to do next.

    Example: sense-tagger status
    """
    result = sense_tagger.status(corpus, workspace=workspace)
    emit(result, as_json, lambda found: _show_status(found, workspace))
