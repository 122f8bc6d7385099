"""Serve Doccano's own front end, with our script added to it."""

import mimetypes
from pathlib import Path

from django.conf import settings
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.template.loader import render_to_string
from django.views.decorators.cache import cache_control
from django.views.static import serve

from plug_in.models import pages_of

_STATIC = Path(__file__).parent / "static"
# Doccano's front end asks YouTube for a script, which could then read the corpus's lines.
_THIS_SERVER_ONLY = "default-src 'self' 'unsafe-inline' 'unsafe-eval' data: blob:"

# Windows's registry may call scripts plain text, which a browser will not run as modules.
mimetypes.add_type("text/javascript", ".js")
mimetypes.add_type("text/css", ".css")


@cache_control(no_cache=True)
def front_end(request: HttpRequest) -> HttpResponse:
    modules = sorted(file.name for file in _STATIC.glob("*.js"))
    ours = render_to_string(
        "plug_in.html", {"modules": modules, "links_log_in": settings.LINKS_LOG_IN}
    )
    page = render_to_string("index.html").replace("</head>", f"{ours}</head>", 1)
    return HttpResponse(page, headers={"Content-Security-Policy": _THIS_SERVER_ONLY})


def stock_page(request: HttpRequest, project_id: int) -> HttpResponse:
    """A link to Doccano's own annotation page leads to ours, for a project that has it."""
    if not request.user.is_authenticated:
        return redirect(f"/auth?next=/projects/{project_id}/intent-detection-and-slot-filling")
    if pages_of(request.user).filter(pk=project_id).exists():
        return redirect(f"/projects/{project_id}/label")
    return front_end(request) if request.GET else redirect(f"{request.path}?page=1")


@cache_control(no_cache=True)
def static_file(request: HttpRequest, path: str) -> HttpResponse:
    return serve(request, path, document_root=_STATIC)
