"""The answer to a request that has failed."""

import sys
from http import HTTPStatus

from django.conf import settings
from django.db import Error
from django.http import HttpRequest, HttpResponse
from django.template.loader import render_to_string
from django.urls import reverse
from django.views import defaults

from bcct_app.core import disk


def server_error(request: HttpRequest) -> HttpResponse:
    """Django calls this while it handles the error, whether a view or a middleware raised it."""
    reason = disk.report(sys.exception())
    if not reason:
        return defaults.server_error(request)
    # Clinic computers are shared, so signing out has to work even if the session's row must stay.
    if request.method == "POST" and request.path == reverse("account_logout"):
        response = _page(None, reason=reason, signs_out=True)
        response.delete_cookie(settings.SESSION_COOKIE_NAME)
        return response
    try:
        return _page(request, reason=reason)
    except Error:  # The menu, with its Sign out, needs the database to be readable.
        return _page(None, reason=reason)


def _page(request: HttpRequest | None, **context: object) -> HttpResponse:
    page = render_to_string("507.html", context, request)
    return HttpResponse(page, status=HTTPStatus.INSUFFICIENT_STORAGE)
