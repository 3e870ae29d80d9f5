from allauth.account import views as allauth
from allauth.mfa.recovery_codes.views import view_recovery_codes
from django.urls import include, path

from bcct_app.accounts import two_factor
from bcct_app.accounts.middleware import before_enrolment, local_only
from bcct_app.accounts.views import others, own
from bcct_app.core.access import ALL_ROLES, View, allow, public


def local(view: View) -> View:
    """For anyone who is signed in with a password of ours."""
    return local_only(allow(ALL_ROLES)(view))


# Only these of allauth's pages: the others need a mail server or let anyone sign up.
of_allauth = [
    path("sign-in/", public(allauth.login), name="account_login"),
    path("sign-in/code/", public(two_factor.AskForCode.as_view()), name="mfa_authenticate"),
    path("sign-out/", public(allauth.logout), name="account_logout"),
    path("inactive/", public(allauth.account_inactive), name="account_inactive"),
    path("password/", local(allauth.password_change), name="account_change_password"),
    path(
        "password/confirm/",
        before_enrolment(local(allauth.reauthenticate)),
        name="account_reauthenticate",
    ),
    path(
        "two-factor/set-up/",
        before_enrolment(local(two_factor.Enrol.as_view())),
        name="mfa_activate_totp",
    ),
    path("two-factor/remove/", local(two_factor.Remove.as_view()), name="mfa_deactivate_totp"),
    path("two-factor/codes/", local(view_recovery_codes), name="mfa_view_recovery_codes"),
    path(
        "two-factor/codes/renew/",
        local(two_factor.RenewRecoveryCodes.as_view()),
        name="mfa_generate_recovery_codes",
    ),
]
urlpatterns = [
    *of_allauth,
    path("", own.account, name="account"),
    path("session/", own.session, name="session"),
    path("signed-in/", own.signed_in_again, name="signed_in_again"),
    path("welcome/<str:token>/", own.accept_invitation, name="accept_invitation"),
    path("welcome/<str:token>/join/", own.take_seat, name="take_seat"),
    path("invite/", others.invite, name="invite"),
    path("links/<uuid:public_id>/", others.link, name="link"),
    path("links/<uuid:public_id>/withdraw/", others.withdraw_link, name="withdraw_link"),
    path("users/<uuid:public_id>/", others.edit_access, name="edit_access"),
    path("users/<uuid:public_id>/unlock/", others.unlock, name="unlock_account"),
    path("users/<uuid:public_id>/reset/", others.reset_password, name="reset_password"),
    path("users/<uuid:public_id>/two-factor/", others.reset_two_factor, name="reset_two_factor"),
    path("keys/", include("bcct_app.accounts.keys.urls")),
]
