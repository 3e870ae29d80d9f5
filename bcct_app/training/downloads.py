"""A run's report, as files to download."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import IO
from uuid import UUID

from bcct_app.audit import trail
from bcct_app.downloads.recipes import Progress, Recipe, more_than, write_csv
from bcct_app.training.models import Run
from bcct_app.training.report import Report, one_page, patients

MOST_AT_ONCE = 10_000


@dataclass(frozen=True)
class _OfRun(Recipe):
    title = "A model's report"

    run: int

    def is_long(self) -> bool:
        return more_than(MOST_AT_ONCE, self._report().run.cases.all())

    def _report(self) -> Report:
        return Report(Run.objects.select_related("model").get(pk=self.run), reader=self.user)

    def _name(self, extension: str) -> str:
        report = self._report()
        return f"{report.model.name}-{report.run.kind}.{extension}"

    def _audit(self, run: Run, format: str, named: Iterable[UUID] = ()) -> None:
        after = {"format": format}
        trail.record_read(
            actor=self.user, action="report.downloaded", subject=run, after=after, read=named
        )


class ReportPdf(_OfRun):
    @property
    def name(self) -> str:
        return self._name("pdf")

    def write(self, file: IO[bytes], progress: Progress) -> None:
        report = self._report()
        file.write(report.as_pdf())
        self._audit(report.run, "pdf", patients.ids_in_report(self.user, report.run))


class SummaryPdf(_OfRun):
    @property
    def name(self) -> str:
        return f"{self._report().model.name}-summary.pdf"

    def write(self, file: IO[bytes], progress: Progress) -> None:
        report = self._report()
        file.write(one_page.as_pdf(report))
        self._audit(report.run, "pdf")


class CasesCsv(_OfRun):
    @property
    def name(self) -> str:
        return self._name("csv")

    def write(self, file: IO[bytes], progress: Progress) -> None:
        run = self._report().run
        write_csv(file, patients.csv_rows(self.user, run))
        self._audit(run, "csv", patients.ids_in_csv(self.user, run))
