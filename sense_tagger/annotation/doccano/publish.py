"""Give our page what Doccano's own records lack: choices, guideline, context and sources."""

from collections.abc import Sequence
from dataclasses import asdict

from sense_tagger.annotation.doccano import page, plug_in
from sense_tagger.annotation.doccano.client import Doccano
from sense_tagger.annotation.doccano.servers import OWN
from sense_tagger.hints import command_line
from sense_tagger.workspace.dataset import Dataset
from sense_tagger.workspace.index import read_summaries
from sense_tagger.workspace.rereading import widened
from sense_tagger.workspace.rounds import Kind, Project, Sending, State
from sense_tagger.workspace.store import workspace_folder

_NOT_SHOWN = (State.PENDING, State.EDITED, State.WITHDRAWN)


def suggested_command(dataset: Dataset, project: Project, name: str, *options: str) -> str:
    """Annotators on another machine are not shown the researcher's paths."""
    folder = dataset.workspace.folder
    if project.server == OWN and folder != workspace_folder(None):
        options = (*options, "--workspace", str(folder))
    return command_line(name, dataset.corpus.name, *options)


def publish(
    dataset: Dataset, doccano: Doccano, project: Project, sendings: Sequence[Sending]
) -> None:
    """The page shows a line only once it has its passage, and so never one that is half sent."""
    assert project.remote_id is not None
    labels = {
        project.categories[str(each["id"])]: each
        for each in doccano.get_category_type_list(project.remote_id)
        if str(each["id"]) in project.categories
    }
    described = {
        "annotator": project.annotator,
        "word": dataset.word.name,
        "choices": page.choice_buttons(dataset.word, project.choices, labels),
        "guideline": page.guideline_html(dataset.word),
        "outlook": asdict(plug_in.Outlook(suggested_command(dataset, project, "teach"))),
    }
    lacking = set(plug_in.publish_page(doccano, project.remote_id, described))
    new = [each for each in sendings if each.key in lacking and each.state not in _NOT_SHOWN]
    if not new:
        return
    lines = widened(dataset, [each.line for each in new])
    documents = read_summaries(dataset.workspace, dataset.corpus)
    passages = {
        each.key: {
            "text": each.text,
            "round": each.round,
            "shown": page.concordance_line(line, each.remark, each.kind == Kind.ADJUDICATION),
            "surroundings": page.surroundings(
                line, documents[line.doc].meta if line.doc in documents else {}
            ),
        }
        for each, line in zip(new, lines, strict=True)
    }
    plug_in.publish_passages(doccano, project.remote_id, passages)
