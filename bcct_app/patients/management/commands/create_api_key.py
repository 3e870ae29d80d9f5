from argparse import ArgumentParser
from datetime import date
from typing import Any

from bcct_app.accounts.keys import create_key
from bcct_app.accounts.keys.models import Scope
from bcct_app.core.commands import BaseCommand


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

    def handle(self, *, name: str, scope: str, expires: date | None, **options: Any) -> None:
        self.stdout.write(create_key(actor=self, name=name, scope=scope, expires_on=expires))
