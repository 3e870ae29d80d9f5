"""Someone's own account and session."""

from allauth.account.adapter import get_adapter
from allauth.account.utils import perform_login
from allauth.mfa.models import Authenticator
from django.conf import settings
from django.contrib.auth.views import redirect_to_login
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import redirect, render
from django.urls import reverse

from bcct_app.accounts import forms, users
from bcct_app.accounts.middleware import before_enrolment
from bcct_app.accounts.requests import UserRequest
from bcct_app.core.access import ALL_ROLES, Role, allow, public
from bcct_app.core.forms import Form
from bcct_app.core.pages import form_page, posted


@before_enrolment
@allow(ALL_ROLES)
def account(request: UserRequest) -> HttpResponse:
    codes = request.user.authenticators.filter(type=Authenticator.Type.RECOVERY_CODES).first()
    context = {
        "codes_left": len(codes.wrap().get_unused_codes()) if codes else 0,
        "is_required": settings.REQUIRE_TWO_FACTOR,
        "idle_minutes": settings.IDLE_MINUTES,
        "most_hours": settings.SESSION_COOKIE_AGE // 3600,
    }
    return render(request, "accounts/account.html", context)


@public
def session(request: UserRequest) -> JsonResponse:
    """For static/session.js. As with any page, the middleware counts a POST as activity."""
    if not request.user.is_authenticated:
        return JsonResponse({"account": None})
    return JsonResponse(
        {
            "account": request.user.public_id,
            "secondsLeft": request.session.seconds_left,
            "canExtend": request.session.can_extend,
        }
    )


@allow(ALL_ROLES)
def signed_in_again(request: UserRequest) -> HttpResponse:
    """A hidden page opens this in a new tab, and names the `account` that it is waiting for."""
    if request.GET.get("account") in (None, str(request.user.public_id)):
        return render(request, "accounts/signed_in_again.html")
    if request.method == "POST":
        get_adapter().logout(request)
        return redirect_to_login(request.get_full_path())
    return render(request, "accounts/colleague_signed_in.html")


@public
def accept_invitation(request: HttpRequest, token: str) -> HttpResponse:
    invitation = users.find_invitation(token)
    if invitation is None:
        return _link_spent(request)
    new_account = (
        forms.NewRaterAccountForm if invitation.role == Role.RATER else forms.NewAccountForm
    )
    form = (forms.NewPasswordForm if invitation.user else new_account)(posted(request))
    if form.is_valid():
        with form.catching_errors():
            user = users.accept_invitation(
                invitation=invitation,
                username=form.cleaned_data.get("username", ""),
                password=form.cleaned_data["password"],
            )
            # Whoever was signed in here makes way. Any second factor is asked for next.
            get_adapter().logout(request)
            return perform_login(request, user)
    if invitation.user:
        title, button = f"Set a new password for {invitation.user}", "Set password"
    else:
        title = f"Create your {invitation.role_name} account"
        button = "Create account"
    context = {"title": title, "form": form, "button": button, "token": token}
    context["seat"] = invitation.seat
    return render(request, "accounts/welcome.html", context)


@allow(ALL_ROLES)
def take_seat(request: UserRequest, token: str) -> HttpResponse:
    invitation = users.find_invitation(token)
    if invitation is None:
        return _link_spent(request)
    seat = invitation.seat
    if not seat:
        return redirect("accept_invitation", token)
    form = Form(posted(request))
    if form.is_valid():
        with form.catching_errors():
            users.take_seat(invitation=invitation, user=request.user)
            return redirect("home")
    return form_page(
        request,
        title="Accept the invitation",
        lead=f"{seat} If you are not {request.user}, sign out and open the link again.",
        form=form,
        button=f"Join as {request.user}",
        back=reverse("accept_invitation", args=[token]),
    )


def _link_spent(request: HttpRequest) -> HttpResponse:
    context = {"has_administrator": users.administrators().exists()}
    return render(request, "accounts/link_spent.html", context, status=410)
