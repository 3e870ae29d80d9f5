"""allauth's second factor, throttled, audited and in our words."""

from typing import Any

from allauth.core import context
from allauth.mfa.base.forms import AuthenticateForm
from allauth.mfa.base.views import AuthenticateView
from allauth.mfa.models import Authenticator
from allauth.mfa.recovery_codes.views import GenerateRecoveryCodesView
from allauth.mfa.totp.forms import ActivateTOTPForm
from allauth.mfa.totp.views import ActivateTOTPView, DeactivateTOTPView
from django import forms
from django.contrib.auth import update_session_auth_hash
from django.db import transaction
from django.http import HttpResponse
from django.urls import reverse_lazy
from django.views.generic import FormView

from bcct_app.accounts import throttling, users
from bcct_app.accounts.models import Failure
from bcct_app.accounts.requests import UserRequest
from bcct_app.audit import trail
from bcct_app.core.forms import Form
from bcct_app.core.pages import posted


def _code_field(hint: str) -> forms.CharField:
    attrs = {"autocomplete": "one-time-code", "inputmode": "numeric", "autofocus": True}
    return forms.CharField(label="Code", help_text=hint, widget=forms.TextInput(attrs))


class CodeForm(Form, AuthenticateForm):
    code = _code_field("The six digits that your authenticator app shows, or a recovery code.")

    def clean_code(self) -> str:
        with throttling.guessing(context.request, self.user.username, Failure.Secret.CODE):
            return super().clean_code()

    @transaction.atomic
    def save(self) -> None:
        super().save()
        if self.authenticator.type == Authenticator.Type.RECOVERY_CODES:
            trail.record(actor=self.user, action="recovery_code.used", subject=self.user)


class EnrolmentForm(Form, ActivateTOTPForm):
    code = _code_field("The six digits that the app now shows for BCCT.")


class AskForCode(AuthenticateView):
    def _build_forms(self) -> CodeForm:
        # allauth takes a POST without a code for a security key's, which we do not offer.
        self.webauthn_form = None
        self.auth_form = CodeForm(posted(self.request), user=self.stage.login.user)
        return self.auth_form


class _Change(FormView):
    """Audits a change, and ends the sessions that were opened with what it replaces."""

    action: str
    request: UserRequest

    def post(self, request: Any, *args: Any, **kwargs: Any) -> HttpResponse:
        form = self.get_form()
        if not form.is_valid():
            return self.form_invalid(form)
        with transaction.atomic():
            response = self.form_valid(form)
            users.end_sessions(request.user)
            trail.record(actor=request.user, action=self.action, subject=request.user)
        update_session_auth_hash(request, request.user)
        return response


class Enrol(_Change, ActivateTOTPView):
    action = "two_factor.set_up"
    form_class = EnrolmentForm

    def get_context_data(self, **kwargs: Any) -> dict[str, Any]:
        page = super().get_context_data(**kwargs)
        # Drawn into the page, since the content security policy refuses data: pictures.
        page["qr_code"] = page["totp_svg"][page["totp_svg"].index("<svg") :]
        return page


class Remove(_Change, DeactivateTOTPView):
    action = "two_factor.removed"
    success_url = reverse_lazy("account")


class RenewRecoveryCodes(_Change, GenerateRecoveryCodesView):
    action = "recovery_codes.renewed"
