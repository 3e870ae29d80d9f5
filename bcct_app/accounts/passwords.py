"""Our own rule for a new password. `settings/accounts.py` lists it with Django's."""

import unicodedata
from difflib import SequenceMatcher

from django.core.exceptions import ValidationError

from bcct_app.accounts import names
from bcct_app.accounts.models import User

LEAST_BESIDE_THE_NAME = 8  # Characters.
MOST_ALIKE = 0.7


class UnlikeUsernameValidator:
    """Django's own misses a short name that is repeated or padded, such as "ana-ana-ana-1"."""

    def validate(self, password: str, user: User | None = None) -> None:
        if user and _is_close(_plain(password), _plain(user.username)):
            raise ValidationError(
                "This password is too like the username. Choose unrelated words.",
                code="password_too_similar",
            )

    def get_help_text(self) -> str:
        return "Your password must be unlike your username."


def _is_close(password: str, name: str) -> bool:
    if not name:
        return False
    for form in (name, name[::-1]):
        if form in password and len(password.replace(form, "")) < LEAST_BESIDE_THE_NAME:
            return True
    return SequenceMatcher(a=password, b=name).ratio() >= MOST_ALIKE


def _plain(text: str) -> str:
    """Without the case, accents and punctuation that a guesser would vary first."""
    letters = unicodedata.normalize("NFKD", names.key_for(text))
    return "".join(filter(str.isalnum, letters))
