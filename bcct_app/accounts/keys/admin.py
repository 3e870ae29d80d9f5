from django.contrib import admin

from bcct_app.accounts import limits
from bcct_app.accounts.keys.models import ApiKey
from bcct_app.core.access import ADMINISTRATORS
from bcct_app.core.admin_site import ReadOnlyAdmin, link


@admin.register(ApiKey)
class ApiKeyAdmin(ReadOnlyAdmin):
    roles = ADMINISTRATORS
    buttons = {"Create a key": "create_key", "Read about the API and try it": "api_docs"}
    list_display = ["name", "scope", "reach", "created_at", "expires_at", "state"]
    list_display_links = None
    fields = ["name", "scope", "created_at", "expires_at", "revoked_at"]

    @admin.display(description="Centres")
    def reach(self, key: ApiKey) -> str:
        return limits.in_words(key.centres)

    def state(self, key: ApiKey) -> str:
        if key.revoked_at:
            return "Revoked"
        return "Expired" if key.has_expired else link("Revoke", "revoke_key", key)
