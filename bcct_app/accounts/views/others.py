"""What an administrator does to other people's accounts."""

from uuid import UUID

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse, reverse_lazy

from bcct_app.accounts import forms, resetting, users
from bcct_app.accounts.models import Invitation, User
from bcct_app.accounts.requests import UserRequest
from bcct_app.accounts.views.links import show_link
from bcct_app.core.access import ADMINISTRATORS, allow
from bcct_app.core.forms import Form
from bcct_app.core.pages import form_page, posted
from bcct_app.core.staleness import fingerprint

USERS = reverse_lazy("admin:accounts_user_changelist")


@allow(ADMINISTRATORS)
def invite(request: UserRequest) -> HttpResponse:
    form = forms.InviteForm(posted(request))
    if form.is_valid():
        with form.catching_errors():
            return _show_link(request, users.invite(actor=request.user, **form.cleaned_data))
    return form_page(
        request,
        title="Invite someone",
        lead="You will get a link to pass on. They choose their own username and password.",
        form=form,
        button="Create link",
        back=USERS,
    )


@allow(ADMINISTRATORS)
def withdraw_link(request: UserRequest, public_id: UUID) -> HttpResponse:
    link = get_object_or_404(Invitation, public_id=public_id)
    back = reverse("admin:accounts_invitation_changelist")
    if request.method == "POST":
        users.withdraw_links(actor=request.user, links=Invitation.objects.filter(pk=link.pk))
        messages.success(request, "The link no longer works.")
        return redirect(back)
    title = "Withdraw this link?"
    return form_page(request, title=title, caption=link, button="Withdraw link", back=back)


@allow(ADMINISTRATORS)
def edit_access(request: UserRequest, public_id: UUID) -> HttpResponse:
    user = get_object_or_404(User, public_id=public_id)
    access = users.access_of(user)
    form = forms.AccessForm(posted(request), initial={**access, "seen": fingerprint(access)})
    if form.is_valid():
        with form.catching_errors():
            users.set_access(actor=request.user, user=user, **form.cleaned_data)
            messages.success(request, f"Saved the account {user}.")
            return redirect("home" if user == request.user else str(USERS))
    return render(request, "accounts/access.html", {"account": user, "form": form})


@allow(ADMINISTRATORS)
def reset_password(request: UserRequest, public_id: UUID) -> HttpResponse:
    user = get_object_or_404(User, public_id=public_id)
    form = Form(posted(request))
    if form.is_valid():
        with form.catching_errors():
            return _show_link(request, resetting.reset_password(actor=request.user, user=user))
    lead = "Their password stops working. You will get a link with which they choose another."
    return _reset_page(request, user, form, "password", lead)


@allow(ADMINISTRATORS)
def reset_two_factor(request: UserRequest, public_id: UUID) -> HttpResponse:
    user = get_object_or_404(User, public_id=public_id)
    form = Form(posted(request))
    if form.is_valid():
        with form.catching_errors():
            resetting.reset_two_factor(actor=request.user, user=user)
            messages.success(request, f"{user} can now sign in with their password alone.")
            return redirect("edit_access", public_id)
    lead = "Their authenticator app and recovery codes stop working, so their password is enough."
    return _reset_page(request, user, form, "two-factor sign-in", lead)


def _reset_page(request: HttpRequest, user: User, form: Form, what: str, lead: str) -> HttpResponse:
    return form_page(
        request,
        title=f"Reset the {what} of {user}?",
        lead=f"{lead} They are signed out everywhere. First make sure that it is they who ask.",
        form=form,
        button=f"Reset {what}",
        back=reverse("edit_access", args=[user.public_id]),
        dangerous=True,
    )


def _show_link(request: HttpRequest, path: str) -> HttpResponse:
    return show_link(request, path, title="One-time link", back=USERS)
