"""What an administrator does to other people's accounts."""

from uuid import UUID

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse, reverse_lazy
from django.views.decorators.http import require_POST

from bcct_app.accounts import forms, resetting, throttling, users
from bcct_app.accounts.models import Invitation, User
from bcct_app.accounts.requests import UserRequest
from bcct_app.accounts.views.links import link_page, show_new_link, telling_of_withdrawals
from bcct_app.core.access import ADMINISTRATORS, allow
from bcct_app.core.forms import Form
from bcct_app.core.pages import flashing_errors, form_page, posted

USERS = reverse_lazy("admin:accounts_user_changelist")
LINKS = reverse_lazy("admin:accounts_invitation_changelist")


@allow(ADMINISTRATORS)
def invite(request: UserRequest) -> HttpResponse:
    form = forms.InviteForm(posted(request))
    if form.is_valid():
        with form.catching_errors():
            return show_new_link(request, users.invite(actor=request.user, **form.cleaned_data))
    return form_page(
        request,
        title="Invite someone",
        lead="You will get a link to pass on. They choose their own username and password.",
        form=form,
        button="Create link",
        back=USERS,
    )


@allow(ADMINISTRATORS)
def link(request: UserRequest, public_id: UUID) -> HttpResponse:
    found = Invitation.objects.working().filter(public_id=public_id).first()
    return link_page(request, found, back=USERS, can_withdraw=True)


@allow(ADMINISTRATORS)
def withdraw_link(request: UserRequest, public_id: UUID) -> HttpResponse:
    links = Invitation.objects.filter(public_id=public_id)
    found = links.first()
    if found is None:
        return redirect("link", public_id)
    if request.method == "POST":
        users.withdraw_links(actor=request.user, links=links)
        messages.success(request, "The link no longer works.")
        return redirect(str(LINKS))
    context = {"title": "Withdraw this link?", "button": "Withdraw link", "back": LINKS}
    return render(request, "accounts/withdraw_link.html", {"link": found, **context})


@allow(ADMINISTRATORS)
def edit_access(request: UserRequest, public_id: UUID) -> HttpResponse:
    user = get_object_or_404(User, public_id=public_id)
    form = forms.AccessForm(posted(request), user=user)
    at_stake = users.links_for(user) | users.links_by(user)
    if form.is_valid():
        with form.catching_errors(), telling_of_withdrawals(request, at_stake):
            form.cleaned_data.setdefault("roles", user.roles)  # A sign-on account's form has none.
            users.set_access(actor=request.user, user=user, **form.cleaned_data)
            messages.success(request, f"Saved the account {user}.")
            return redirect("home" if user == request.user else str(USERS))
    context = {"form": form, "locks": throttling.locks_on(user), **_with_links(user)}
    return render(request, "accounts/access.html", context)


@allow(ADMINISTRATORS)
@require_POST
def unlock(request: UserRequest, public_id: UUID) -> HttpResponse:
    user = get_object_or_404(User, public_id=public_id)
    with flashing_errors(request):
        resetting.unlock(actor=request.user, user=user)
        messages.success(request, f"{user} can try to sign in again now.")
    return redirect("edit_access", public_id)


@allow(ADMINISTRATORS)
def reset_password(request: UserRequest, public_id: UUID) -> HttpResponse:
    user = get_object_or_404(User, public_id=public_id)
    form = Form(posted(request))
    if form.is_valid():
        with form.catching_errors(), telling_of_withdrawals(request, users.links_by(user)):
            return show_new_link(request, resetting.reset_password(actor=request.user, user=user))
    lead = "Their password stops working. You will get a link with which they choose another."
    return _reset_page(request, user, form, "password", lead, replaces_link=True)


@allow(ADMINISTRATORS)
def reset_two_factor(request: UserRequest, public_id: UUID) -> HttpResponse:
    user = get_object_or_404(User, public_id=public_id)
    form = Form(posted(request))
    if form.is_valid():
        with form.catching_errors(), telling_of_withdrawals(request, users.links_by(user)):
            resetting.reset_two_factor(actor=request.user, user=user)
            messages.success(request, f"{user} can now sign in with their password alone.")
            return redirect("edit_access", public_id)
    lead = "Their authenticator app and recovery codes stop working, so their password is enough."
    return _reset_page(request, user, form, "two-factor sign-in", lead, replaces_link=False)


def _reset_page(
    request: HttpRequest, user: User, form: Form, what: str, lead: str, *, replaces_link: bool
) -> HttpResponse:
    context = {
        "title": f"Reset the {what} of {user}?",
        "lead": f"{lead} They are signed out everywhere. First make sure that it is they who ask.",
        "form": form,
        "button": f"Reset {what}",
        "back": reverse("edit_access", args=[user.public_id]),
        "dangerous": True,
        "replaces_link": replaces_link,
    }
    return render(request, "accounts/reset.html", context | _with_links(user))


def _with_links(user: User) -> dict[str, object]:
    return {
        "account": user,
        "password_link": users.links_for(user).working().first(),
        "their_links": users.links_by(user).working().order_by("created_at"),
    }
