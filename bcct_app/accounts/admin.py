from datetime import datetime

from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest

from bcct_app.accounts import limits, throttling, users
from bcct_app.accounts.keys.admin import ApiKeyAdmin  # noqa: F401 (Django looks here.)
from bcct_app.accounts.models import Invitation, User
from bcct_app.core.access import ADMINISTRATORS, CLINICIANS
from bcct_app.core.admin_site import ReadOnlyAdmin, link


@admin.register(User)
class UserAdmin(ReadOnlyAdmin):
    roles = ADMINISTRATORS
    buttons = {"Invite someone": "invite"}
    list_display = ["account", "role", "reach", "may_sign_in", "two_factor", "last_sign_in"]
    ordering = ["name_key"]

    def get_queryset(self, request: HttpRequest) -> QuerySet[User]:
        return super().get_queryset(request).prefetch_related("groups", "socialaccount_set")

    def account(self, user: User) -> str:
        return link(user, "edit_access", user)

    def role(self, user: User) -> str:
        return user.role_names

    @admin.display(description="Centres")
    def reach(self, user: User) -> str:
        if user.roles.isdisjoint(CLINICIANS) and not user.centres:
            return ""  # A rater opens no records.
        return limits.in_words(user.limited_to)

    def may_sign_in(self, user: User) -> str:
        if not user.is_active:
            return "No"
        if user.uses_sign_on and not user.roles:
            return "Not without a role"
        if locks := throttling.locks_on(user):
            return link(f"Locked until {locks[0].until_shown}", "edit_access", user)
        if not user.uses_sign_on and not user.has_usable_password():
            if users.links_for(user).working().exists():
                return "Has a password link"
            return link("Needs a password link", "reset_password", user)
        return "Yes"

    @admin.display(description="Two-factor")
    def two_factor(self, user: User) -> str:
        if user.uses_sign_on:
            return "Sign-on"
        return "On" if user.has_two_factor else "Off"

    @admin.display(description="Last sign-in")
    def last_sign_in(self, user: User) -> datetime | None:
        return user.last_login


@admin.register(Invitation)
class InvitationAdmin(ReadOnlyAdmin):
    roles = ADMINISTRATORS
    list_display = ["recipient", "gives", "made_by", "made", "expires", "if_not_wanted"]
    ordering = ["-created_at"]

    def get_queryset(self, request: HttpRequest) -> QuerySet[Invitation]:
        return Invitation.objects.working().select_related("user")

    @admin.display(description="For")
    def recipient(self, invitation: Invitation) -> str:
        return link(invitation.recipient or "Not named", "link", invitation)

    def gives(self, invitation: Invitation) -> str:
        return invitation.seat or str(invitation)

    def made_by(self, invitation: Invitation) -> str:
        return invitation.maker

    @admin.display(ordering="created_at")
    def made(self, invitation: Invitation) -> datetime:
        return invitation.created_at

    @admin.display(ordering="expires_at")
    def expires(self, invitation: Invitation) -> datetime:
        return invitation.expires_at

    def if_not_wanted(self, invitation: Invitation) -> str:
        return link("Withdraw", "withdraw_link", invitation)
