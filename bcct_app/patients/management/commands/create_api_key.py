from argparse import ArgumentParser
from datetime import date
from typing import Any

from django.db import transaction

from bcct_app.accounts.keys import create_key
from bcct_app.accounts.keys.models import Scope
from bcct_app.core.commands import BaseCommand
from bcct_app.patients import terms
from bcct_app.patients.actions.limits import add_centre


class Command(BaseCommand):
    help = "Create an API key and print it. It is stored hashed and cannot be shown again."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("name", help="the system that will use the key")
        parser.add_argument(
            "--scope",
            choices=Scope.values,
            default=Scope.WRITE.value,
            help="every key reads; write (the default), train and photographs each add only their "
            "own right",
        )
        parser.add_argument(
            "--expires",
            type=date.fromisoformat,
            metavar="YYYY-MM-DD",
            help="the key stops working as this day begins (default: never)",
        )
        parser.add_argument(
            "--centre",
            action="append",
            default=[],
            metavar="NAME",
            help="reach only this centre's patients; repeat it for several (default: everyone)",
        )

    def handle(
        self, *, name: str, scope: str, expires: date | None, centre: list[str], **options: Any
    ) -> None:
        listed = terms.centre_names()
        with transaction.atomic():
            centres = [add_centre(actor=self, name=each).name for each in centre]
            key = create_key(
                actor=self, name=name, scope=scope, expires_on=expires, centres=centres
            )
        others = f"Those listed before: {', '.join(listed) or 'none'}."
        for new in sorted(set(centres) - set(listed)):
            self.note(f"The centre “{new}” is new, and has no patients yet. {others}")
        self.stdout.write(key)
