"""The steps that most views share."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from django.contrib import messages
from django.core.exceptions import ValidationError
from django.http import HttpRequest, HttpResponse, QueryDict
from django.shortcuts import render


def posted(request: HttpRequest) -> QueryDict | None:
    """A form's data. Unlike `request.POST or None`, it binds a form that was sent empty."""
    return request.POST if request.method == "POST" else None


def form_page(request: HttpRequest, *, title: str, button: str, **context: Any) -> HttpResponse:
    """A page that is one form. It also takes `form`, `caption`, `lead`, `back`, `dangerous`."""
    return render(request, "core/form_page.html", {"title": title, "button": button, **context})


@contextmanager
def flashing_errors(request: HttpRequest) -> Iterator[None]:
    """For a lone button, which has no form to show a refusal on."""
    try:
        yield
    except ValidationError as refusal:
        messages.error(request, " ".join(refusal.messages))
