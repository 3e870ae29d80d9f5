from typing import Any
from uuid import UUID

from django import forms
from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse

from bcct_app.accounts import keys, limits, shown_once, tokens
from bcct_app.accounts.keys.models import ApiKey, Scope
from bcct_app.accounts.requests import UserRequest
from bcct_app.core.access import ADMINISTRATORS, allow
from bcct_app.core.forms import DateField, Form
from bcct_app.core.pages import form_page, posted


class KeyForm(Form):
    name = forms.CharField(label="Name", help_text="The system that will use the key.")
    scope = forms.ChoiceField(
        label="Scope", choices=Scope.choices, initial=Scope.WRITE, widget=forms.RadioSelect
    )
    expires_on = DateField(
        label="Expiry date",
        help_text="It stops working as this day begins. Leave it empty for a key that lasts.",
        required=False,
    )

    def __init__(self, data: Any) -> None:
        super().__init__(data)
        limits.add_field(self)
        self.order_fields(["name", "scope", "centres"])


@allow(ADMINISTRATORS)
def create_key(request: UserRequest) -> HttpResponse:
    form = KeyForm(posted(request))
    back = reverse("admin:accounts_apikey_changelist")
    if form.is_valid():
        with form.catching_errors():
            token = keys.create_key(actor=request.user, **form.cleaned_data)
            key = ApiKey.objects.get(token_hash=tokens.digest(token))
            page = reverse("key", args=[key.public_id])
            return shown_once.redirect_with(request, token, of=key, to=page)
    return form_page(request, title="Create an API key", form=form, button="Create key", back=back)


@allow(ADMINISTRATORS)
def show_key(request: UserRequest, public_id: UUID) -> HttpResponse:
    key = get_object_or_404(ApiKey, public_id=public_id)
    context = {"key": key, "secret": shown_once.secret(request, of=key)}
    return render(request, "accounts/key.html", {**context, "minutes": shown_once.MINUTES})


@allow(ADMINISTRATORS)
def revoke_key(request: UserRequest, public_id: UUID) -> HttpResponse:
    key = get_object_or_404(ApiKey, public_id=public_id)
    back = reverse("admin:accounts_apikey_changelist")
    if request.method == "POST":
        keys.revoke_key(actor=request.user, key=key)
        messages.success(request, f"Revoked the key {key}.")
        return redirect(back)
    return form_page(
        request,
        title=f"Revoke the key {key}?",
        lead="Whatever uses it stops working at once. This cannot be undone.",
        button="Revoke key",
        back=back,
        dangerous=True,
    )
