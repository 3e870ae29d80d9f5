"""The agreement's files, to download."""

from dataclasses import dataclass
from typing import IO

from bcct_app.core.filenames import download_name
from bcct_app.downloads.recipes import ChoiceGone, Progress, Recipe, more_than
from bcct_app.studies.agreement import files
from bcct_app.studies.agreement.report import Report
from bcct_app.studies.blinding import is_blinded
from bcct_app.studies.models import Queue, Reading

MOST_AT_ONCE = 1000  # Readings.


@dataclass(frozen=True)
class _OfQueue(Recipe):
    title = "Observer agreement"

    queue: int

    def is_long(self) -> bool:
        readings = Reading.objects.visible_to(self.user).done().filter(case__queue=self.queue)
        return more_than(MOST_AT_ONCE, readings)

    def is_withheld(self) -> bool:
        queue = Queue.objects.filter(pk=self.queue).first()
        return queue is None or is_blinded(self.user, queue)

    def _report(self) -> Report:
        return Report(self.user, Queue.objects.get(pk=self.queue))


@dataclass(frozen=True)
class AgreementFile(_OfQueue):
    which: str  # One of `files.FILES`.

    @property
    def name(self) -> str:
        return download_name(*f"agreement-{self.which}".split("."))

    def write(self, file: IO[bytes], progress: Progress) -> None:
        file.write(files.export(actor=self.user, report=self._report(), name=self.which))


@dataclass(frozen=True)
class ComparisonPdf(_OfQueue):
    comparison: str  # Its name.

    @property
    def name(self) -> str:
        return download_name(f"agreement-{self.comparison}", "pdf")

    def write(self, file: IO[bytes], progress: Progress) -> None:
        report = self._report()
        if self.comparison not in report.comparisons:
            raise ChoiceGone
        chosen = report.comparisons[self.comparison]
        file.write(files.export_comparison(actor=self.user, report=report, comparison=chosen))
