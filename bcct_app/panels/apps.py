from django.apps import AppConfig


class PanelsConfig(AppConfig):
    name = "bcct_app.panels"

    def ready(self) -> None:
        from bcct_app.accounts.users import on_acceptance
        from bcct_app.panels.raters import seat_new_account

        on_acceptance(seat_new_account)
