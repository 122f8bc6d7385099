"""What the annotator's page reads."""

import time
from collections import defaultdict
from typing import Any

from django.db.models import Exists, OuterRef
from django.shortcuts import get_object_or_404
from django.utils import timezone
from django.views.decorators.gzip import gzip_page
from examples.models import Comment, ExampleState
from label_types.models import CategoryType
from labels.models import Category
from rest_framework.decorators import api_view, permission_classes
from rest_framework.exceptions import ParseError
from rest_framework.permissions import IsAuthenticated
from rest_framework.request import Request
from rest_framework.response import Response

from plug_in.models import Page, pages_of, passages_in


def _lines(page: Page) -> Any:
    """A line is answered when it is confirmed and has a label."""
    confirmed = ExampleState.objects.filter(example=OuterRef("pk"))
    labelled = Category.objects.filter(example=OuterRef("pk"))
    return passages_in(page.pk).annotate(confirmed=Exists(confirmed), labelled=Exists(labelled))


def _summary(page: Page) -> dict[str, Any]:
    waiting = _lines(page).exclude(confirmed=True, labelled=True).count()
    return {"id": page.pk, "name": page.project.name, "word": page.word, "waiting": waiting}


@api_view()
@permission_classes([IsAuthenticated])
def own_projects(request: Request) -> Response:
    return Response([_summary(page) for page in pages_of(request.user)])


@gzip_page
@api_view()
@permission_classes([IsAuthenticated])
def project_state(request: Request, project_id: int) -> Response:
    page = get_object_or_404(pages_of(request.user), pk=project_id)
    # Read before the labels, so that no line is called answered while it shows its pre-label.
    fields = ("pk", "example__uuid", "round", "confirmed", "answer_stamp", "note_stamp")
    rows = list(_lines(page).values_list(*fields))
    here = {"example__project": project_id}
    labels = dict(Category.objects.filter(**here).values_list("example", "label"))
    notes = defaultdict(list)
    for comment in Comment.objects.filter(**here, user=request.user):
        notes[comment.example_id].append(comment.text)
    offered = set(CategoryType.objects.filter(project=project_id).values_list("pk", flat=True))
    return Response(
        {
            "user": request.user.username,
            "now": round(time.time() * 1000),
            "word": page.word,
            "choices": [choice for choice in page.choices if choice["label"] in offered],
            "guideline": page.guideline,
            "outlook": page.outlook,
            "watched": bool(page.watched_until and page.watched_until > timezone.now()),
            "others": [_summary(other) for other in pages_of(request.user).exclude(pk=page.pk)],
            "lines": [
                {
                    "id": number,
                    "uuid": uuid,
                    "round": round_number,
                    "answer": labels.get(number) if confirmed else None,
                    "preLabel": None if confirmed else labels.get(number),
                    "note": "\n".join(notes[number]),
                    "stamps": {"answer": answer_stamp, "note": note_stamp},
                }
                for number, uuid, round_number, confirmed, answer_stamp, note_stamp in rows
            ],
        }
    )


@gzip_page
@api_view()
@permission_classes([IsAuthenticated])
def passages(request: Request, project_id: int) -> Response:
    get_object_or_404(pages_of(request.user), pk=project_id)
    ids = request.query_params.get("ids", "").split(",")
    if not all(map(str.isdecimal, ids)):
        raise ParseError("ids takes numbers with commas between them.")
    found = passages_in(project_id).filter(pk__in=ids).values_list("example__uuid", "shown")
    return Response({str(uuid): shown for uuid, shown in found})


@api_view()
@permission_classes([IsAuthenticated])
def surroundings(request: Request, project_id: int, example_id: int) -> Response:
    get_object_or_404(pages_of(request.user), pk=project_id)
    return Response(get_object_or_404(passages_in(project_id), pk=example_id).surroundings)
