from django.apps import AppConfig


class ExchangeConfig(AppConfig):
    name = "bcct_app.exchange"

    def ready(self) -> None:
        from bcct_app.exchange import uploads  # noqa: F401  (It registers its tidying.)
