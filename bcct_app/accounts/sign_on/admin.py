from typing import Any

from django.conf import settings
from django.contrib import admin
from django.http import HttpRequest, HttpResponse

from bcct_app.accounts.sign_on.addresses import redirect_address
from bcct_app.accounts.sign_on.models import GroupRule
from bcct_app.core.access import ADMINISTRATORS, DATA_MANAGERS, Role
from bcct_app.core.admin_site import ReadOnlyAdmin, link


@admin.register(GroupRule)
class GroupRuleAdmin(ReadOnlyAdmin):
    roles = ADMINISTRATORS
    buttons = {"Add a group": "add_group_rule"}
    list_display = ["name", "gives", "patients"]
    ordering = ["group"]
    change_list_template = "accounts/sign_on/rules.html"

    def changelist_view(self, request: HttpRequest, extra_context: Any = None) -> HttpResponse:
        context = {"issuer": settings.OIDC_ISSUER, "redirect_address": redirect_address(request)}
        return super().changelist_view(request, context)

    @admin.display(description="Group")
    def name(self, rule: GroupRule) -> str:
        return link(rule, "edit_group_rule", rule)

    @admin.display(description="Role")
    def gives(self, rule: GroupRule) -> str:
        return rule.get_role_display()

    @admin.display(description="Centres")
    def patients(self, rule: GroupRule) -> str:
        if rule.every_centre or rule.role in DATA_MANAGERS:
            return "All"
        if rule.role == Role.CLINICIAN and not rule.centres:
            return "None: another group has to give them"
        return ", ".join(rule.centres)
