from django.contrib.admin.apps import AdminConfig


class AdminPanelConfig(AdminConfig):
    default_site = "bcct_app.core.admin_site.AdminPanel"
