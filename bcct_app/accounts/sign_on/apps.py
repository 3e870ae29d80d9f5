from django.apps import AppConfig


class SignOnConfig(AppConfig):
    name = "bcct_app.accounts.sign_on"
    verbose_name = "Accounts"  # The heading under which the admin panel lists its groups.
