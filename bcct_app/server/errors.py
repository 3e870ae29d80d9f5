"""The answer to a request that has failed."""

import sys
from http import HTTPStatus

from django.conf import settings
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
    signs_out = request.method == "POST" and request.path == reverse("account_logout")
    page = render_to_string("507.html", {"reason": reason, "signs_out": signs_out})
    response = HttpResponse(page, status=HTTPStatus.INSUFFICIENT_STORAGE)
    if signs_out:
        response.delete_cookie(settings.SESSION_COOKIE_NAME)
    return response
