from argparse import ArgumentParser
from typing import Any

from bcct_app.exchange.commands import PrintingCommand
from bcct_app.exchange.exporting import export
from bcct_app.patients.models import Patient


class Command(PrintingCommand):
    help = "Print every assessment as CSV, with its reference and predicted grades."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument(
            "--coded",
            action="store_true",
            help="replace identifiers by codes, leave out dates and notes, and number the visits",
        )

    def handle(self, *, coded: bool, **options: Any) -> None:
        headers, rows = export(actor=self, patients=Patient.objects.visible_to(self), coded=coded)
        self.print_table([headers])
        self.print_table(rows)
