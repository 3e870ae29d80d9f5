from argparse import ArgumentParser
from typing import Any

from bcct_app.exchange import import_plan, importing
from bcct_app.exchange.commands import ReadingCommand
from bcct_app.spreadsheets import read_rows

ROWS_WORTH_PROGRESS = 5000


class Command(ReadingCommand):
    help = "Store and grade a file's rows: all of them, or none."

    def add_arguments(self, parser: ArgumentParser) -> None:
        super().add_arguments(parser)
        parser.add_argument("--dry-run", action="store_true", help="check it, and store nothing")
        parser.add_argument("--update", action="store_true", help="let it change stored values")

    def handle(self, *, dry_run: bool, update: bool, **options: Any) -> None:
        plan = import_plan.plan(self, read_rows(self.survey(**options)))
        self.warn(plan.remarks.warnings)
        plan.require(update=update)
        self._tenths = 0 if plan.new + plan.changed >= ROWS_WORTH_PROGRESS else 10
        if dry_run:
            for line in (*plan.change_lines, "This was a dry run: nothing was stored."):
                self.note(line)
        elif plan.has_work:
            importing.apply_import(actor=self, plan=plan, update=update, report=self._report)
        self.stdout.write(f"{plan.new} new, {plan.unchanged} unchanged, {plan.changed} changed")

    def _report(self, share: float) -> None:
        if int(10 * share) > self._tenths:
            self._tenths = int(10 * share)
            self.note(f"Storing: {self._tenths}0%")
