from datetime import datetime

from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest

from bcct_app.accounts import limits
from bcct_app.accounts.keys.admin import ApiKeyAdmin  # noqa: F401 (Django looks here.)
from bcct_app.accounts.models import Invitation, User
from bcct_app.audit.wording import actor_in_words
from bcct_app.core.access import ADMINISTRATORS, CLINICIANS
from bcct_app.core.admin_site import ReadOnlyAdmin, link


@admin.register(User)
class UserAdmin(ReadOnlyAdmin):
    roles = ADMINISTRATORS
    buttons = {"Invite someone": "invite"}
    list_display = ["account", "role", "reach", "may_sign_in", "two_factor", "last_sign_in"]
    ordering = ["username"]

    def get_queryset(self, request: HttpRequest) -> QuerySet[User]:
        return super().get_queryset(request).prefetch_related("groups")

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
        return "Yes" if user.is_active else "No"

    @admin.display(description="Two-factor")
    def two_factor(self, user: User) -> str:
        return "On" if user.has_two_factor else "Off"

    @admin.display(description="Last sign-in")
    def last_sign_in(self, user: User) -> datetime | None:
        return user.last_login


@admin.register(Invitation)
class InvitationAdmin(ReadOnlyAdmin):
    roles = ADMINISTRATORS
    list_display = ["gives", "made_by", "expires_at", "if_not_wanted"]

    def gives(self, invitation: Invitation) -> str:
        return str(invitation)

    def made_by(self, invitation: Invitation) -> str:
        return actor_in_words(invitation.created_by)

    def if_not_wanted(self, invitation: Invitation) -> str:
        return link("Withdraw", "withdraw_link", invitation)
