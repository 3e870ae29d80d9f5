from allauth.account.auth_backends import AuthenticationBackend

from bcct_app.accounts.models import User


class PasswordBackend(AuthenticationBackend):
    """allauth's, which would leave it to the database to say whose name was typed."""

    def _authenticate_by_username(self, username: str, password: str) -> User | None:
        return self._check_password(User.objects.named(username), password)
