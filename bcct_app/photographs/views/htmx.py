"""For pages that hold a chosen file: loading them again to show an error would lose it."""

from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django_htmx.http import HttpResponseClientRedirect


def page(request: HttpRequest, template: str, context: dict[str, Any]) -> HttpResponse:
    """The page, or only what is wrong if the browser already has the rest."""
    return render(request, "photographs/problems.html" if _stayed(request) else template, context)


def leave(request: HttpRequest, address: str) -> HttpResponse:
    return HttpResponseClientRedirect(address) if _stayed(request) else redirect(address)


def _stayed(request: HttpRequest) -> bool:
    return "HX-Request" in request.headers
