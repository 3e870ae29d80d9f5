"""allauth's steps, throttled and audited."""

from typing import Any

from allauth.account.adapter import DefaultAccountAdapter
from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.urls import reverse

from bcct_app.accounts import throttling
from bcct_app.accounts.models import Failure, User
from bcct_app.audit import trail


class AccountAdapter(DefaultAccountAdapter):
    error_messages = DefaultAccountAdapter.error_messages | {
        "username_password_mismatch": "The username or the password is wrong.",
        "incorrect_password": "That is not your password.",
        "enter_current_password": "That is not your current password.",
    }

    def is_open_for_signup(self, request: HttpRequest) -> bool:
        return False

    def authenticate(self, request: HttpRequest, **credentials: Any) -> User:
        with throttling.guessing(request, credentials["username"], Failure.Secret.PASSWORD):
            if user := super().authenticate(request, **credentials):
                return user
            is_known = request.user.is_authenticated
            raise self.validation_error(
                "incorrect_password" if is_known else "username_password_mismatch"
            )

    def respond_user_inactive(self, request: HttpRequest, user: User) -> HttpResponse:
        throttling.record_failure(request, user, "account switched off")
        return super().respond_user_inactive(request, user)

    @transaction.atomic
    def login(self, request: HttpRequest, user: User) -> None:
        super().login(request, user)
        after: dict[str, object] = {"address": throttling.address(request)}
        if user.uses_sign_on:
            after["through"] = "hospital sign-on"
        else:
            after["two_factor"] = user.has_two_factor
        trail.record(actor=user, action="user.signed_in", subject=user, after=after)

    def logout(self, request: HttpRequest) -> None:
        """It waits for no import, since whoever signs out walks away."""
        if request.user.is_authenticated:
            trail.record_read(actor=request.user, action="user.signed_out", subject=request.user)
        super().logout(request)

    def get_password_change_redirect_url(self, request: HttpRequest) -> str:
        return reverse("account")

    def add_message(self, request: HttpRequest, level: int, *args: Any, **kwargs: Any) -> None:
        """Only those of allauth's messages that the next page does not make plain."""
        if args[:1] == ("account/messages/password_changed.txt",):
            super().add_message(request, level, *args, **kwargs)
