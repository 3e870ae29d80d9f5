"""Refusing a form without replacing its page, which holds what was typed.

The other half is static/sending.js, and static/causes.js puts these reasons into words.
"""

import re
from enum import StrEnum

from django.conf import settings
from django.http import HttpRequest, HttpResponse

ACCOUNT_FIELD = "page_account"  # The public id of the account that opened the page.
ATTEMPT_FIELD = "page_attempt"  # A number for one press of a plain form's button.
REASON_HEADER = "Not-Saved"


class Reason(StrEnum):
    SIGNED_OUT = "signed-out"
    TWO_FACTOR = "two-factor"
    BUSY = "busy"


def stays_open(request: HttpRequest) -> bool:
    """Whether the page that sent this will tell its user of a refusal."""
    return "HX-Request" in request.headers or bool(attempt_of(request))


def attempt_of(request: HttpRequest) -> str:
    attempt = request.POST.get(ATTEMPT_FIELD, "")
    return attempt if re.fullmatch(r"[0-9]{1,20}", attempt) else ""


def refusal(reason: Reason) -> HttpResponse:
    return HttpResponse(status=403, headers={REASON_HEADER: reason})


def is_failure(response: HttpResponse) -> bool:
    return response.status_code in (403, 404) or response.status_code >= 500


def leave_page_open(failure: HttpResponse, attempt: str) -> HttpResponse:
    """A browser stays where it is on a 204. Only a cookie can tell that page why."""
    reason = failure.headers.get(REASON_HEADER, failure.status_code)
    response = HttpResponse(status=204, headers={"Cache-Control": "no-store"})
    response.set_cookie(
        f"bcct_not_saved_{attempt}",
        str(reason),
        max_age=60,
        secure=settings.SESSION_COOKIE_SECURE,
        samesite="Strict",
    )
    return response
