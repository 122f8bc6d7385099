"""The loop's commands: pre-annotate, teach, withdraw and status."""

import sys
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

import sense_tagger
from sense_tagger.cli import options
from sense_tagger.cli.output import command, emit, print_table, shortened, workspace_option
from sense_tagger.cli.words import show_proposals
from sense_tagger.errors import SenseTaggerError
from sense_tagger.hints import aim_options
from sense_tagger.report.figures import accuracy_text, count, listed, percent
from sense_tagger.statistics.shares.periods import one_part

if TYPE_CHECKING:
    from sense_tagger.annotation.rounds import OpenRound
    from sense_tagger.loop.lessons import Lesson
    from sense_tagger.loop.progress import Progress
    from sense_tagger.workflows.pre_annotate import Rounds
    from sense_tagger.workflows.status import Status, WordStatus
    from sense_tagger.workflows.teach import Taught
    from sense_tagger.workflows.withdraw import Withdrawn


Watch = Annotated[
    bool, Option("--watch", help="Keep running, and teach whenever a round is finished.")
]
_NOTES_SHOWN = 10


def _show_progress(found: "Progress") -> None:
    aim = f"±{found.margin:g} points" + (f" for each {one_part(found.by)}" if found.by else "")
    aim += f" where {', '.join(found.where)}" if found.where else ""
    if found.done and found.reachable:
        print(f"{found.word}: the work is done. Every share is within {aim}.")
    elif found.done:
        print(f"{found.word}: the work is done, as every line is labelled.")
    else:
        print(f"{found.word}: about {count(found.remaining, 'line')} to go for {aim}.")
    if found.skipped and not found.done:
        print(
            f"  The interval stays wide for {count(found.skipped, 'line')} left blank. Answer "
            "those, with 'unsure' where you cannot tell."
        )
    if found.lacks_text and not found.done:
        print("  To label more, give the corpus its files with `corpus add`.")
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
    watching: bool = False,
) -> None:
    for each in progress:
        _show_progress(each)
    if links := [each for each in rounds if each.url]:
        _show_links(links, workspace)
        if not watching:
            print(f"Next: {command(workspace, 'teach', corpus)}")
    if any(each.file for each in rounds):
        _show_sheets(corpus, rounds, workspace)
    if not rounds or (progress and all(each.done for each in progress)):
        steps = [["--word", x.word, *aim_options(x.by, x.where, x.margin)] for x in progress]
        if not rounds and not any(each.done for each in progress):
            print("No line is waiting.")
        for asked in steps or [[]]:
            print(f"Next: {command(workspace, 'estimate', corpus, *asked)}")


