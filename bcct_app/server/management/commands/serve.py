from argparse import ArgumentParser
from typing import Any

from django.conf import settings
from django.core.management import call_command
from django.db import connection

from bcct_app.backups import automatic
from bcct_app.core import upgrades
from bcct_app.server.management.commands import web
from bcct_app.server.supervisor import supervised_worker


class Command(web.Command):
    help = "Migrate, then run the web server and a worker until interrupted."
    needs_migrated_database = False

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument(
            "--demo", action="store_true", help="use invented patients, in a folder of their own"
        )
        super().add_arguments(parser)

    def handle(self, *, host: str, port: int, **options: Any) -> None:
        listener = self.listen(host, port)  # Before any slow work, so that a clash shows at once.
        if upgrades.are_pending():
            self._migrate()
        if settings.DEMO:
            from bcct_app import demo

            demo.prepare(actor=self, note=self.note)
        with supervised_worker():
            self.answer_on(listener)

    def _migrate(self) -> None:
        if connection.vendor == "sqlite" and upgrades.applied():
            automatic.back_up(before="upgrade", note=self.note)
        self.note("Preparing the database…")
        call_command("migrate", verbosity=0, skip_checks=True)
