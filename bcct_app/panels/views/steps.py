"""The steps that the data manager's views share."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import wraps
from typing import Any
from uuid import UUID

from django.contrib import messages
from django.core.exceptions import ValidationError
from django.http import HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, render

from bcct_app.accounts.requests import UserRequest
from bcct_app.panels import rating
from bcct_app.panels.models import Panel

View = Callable[..., HttpResponseBase]


def refusal_if_rating(request: UserRequest, panel: Panel) -> HttpResponse | None:
    if rating.is_blinded(request.user, panel):
        return render(request, "panels/blinded.html", {"panel": panel}, status=403)
    return None


def unblinding(view: View) -> View:
    """For a page that shows what lies behind the case numbers. The view is given the panel."""

    @wraps(view)
    def guarded(request: UserRequest, public_id: UUID, **more: Any) -> HttpResponseBase:
        panel = get_object_or_404(Panel, public_id=public_id)
        return refusal_if_rating(request, panel) or view(request, panel, **more)

    return guarded


@contextmanager
def flashing_errors(request: UserRequest) -> Iterator[None]:
    """For a lone button, which has no form to show a refusal on."""
    try:
        yield
    except ValidationError as refusal:
        messages.error(request, " ".join(refusal.messages))