def _show_links(rounds: "Sequence[OpenRound]", workspace: Path | None) -> None:
    from sense_tagger.annotation.doccano.links import is_our_page, server_of
    from sense_tagger.annotation.doccano.page import KEYS, STOCK_KEYS
    from sense_tagger.workflows.server import personal_link

    own = sense_tagger.server_status(workspace=workspace).url
    passwords = sense_tagger.annotator_passwords(workspace)
    personal = personal_link(rounds, workspace)
    for annotator, server in dict.fromkeys((x.annotator, server_of(x.url)) for x in rounds):
        theirs = [x for x in rounds if (x.annotator, server_of(x.url)) == (annotator, server)]
        sizes = [f"{count(each.lines, 'line')} of '{each.word}'" for each in theirs]
        # An account that was made in Doccano itself has a password that we do not know.
        known = server == own and annotator in passwords
        login = f"as {annotator}" + (f", password {passwords[annotator]}" if known else "")
        if personal and server_of(personal) == server:
            print(f"Label {listed(sizes)} at:\n  {personal}")
        elif is_our_page(theirs[0].url):
            print(f"Label {listed(sizes)} {login}\n  {theirs[0].url}")
        else:
            print(f"1. Log in at {server}/auth {login}\n2. Then open:")
            for size, each in zip(sizes, theirs, strict=True):
                print(f"   {size}: {each.url}")
        print()
    for keys in dict.fromkeys(KEYS if is_our_page(each.url) else STOCK_KEYS for each in rounds):
        print(f"Keys: {keys}")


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
    watch: Watch = False,
    browser: Annotated[
        bool,
        Option("--browser/--no-browser", help="At a terminal, open your lines in the browser."),
    ] = True,
    device: options.Device = "auto",
    workspace: options.Workspace = None,
    as_json: options.Json = False,
) -> None:
    """Tag a corpus, and send a round of its lines to Doccano or to a spreadsheet.

    Example: sense-tagger pre-annotate PHILO --word see -n 30
    """
    if watch and output:
        raise SenseTaggerError("A sheet cannot be watched; give --watch or -o, not both.")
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

    def show(found: "Rounds") -> None:
        for name, proposals in found.proposed.items():
            show_proposals(name, proposals, workspace)
        show_rounds(found.corpus, found.rounds, workspace, found.progress, watch)

    emit(result, as_json, show)
    if browser and sys.stdout.isatty() and not as_json:
        from sense_tagger.workflows.server import open_page

        open_page(result.rounds, workspace)
    if watch and result.rounds:
        words = [each.word for each in result.rounds]
        for taught in sense_tagger.watch(result.corpus, words, device=device, workspace=workspace):
            emit(taught, as_json, partial(_show_taught, workspace, watch))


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
        labels = f"{count(lesson.training_labels, 'label')}, none of them blind"
        source = labels if lesson.training_labels else "the word's file"
        print(f"  Retrained as {lesson.model} on {source}{moved}.")
    elif lesson.model:
        print(f"  No new training label, so the model is still {lesson.model}.")
    else:
        print("  There is no model yet. That takes training labels of two senses.")
    if lesson.after:
        print(
            f"  Accuracy on {count(lesson.after.lines, 'blind line')}, with 95% interval: "
            f"before {accuracy_text(lesson.before)}, after {accuracy_text(lesson.after)}."
        )
    elif lesson.model and not lesson.blind_left_out:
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


def _show_taught(workspace: Path | None, watching: bool, taught: "Taught") -> None:
    for lesson in taught.words:
        _show_lesson(lesson)
    print(*taught.notices, "", sep="\n")
    show_rounds(taught.corpus, taught.rounds, workspace, taught.progress, watching)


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
    watch: Watch = False,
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
        emit(taught, as_json, partial(_show_taught, workspace, watch))


def withdraw(
    corpus: options.Corpus,
    word: options.Words = None,
    workspace: options.Workspace = None,
    as_json: options.Json = False,
) -> None:
    """Take back the lines that wait. Answers given so far are kept.

    Example: sense-tagger withdraw PHILO --word see
    """

    def show(found: "Withdrawn") -> None:
        for each in found.words:
            again = f" Their round was begun, so the next has {each.owed} of them again."
            print(f"{each.word}: {count(each.lines, 'line')} withdrawn.{again * bool(each.owed)}")
        if not found.words:
            print(f"{found.corpus} has had no round.")
        print(f"Next: {command(workspace, 'pre-annotate', found.corpus)}")

    emit(sense_tagger.withdraw(corpus, word, workspace=workspace), as_json, show)


def _show_notes(word: "WordStatus") -> None:
    more = f", the last {_NOTES_SHOWN}; --json has all" * (len(word.notes) > _NOTES_SHOWN)
    print(f"Notes on '{word.word}' in {word.corpus}{more}")
    for each in word.notes[-_NOTES_SHOWN:]:
        # An annotator's text must not be able to steer the terminal.
        note = "".join(sign if sign.isprintable() else " " for sign in each.note)
        print(f"{each.id}  {each.annotator}: {note}\n    {each.excerpt}")
    print()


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
    for word in found.words:
        if word.notes:
            _show_notes(word)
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
