"""The schema and the page that shows it. They hold no data, so they need no key."""

from functools import cache

from csp.decorators import csp_update
from django.conf import settings
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_safe
from drf_spectacular.generators import SchemaGenerator
from drf_spectacular.renderers import OpenApiJsonRenderer

from bcct_app.core.access import public


@public
@require_safe
def schema(request: HttpRequest) -> HttpResponse:
    return HttpResponse(_document(), content_type="application/json")


@public
@require_safe
@csp_update({"img-src": ["data:"]})  # Swagger UI's icons are inside its style sheet.
def page(request: HttpRequest) -> HttpResponse:
    return render(request, "api/docs.html", {"idle_minutes": settings.IDLE_MINUTES})


@cache
def _document() -> bytes:
    return OpenApiJsonRenderer().render(SchemaGenerator().get_schema(public=True), None, {})
