from argparse import ArgumentParser
from typing import Any

from bcct_app.audit import trail
from bcct_app.exchange import import_plan, importing, new_names
from bcct_app.exchange.commands import ReadingCommand
from bcct_app.exchange.plan_lines import MOST_LINES, Lines
from bcct_app.patients import showing
from bcct_app.spreadsheets import Options, read_rows
from bcct_app.spreadsheets.options import TWINS

ROWS_WORTH_PROGRESS = 5000


class Command(ReadingCommand):
    help = "Store and grade a file's rows: all of them, or none."

    def add_arguments(self, parser: ArgumentParser) -> None:
        super().add_arguments(parser)
        parser.add_argument("--dry-run", action="store_true", help="check it, and store nothing")
        parser.add_argument("--update", action="store_true", help="let it change stored values")
        parser.add_argument(
            "--twins",
            choices=TWINS,
            default="",
            help="whether rows that nearly match stored assessments correct them, or are added",
        )

    def handle(self, *, dry_run: bool, update: bool, twins: str, **options: Any) -> None:
        plan = import_plan.plan(self, read_rows(self.survey(**options)), Options(twins=twins))
        self._audit(plan)
        self.warn(plan.remarks.warnings)
        self.warn(_first_few(plan.kept))
        if not twins:
            self.warn(_first_few(plan.near_twins))
        if not plan.remarks.faults:
            self.warn(map(str, new_names.near_matches(self, plan.new_terms)))
            for sentence in new_names.in_sentences(plan.new_terms):
                self.note(sentence)
        plan.require(update=update)
        self._tenths = 0 if plan.new + plan.changed >= ROWS_WORTH_PROGRESS else 10
        if dry_run:
            for line in (*_first_few(plan.additions, MOST_LINES), *plan.change_lines):
                self.note(line)
            self.note("This was a dry run: nothing was stored.")
        elif plan.has_work:
            name = options["file"].name
            importing.apply_import(
                actor=self, plan=plan, update=update, file_name=name, report=self._report
            )
        self.stdout.write(f"{plan.new} new, {plan.unchanged} unchanged, {plan.changed} changed")

    def _audit(self, plan: import_plan.Plan) -> None:
        """These lines quote what is stored."""
        lines: list[Any] = [*plan.kept.first, *plan.near_twins.first, *plan.changes.first]
        if named := showing.ids_named(self, (each.patient_id for each in lines)):
            trail.record_read(actor=self, action="import_review.viewed", read=named)

    def _report(self, share: float) -> None:
        if int(10 * share) > self._tenths:
            self._tenths = int(10 * share)
            self.note(f"Storing: {self._tenths}0%")


def _first_few(lines: Lines[Any], most: int = 20) -> list[str]:
    sentences = [str(line) for line in sorted(lines.first)[:most]]
    if others := len(lines.first) + lines.more - len(sentences):
        sentences.append(f"There are {others:,} more like these.")
    return sentences
