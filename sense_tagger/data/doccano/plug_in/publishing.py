"""What sense-tagger's commands write. For superusers only, as the guideline comes as HTML."""

from datetime import timedelta
from typing import Any

from django.db import transaction
from django.db.models import F
from django.shortcuts import get_object_or_404
from django.utils import timezone
from examples.models import Example
from projects.models import Project
from rest_framework.permissions import BasePermission
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView
from users.views import Me

from plug_in.models import Page, Passage


class IsSuperuser(BasePermission):
    def has_permission(self, request: Request, view: Any) -> bool:
        return request.user.is_superuser


class Publishing(APIView):
    permission_classes = [IsSuperuser]
    swagger_schema = None


def _without_passage(project: int) -> list[tuple[int, Any]]:
    """Each example's id and key."""
    described = Passage.objects.filter(example__project=project).values("pk")
    examples = Example.objects.filter(project=project).exclude(pk__in=described)
    return list(examples.values_list("pk", "meta__key"))


class MeView(Me):
    """Doccano's own, with a header by which the commands know that the plug-in is there."""

    def get(self, request: Request) -> Response:
        return Response(super().get(request).data, headers={"Sense-Tagger-Plug-In": "1"})


class PageView(Publishing):
    def post(self, request: Request, project_id: int) -> Response:
        """Replies with the keys of the lines that have no passage yet. It keeps its outlook."""
        get_object_or_404(Project, pk=project_id)
        fields = {key: request.data[key] for key in ("annotator", "word", "choices", "guideline")}
        # Not update_or_create, whose transaction begins with a read that SQLite may not upgrade.
        if not Page.objects.filter(pk=project_id).update(**fields):
            page = Page(project_id, **fields, outlook=request.data["outlook"])
            Page.objects.bulk_create([page], ignore_conflicts=True)
        return Response([key for _, key in _without_passage(project_id)])


class PassagesView(Publishing):
    def post(self, request: Request, project_id: int) -> Response:
        """Takes passages by their lines' keys."""
        lacking = _without_passage(project_id)
        passages = (
            Passage(number, **request.data[key])
            for number, key in lacking
            if isinstance(key, str) and key in request.data
        )
        Passage.objects.bulk_create(passages, ignore_conflicts=True)
        return Response({})


class OutlookView(Publishing):
    def post(self, request: Request, project_id: int) -> Response:
        Page.objects.filter(pk=project_id).update(outlook=request.data)
        return Response({})


class WatchView(Publishing):
    def post(self, request: Request) -> Response:
        """A promise that lapses, so that no page waits for a command that was killed."""
        until = timezone.now() + timedelta(seconds=request.data["seconds"])
        Page.objects.filter(pk__in=request.data["projects"]).update(watched_until=until)
        return Response({})


class WithdrawalView(Publishing):
    @transaction.atomic
    def post(self, request: Request, project_id: int) -> Response:
        """Delete those of the examples that are still not confirmed."""
        # This write holds back the answers that arrive meanwhile, which are then refused openly.
        Passage.objects.filter(example__project=project_id).update(round=F("round"))
        Example.objects.filter(project=project_id, pk__in=request.data["ids"], states=None).delete()
        return Response({})
