"""What every request means for its session, and the demand for a second factor."""

from collections.abc import Callable
from typing import Any

from django.conf import settings
from django.http import HttpResponse
from django.shortcuts import redirect
from django.utils.deprecation import MiddlewareMixin

from bcct_app.accounts.requests import UserRequest
from bcct_app.core.access import View


def before_enrolment(view: View) -> View:
    """Open a view to someone who has yet to set up the second factor that is required of them."""
    vars(view)["is_before_enrolment"] = True
    return view


class SignedInMiddleware(MiddlewareMixin):
    def process_view(
        self, request: UserRequest, view: Callable[..., Any], *_: Any
    ) -> HttpResponse | None:
        if not request.user.is_authenticated:
            # Django would have the browser drop this dead cookie. If the request crossed with a
            # sign-in in another tab, the browser would drop the new one.
            request.COOKIES.pop(settings.SESSION_COOKIE_NAME, None)
            return None
        # Pages poll in this way, whether or not anyone is in front of them.
        if not (request.method == "GET" and "HX-Request" in request.headers):
            request.session.extend()
        is_open = getattr(view, "is_public", False) or getattr(view, "is_before_enrolment", False)
        if settings.REQUIRE_TWO_FACTOR and not is_open and not request.user.has_two_factor:
            return redirect("account")
        return None
