from django.apps import AppConfig


class AuditConfig(AppConfig):
    name = "bcct_app.audit"
    verbose_name = "Audit trail"
