"""Make a project in Doccano. Every step can be repeated after an interrupt."""

from collections.abc import Sequence

from sense_tagger.annotation.doccano import page
from sense_tagger.annotation.doccano.client import PROJECT_TYPE, Doccano, DoccanoError
from sense_tagger.words import Word
from sense_tagger.workspace.rounds import Project, Sending
from sense_tagger.workspace.store import Workspace

TARGET = "target"


def _mark(workspace: Workspace, project: Project) -> str:
    return f"[sense-tagger {workspace.id}-{project.id}]"


def still_exists(
    workspace: Workspace, doccano: Doccano, project: Project, sendings: Sequence[Sending]
) -> bool:
    """Also False where the id has passed to another project, on a server that was set up anew."""
    if project.remote_id is None:
        return False
    try:
        found = doccano.get_project_detail(project.remote_id)
    except DoccanoError as error:
        if error.status == 404:
            return False
        raise
    if _mark(workspace, project) in found["description"]:
        return True
    # Someone may have rewritten the description, but no other project has our keys.
    keys = {sending.key for sending in sendings}
    first = doccano.get(f"v1/projects/{project.remote_id}/examples", {"limit": 100})["results"]
    return any(isinstance(x["meta"], dict) and x["meta"].get("key") in keys for x in first)


def _name(project: Project) -> str:
    return f"{project.corpus[:40]}: {project.word[:20]} ({project.annotator[:25]}, {project.id})"


def _find_or_create(workspace: Workspace, doccano: Doccano, project: Project) -> int:
    mark = _mark(workspace, project)
    for found in doccano.get("v1/projects", {"q": mark.split()[1]})["results"]:
        if mark in found["description"]:
            return found["id"]
    settings = {
        "name": _name(project),
        "description": f"What does the underlined word mean? {mark}",
        "project_type": PROJECT_TYPE,
        "resourcetype": f"{PROJECT_TYPE}Project",
        # Without this, annotators would not see the pre-labels, which belong to our account.
        "collaborative_annotation": True,
        "single_class_classification": True,
        "random_order": False,
    }
    return doccano.post("v1/projects", json=settings)["id"]


def _prepare_labels(doccano: Doccano, remote: int, project: Project, word: Word) -> None:
    path, types = f"v1/projects/{remote}/category-types", doccano.get_category_type_list(remote)
    texts = {name: page.label_text(word, name, senses) for name, senses in project.choices.items()}
    # Labels that an interrupted command made are known by their text alone.
    by_text = {text: name for name, text in (*project.texts.items(), *texts.items())}
    present = {
        project.categories.get(str(each["id"]), by_text.get(each["text"])): each for each in types
    }
    for name, text in texts.items():
        if not (label := present.get(name)):
            unsure = not project.choices[name]
            types.append(label := doccano.post(path, json=page.label_type(text, types, unsure)))
        # A text that someone has rewritten in Doccano is left as it is.
        elif label["text"] == project.texts.get(name) and all(x["text"] != text for x in types):
            doccano.session.patch(f"{doccano.baseurl}{path}/{label['id']}", json={"text": text})
            label["text"] = text
        if label["text"] == text or name not in project.texts:
            project.texts[name] = text
        project.categories[str(label["id"])] = name


def prepare_project(workspace: Workspace, doccano: Doccano, project: Project, word: Word) -> None:
    """Give the project its labels, its annotator and today's guideline. The caller saves it."""
    remote = project.remote_id or _find_or_create(workspace, doccano, project)
    path = f"v1/projects/{remote}"
    doccano.update_project(remote, guideline=page.guideline(word))
    _prepare_labels(doccano, remote, project, word)
    if TARGET not in (each["text"] for each in doccano.get(f"{path}/span-types")):
        doccano.post(f"{path}/span-types", json={"text": TARGET, "background_color": "#d55e00"})
    if project.annotator not in (member["username"] for member in doccano.get(f"{path}/members")):
        role = next(role["id"] for role in doccano.get_roles() if role["name"] == "annotator")
        doccano.post(
            f"{path}/members", json={"user": doccano.user_id(project.annotator), "role": role}
        )
    project.remote_id = remote


def our_label_names(doccano: Doccano, project: Project) -> dict[str, str]:
    """From what each of our labels is called in Doccano now, to the name of its choice."""
    types = doccano.get_category_type_list(project.remote_id)
    ours = project.categories
    return {each["text"]: ours[str(each["id"])] for each in types if str(each["id"]) in ours}
