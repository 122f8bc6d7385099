"""Tell annotators, on their page, how much is left and what follows their round."""

from sense_tagger.annotation.doccano.plug_in import Outlook, publish_outlook
from sense_tagger.annotation.doccano.publish import suggested_command
from sense_tagger.annotation.doccano.servers import Servers
from sense_tagger.annotation.plans import plan_for
from sense_tagger.annotation.rounds import projects_in_use
from sense_tagger.hints import aim_options
from sense_tagger.loop.progress import Progress
from sense_tagger.workspace.dataset import Dataset
from sense_tagger.workspace.rounds import WAITING, read_sendings


def tell_annotators(dataset: Dataset, servers: Servers, progress: Progress) -> None:
    plan, projects = plan_for(dataset), projects_in_use(dataset)
    if not projects or not (doccano := servers.connect(plan.server)).has_plug_in:
        return
    team = plan.annotators or {project.annotator for project in projects.values()}
    waiting = {each.line.id for each in read_sendings(dataset) if each.state in WAITING}
    readings = 1 + plan.overlap * (min(plan.readers, len(team)) - 1)
    later = round(max(progress.remaining - len(waiting), 0) * readings / len(team))
    step = ["teach"]
    if progress.done and not waiting:
        step = ["estimate", "--word", progress.word, *aim_options(plan.by, plan.where, plan.margin)]
    for remote, project in projects.items():
        outlook = Outlook(
            suggested_command(dataset, project, *step),
            later if project.annotator in team else 0,
            done=progress.done and not waiting,
            team=len(team) > 1,
        )
        publish_outlook(doccano, remote, outlook)
