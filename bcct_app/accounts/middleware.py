"""What each request means for its session and its open form, and the demand for a second factor."""

from collections.abc import Callable
from typing import Any

from django.conf import settings
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.utils.deprecation import MiddlewareMixin

from bcct_app.accounts.models import User
from bcct_app.accounts.requests import UserRequest
from bcct_app.core import open_forms
from bcct_app.core.access import View


def before_enrolment(view: View) -> View:
    """Open a view to someone who has yet to set up the second factor that is required of them."""
    vars(view)["is_before_enrolment"] = True
    return view


def local_only(view: View) -> View:
    """Close a view to sign-on accounts, whose password and second factor are the provider's."""
    vars(view)["is_local_only"] = True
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
        if getattr(view, "is_local_only", False) and request.user.uses_sign_on:
            return redirect("account")
        is_open = getattr(view, "is_public", False) or getattr(view, "is_before_enrolment", False)
        if not is_open and _has_to_enrol(request.user):
            if open_forms.stays_open(request):
                return open_forms.refusal(open_forms.Reason.TWO_FACTOR)
            return redirect("account")
        return None


def _has_to_enrol(user: User) -> bool:
    """A sign-on account's second factor is for its provider to demand."""
    return settings.REQUIRE_TWO_FACTOR and not user.has_two_factor and not user.uses_sign_on


class OpenFormMiddleware(MiddlewareMixin):
    """A form is saved only by the account that opened it, and a failure leaves its page open."""

    def process_view(
        self, request: UserRequest, view: Callable[..., Any], *_: Any
    ) -> HttpResponse | None:
        # The API is among the public views, and reads a request's body in its own way.
        if request.method != "POST" or getattr(view, "is_public", False):
            return None
        vars(request)["form_attempt"] = open_forms.attempt_of(request)
        opened_by = request.POST.get(open_forms.ACCOUNT_FIELD)
        if not opened_by or not request.user.is_authenticated:
            return None
        if opened_by == str(request.user.public_id):
            return None
        if open_forms.stays_open(request):
            return open_forms.refusal(open_forms.Reason.SIGNED_OUT)
        return render(request, "accounts/other_account.html", status=403)

    def process_response(self, request: UserRequest, response: HttpResponse) -> HttpResponse:
        attempt = getattr(request, "form_attempt", "")
        if attempt and open_forms.is_failure(response):
            return open_forms.leave_page_open(response, attempt)
        return response
