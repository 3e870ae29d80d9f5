"""Going to the provider, and coming back."""

import logging
from http import HTTPStatus

from allauth.account.adapter import get_adapter
from allauth.account.utils import get_next_redirect_url, perform_login
from django.conf import settings
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from bcct_app.accounts import throttling
from bcct_app.accounts.models import User
from bcct_app.accounts.sign_on import admission
from bcct_app.accounts.sign_on.refusals import Cause, Refusal
from bcct_app.audit import trail
from bcct_app.core.access import public

logger = logging.getLogger(__name__)

_STATUSES = {
    Cause.UNREACHABLE: HTTPStatus.SERVICE_UNAVAILABLE,
    Cause.BAD_ANSWER: HTTPStatus.BAD_GATEWAY,
    Cause.SPENT: HTTPStatus.BAD_REQUEST,
}


@public
def begin(request: HttpRequest) -> HttpResponse:
    """A link leads here, since the content security policy lets no form lead to another site."""
    next_url = get_next_redirect_url(request)
    if not settings.OIDC_ISSUER:
        return redirect("account_login")
    if request.user.is_authenticated:
        return redirect(next_url or "home")

    from bcct_app.accounts.sign_on import openid

    try:
        return openid.send_to_provider(request, next_url)
    except Refusal as refusal:
        return _refusal_page(request, refusal, next_url)


@public
def come_back(request: HttpRequest) -> HttpResponse:
    if not settings.OIDC_ISSUER:
        return redirect("account_login")

    from bcct_app.accounts.sign_on import openid

    attempt = openid.take_attempt(request)
    if attempt is None:
        if request.user.is_authenticated:
            return redirect("home")  # They have pressed Back.
        return _refusal_page(request, Refusal(Cause.SPENT), None)
    next_url = attempt.get("next")
    try:
        person = openid.identify(request, attempt)
    except Refusal as refusal:
        _record(request, refusal.cause)
        return _refusal_page(request, refusal, next_url)

    user, access = admission.admit(person)
    if cause := access.cause_of_refusal:
        _record(request, cause, user, sub=person.subject)
        return _refusal_page(request, Refusal(cause, groups=sorted(person.groups)), next_url)
    get_adapter().logout(request)  # Whoever has signed in meanwhile, in another tab, makes way.
    if access.lacks_centre:
        messages.warning(request, Cause.NO_CENTRE.label)
    return perform_login(request, user, redirect_url=next_url)


def _record(request: HttpRequest, cause: Cause, user: User | None = None, **who: str) -> None:
    after = {"cause": cause.value, "address": throttling.address(request), **who}
    trail.record(actor=trail.ANONYMOUS, action="user.sign_in_failed", subject=user, after=after)


def _refusal_page(request: HttpRequest, refusal: Refusal, next_url: str | None) -> HttpResponse:
    if refusal.detail:
        logger.warning("The sign-on provider failed. %s", refusal.detail)
    status = _STATUSES.get(refusal.cause, HTTPStatus.FORBIDDEN)
    context = {"refusal": refusal, "next": next_url}
    return render(request, "accounts/sign_on/refused.html", context, status=status)
