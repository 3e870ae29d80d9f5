"""The answer to a request that has failed."""

import sys
from http import HTTPStatus

from django.http import HttpRequest, HttpResponse
from django.template.loader import render_to_string
from django.views import defaults

from bcct_app.core import disk


def server_error(request: HttpRequest) -> HttpResponse:
    """Django calls this while it handles the error, whether a view or a middleware raised it."""
    if reason := disk.report(sys.exception()):
        page = render_to_string("507.html", {"reason": reason})
        return HttpResponse(page, status=HTTPStatus.INSUFFICIENT_STORAGE)
    return defaults.server_error(request)
