from argparse import ArgumentParser
from typing import Any

from django.conf import settings
from django.core.management.base import CommandError
from django.db import transaction

from bcct_app.accounts import resetting, users
from bcct_app.accounts.models import User
from bcct_app.core.commands import BaseCommand


class Command(BaseCommand):
    help = "Let someone back in: end their password and sessions, and print a one-time link."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("username")
        parser.add_argument(
            "--reset-two-factor",
            action="store_true",
            help="also remove their authenticator app and recovery codes",
        )

    def handle(self, *, username: str, reset_two_factor: bool, **options: Any) -> None:
        user = _find(username)
        their_links = list(users.links_by(user).working())
        with transaction.atomic():
            if reset_two_factor:
                resetting.reset_two_factor(actor=self, user=user)
            path = resetting.reset_password(actor=self, user=user)
        for link in their_links:
            whose = link.recipient or f"a new {link.role_name}"
            self.note(f"The unused link that {user} made for {whose} no longer works.")
        where = "this link" if settings.PUBLIC_URL else "this path, after the server's address"
        self.note(f"To set a new password for {user}, open {where}:")
        self.stdout.write(settings.PUBLIC_URL + path)


def _find(username: str) -> User:
    if user := User.objects.named(username):
        return user
    if namesakes := ", ".join(map(str, User.objects.alike(username))):
        raise CommandError(f"Several accounts have that name. Spell it as one of: {namesakes}.")
    names = ", ".join(map(str, users.administrators())) or "none yet"
    raise CommandError(f"No account has that name. The administrators are: {names}.")
