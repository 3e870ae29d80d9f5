from argparse import ArgumentParser
from typing import Any

from bcct_app.exchange.commands import PrintingCommand
from bcct_app.exchange.exporting import export
from bcct_app.grading import regrading, versions
from bcct_app.patients.models import Patient


class Command(PrintingCommand):
    help = "Print every assessment as CSV, with its reference and predicted grades."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument(
            "--coded",
            action="store_true",
            help="replace identifiers by codes, leave out dates and notes, and number the visits",
        )
        parser.add_argument(
            "--model",
            metavar="NAME",
            help="score every row by this one model, in place of its stored grade",
        )

    def handle(self, *, coded: bool, model: str | None, **options: Any) -> None:
        chosen = None if model is None else versions.named(model)
        if chosen is None and (notice := regrading.notice()):
            self.note(f"Warning: {notice}")
        patients = Patient.objects.visible_to(self)
        headers, rows = export(actor=self, patients=patients, coded=coded, model=chosen)
        self.print_table([headers])
        self.print_table(rows)
