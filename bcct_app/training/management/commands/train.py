import json
from argparse import ArgumentParser
from typing import Any

from django.core.management import CommandError

from bcct_app.core.commands import BaseCommand
from bcct_app.grading import versions
from bcct_app.training import runs
from bcct_app.training.plan import Method, Plan
from bcct_app.training.report import Report


class Command(BaseCommand):
    help = (
        "Train a model on the panel's and imported reference grades, and print its report. "
        "It grades no one until it is activated in the admin panel."
    )

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--method", choices=Method.values, default=Method.OSVM.value)
        parser.add_argument("--features", help="measures, such as lbc,scar,colour")
        parser.add_argument("--base", metavar="NAME", help="the model to adapt")
        parser.add_argument("--json", action="store_true", help="print the report as JSON")

    def handle(
        self, *, method: str, features: str | None, base: str | None, **options: Any
    ) -> None:
        plan = _plan(method, features, base)
        self._last_shown: tuple[int, str] | None = None
        # With no reader it names no patient: a command's output may end up in a log.
        report = Report(runs.train_here(actor=self, plan=plan, listener=self._show))
        if options["json"]:
            self.stdout.write(json.dumps(report.as_json(), indent=2))
        else:
            self.stdout.write(report.as_text())

    def _show(self, percent: int, message: str) -> None:
        if (step := (percent // 10, message)) != self._last_shown:
            self._last_shown = step
            self.note(f"{percent:3}% {message}")


def _plan(method: str, features: str | None, base: str | None) -> Plan:
    if method == Method.ADAPT:
        if base is None or features is not None:
            raise CommandError("--method adapt takes --base NAME, and no --features.", returncode=2)
        return Plan.to_adapt(versions.named(base))
    if base is not None:
        raise CommandError("--base goes with --method adapt.", returncode=2)
    if features is None:
        raise CommandError("--features is required, such as lbc,scar,colour.", returncode=2)
    return Plan(features.lower().replace(",", " ").split(), method)
