from collections.abc import Callable

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from bcct_app.core import busy, open_forms


class BusyMiddleware:
    """Answers "busy" for a page whose write could not have its lock. The API does so itself."""

    def __init__(self, get_response: Callable[[HttpRequest], HttpResponse]) -> None:
        self.get_response = get_response

    def __call__(self, request: HttpRequest) -> HttpResponse:
        with busy.waiting_briefly():
            return self.get_response(request)

    def process_exception(self, request: HttpRequest, error: Exception) -> HttpResponse | None:
        if not busy.is_cause_of(error):
            return None
        response = render(request, "503.html", status=503)
        response[open_forms.REASON_HEADER] = open_forms.Reason.BUSY
        response["Retry-After"] = busy.RETRY_SECONDS
        if request.method == "GET":
            response["Refresh"] = busy.RETRY_SECONDS
        return response
