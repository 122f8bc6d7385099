"""The loop's commands: pre-annotate, teach and status."""

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

import sense_tagger
from sense_tagger.cli import options
from sense_tagger.cli.output import command, emit, print_table, workspace_option
from sense_tagger.report.figures import accuracy_text, count, percent

if TYPE_CHECKING:
    from sense_tagger.annotation.rounds import OpenRound
    from sense_tagger.loop.lessons import Lesson
    from sense_tagger.workflows.status import Status
    from sense_tagger.workflows.teach import Taught


def show_rounds(corpus: str, rounds: "list[OpenRound]", workspace: Path | None) -> None:
    from sense_tagger.annotation.doccano.page import KEYS

    if not rounds:
        print(f"No line is waiting.\nNext: {command(workspace, 'estimate', corpus)}")
        return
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
    n: options.Uncertain = None,
    blind: options.Blind = None,
    senses: options.Senses = None,
    send_all: Annotated[
        bool, Option("--all", help="After the blind draw, send the rest too, pre-labelled.")
    ] = False,
    margin: Annotated[
        float | None,
        Option("--margin", help="Send the blind lines that ± so many points would take."),
    ] = None,
    by: Annotated[
        str | None, Option("--by", help="Reach the margin in each part: author, year, genre.")
    ] = None,
    where: Annotated[
        list[str] | None, Option("--where", help="Reach the margin in some lines: author=James.")
    ] = None,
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
    """Tag a corpus, and send a round of its lines to Doccano.

    Example: sense-tagger pre-annotate PHILO --word see -n 30
    """
    result = sense_tagger.pre_annotate(
        corpus,
        word,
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
    emit(result, as_json, lambda _: show_rounds(result.corpus, result.rounds, workspace))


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
        print("  More uncertain lines have stopped paying; go on with blind ones alone, by -n 0.")


def teach(
    corpus: options.Corpus,
    word: options.Words = None,
    n: options.Uncertain = None,
    blind: options.Blind = None,
    senses: options.Senses = None,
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
    """Pull the confirmed decisions, retrain, and send the next round.

    Example: sense-tagger teach PHILO --watch
    """

    def show(taught: "Taught") -> None:
        for lesson in taught.words:
            _show_lesson(lesson)
        print(*taught.notices, "", sep="\n")
        show_rounds(taught.corpus, taught.rounds, workspace)

    run = sense_tagger.watch if watch else sense_tagger.teach
    result = run(
        corpus,
        word,
        n=n,
        blind=blind,
        senses=senses,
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
    print(*(notice for word in found.words for notice in word.notices), "", sep="\n")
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
