"""The steps that the data manager's views share."""

from collections.abc import Callable
from functools import wraps
from typing import Any
from uuid import UUID

from django.http import HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, render

from bcct_app.accounts.requests import UserRequest
from bcct_app.panels import blindness
from bcct_app.panels.models import Panel

View = Callable[..., HttpResponseBase]


def hidden_while_rating(request: UserRequest, panel: Panel) -> HttpResponse:
    return render(request, "panels/blinded.html", {"panel": panel}, status=403)


def not_while_rating(view: View) -> View:
    """For a page that is closed to the open round's raters. The view is given the panel.

    One that says who the cases are also has to call `blindness.unblind`.
    """

    @wraps(view)
    def guarded(request: UserRequest, public_id: UUID, **more: Any) -> HttpResponseBase:
        panel = get_object_or_404(Panel, public_id=public_id)
        if blindness.is_blinded(request.user, panel):
            return hidden_while_rating(request, panel)
        return view(request, panel, **more)

    return guarded
