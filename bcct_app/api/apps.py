from django.apps import AppConfig


class ApiConfig(AppConfig):
    name = "bcct_app.api"

    def ready(self) -> None:
        from bcct_app.api import idempotency  # noqa: F401  (It registers its tidying.)
