"""Keep annotators out of each other's projects.

Doccano checks that a user belongs to the project in a URL, but not that the other things which a
request names belong to that project.
"""

from typing import Any

from django.conf import settings
from django.core.exceptions import PermissionDenied
from django.db.models.signals import pre_save
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.utils.deprecation import MiddlewareMixin
from examples.models import Example
from labels.models import Label
from projects.permissions import RolePermission
from rest_framework.permissions import BasePermission
from rest_framework.request import Request


def _belongs(request: HttpRequest, view: Any, ids: dict[str, Any]) -> bool:
    project = ids["project_id"]
    # A new comment names its example in the query.
    example = str(ids.get("example_id", request.GET.get("example", "")))
    if example and not (
        example.isdecimal() and Example.objects.filter(pk=example, project=project).exists()
    ):
        return False
    if "annotation_id" in ids:
        return view.view_class.queryset.filter(pk=ids["annotation_id"], example=example).exists()
    if "label_id" in ids:
        return view.view_class.queryset.filter(pk=ids["label_id"], project=project).exists()
    return True


class ProjectGuard(MiddlewareMixin):
    def process_view(
        self, request: HttpRequest, view: Any, args: Any, ids: dict[str, Any]
    ) -> HttpResponse | None:
        if "project_id" not in ids or _belongs(request, view, ids):
            return None
        return JsonResponse({"detail": "Not found."}, status=404)


class ManagesPeople(BasePermission):
    """Only those who can add a member to a project need the list of accounts."""

    def has_permission(self, request: Request, view: Any) -> bool:
        user = request.user
        return user.is_authenticated and (
            user.is_superuser
            or user.role_mappings.filter(role__name=settings.ROLE_PROJECT_ADMIN).exists()
        )


def _keep_in_place(sender: type[Label], instance: Label, **_: Any) -> None:
    """Checked on saving, since a request's body can name an example in several encodings."""
    moved = sender.objects.filter(pk=instance.pk).exclude(example=instance.example_id).exists()
    kind = getattr(instance, "label", None)
    if moved or (kind and kind.project_id != instance.example.project_id):
        raise PermissionDenied


def guard_writing() -> None:
    for model in Label.__subclasses__():
        pre_save.connect(_keep_in_place, model)
    # Doccano's read-only roles overlook PUT, by which they could rewrite a line or a project.
    RolePermission.UNSAFE_METHODS = (*RolePermission.UNSAFE_METHODS, "PUT")
