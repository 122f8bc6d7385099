"""Keep annotators out of each other's projects.

Doccano checks that a user belongs to the project in a URL, but not that the example or label in
the URL belongs to that project.
"""

from typing import Any

from django.apps import apps
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.utils.deprecation import MiddlewareMixin


class ProjectGuard(MiddlewareMixin):
    def process_view(
        self, request: HttpRequest, view: Any, args: Any, ids: dict[str, Any]
    ) -> HttpResponse | None:
        if "example_id" not in ids:
            return None
        examples = apps.get_model("examples", "Example").objects
        belongs = examples.filter(pk=ids["example_id"], project=ids["project_id"]).exists()
        if belongs and "annotation_id" in ids:
            labels = view.view_class.queryset
            belongs = labels.filter(pk=ids["annotation_id"], example=ids["example_id"]).exists()
        return None if belongs else JsonResponse({"detail": "Not found."}, status=404)
