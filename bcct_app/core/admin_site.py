"""The admin panel: Django's own, governed by roles and closed to direct edits."""

from collections import defaultdict
from typing import Any

from django.contrib import admin
from django.contrib.admin.templatetags.admin_urls import admin_urlname
from django.http import HttpRequest, HttpResponse
from django.urls import URLPattern, URLResolver, include, path, reverse
from django.utils.html import format_html
from django.utils.safestring import SafeString
from django.utils.text import capfirst

from bcct_app.core.access import DATA_MANAGERS, Role, allow, holds
from bcct_app.core.models import Public


class AdminPanel(admin.AdminSite):
    site_title = "BCCT"
    index_title = "Admin panel"
    enable_nav_sidebar = False

    def register(self, model_or_iterable: Any, admin_class: Any = None, **options: Any) -> None:
        # Libraries register editors of their own, which would write without an audit event.
        if admin_class and issubclass(admin_class, ReadOnlyAdmin):
            super().register(model_or_iterable, admin_class, **options)

    def has_permission(self, request: HttpRequest) -> bool:
        return holds(request, DATA_MANAGERS)

    def get_app_list(self, request: HttpRequest, app_label: str | None = None) -> list[Any]:
        lists = defaultdict(list)
        for each in self._registry.values():
            if each.has_view_permission(request):
                address = reverse(admin_urlname(each.opts, SafeString("changelist")))
                lists[each.opts.app_config.verbose_name].append(
                    (each.opts.verbose_name_plural, address)
                )
        return [{"name": name, "lists": lists[name]} for name in sorted(lists)]

    def get_urls(self) -> list[URLPattern | URLResolver]:
        """Only the lists. There is one way to sign in and out, and it is the application's."""
        index = allow(DATA_MANAGERS)(lambda request: self.index(request))
        return [
            path("", index, name="index"),
            *(
                path(f"{each.opts.app_label}/{each.opts.model_name}/", include(each.urls))
                for each in self._registry.values()
            ),
        ]


class ReadOnlyAdmin(admin.ModelAdmin):
    """Lists rows to `roles`. Changes go through the write functions, which audit them."""

    roles: frozenset[Role] = DATA_MANAGERS
    buttons: dict[str, str] = {}  # Above the list: each one's text and the name of its route.
    actions: Any = None
    list_display_links = None

    def get_urls(self) -> list[URLPattern]:
        view = allow(self.roles)(lambda request: self.changelist_view(request))
        return [path("", view, name=f"{self.opts.app_label}_{self.opts.model_name}_changelist")]

    def has_view_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return holds(request, self.roles)

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False

    def changelist_view(self, request: HttpRequest, extra_context: Any = None) -> HttpResponse:
        title = capfirst(self.opts.verbose_name_plural)
        context = {"title": title, "buttons": self.buttons, **(extra_context or {})}
        return super().changelist_view(request, context)


def link(text: object, route: str, row: Public) -> SafeString:
    """A cell that leads to the application's own page for this row."""
    return format_html('<a href="{}">{}</a>', reverse(route, args=[row.public_id]), text)
