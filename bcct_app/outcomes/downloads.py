"""The reports as files to download. Each reads its form again, from the query of its address."""

from dataclasses import dataclass
from typing import IO

from django.db.models import QuerySet
from django.http import QueryDict

from bcct_app.audit import trail
from bcct_app.core.filenames import download_name
from bcct_app.downloads.recipes import ChoiceGone, Progress, Recipe, more_than, records_of, valid
from bcct_app.outcomes import files
from bcct_app.outcomes.bcct_core import BcctCoreComparison
from bcct_app.outcomes.dated_form import DatedForm
from bcct_app.outcomes.forms import BaselineForm, ComparisonForm, OverviewForm, QuestionForm
from bcct_app.outcomes.own_view.forms import OwnViewForm, SheetForm
from bcct_app.outcomes.own_view.sheet import Sheet
from bcct_app.patients.models import Patient
from bcct_app.reports.blocks import Section

MOST_AT_ONCE = 10_000
_FORMS = {
    form.report_class.name: form
    for form in (OverviewForm, ComparisonForm, BaselineForm, OwnViewForm)
}


@dataclass(frozen=True)
class _OfQuestion(Recipe):
    report: str  # Its name.
    query: str

    def is_long(self) -> bool:
        return _are_many(self._form().subset.patients(self.user))

    def _form(self) -> QuestionForm:
        return valid(_FORMS[self.report](QueryDict(self.query), self.user))


@dataclass(frozen=True)
class Figures(_OfQuestion):
    title = "Outcomes report"

    section: str  # Empty for all of them.
    kind: str

    @property
    def name(self) -> str:
        stem = "-".join(filter(None, (self.report, self.section)))
        return _name(stem, self.kind)

    def write(self, file: IO[bytes], progress: Progress) -> None:
        report = self._form().report()
        if self.section and self.section not in report.parts:
            raise ChoiceGone
        sections = report.sections(self.section)
        progress(1, 2)
        file.write(_figures(self.user, report.title, sections, self.kind))


@dataclass(frozen=True)
class Rows(_OfQuestion):
    title = "Export of the patients behind a figure"

    figure: str

    @property
    def name(self) -> str:
        return _name("patients", "csv")

    def write(self, file: IO[bytes], progress: Progress) -> None:
        report = self._form().report()
        if not (group := report.behind(self.figure)):
            raise ChoiceGone
        progress(1, 2)
        file.write(files.export_rows(actor=self.user, report=report, results=group.results))


class Bundle(_OfQuestion):
    title = "Outcomes report, with its rows and model"

    @property
    def name(self) -> str:
        return _name(self.report, "zip")

    def write(self, file: IO[bytes], progress: Progress) -> None:
        file.write(files.export_bundle(actor=self.user, report=self._form().report()))


@dataclass(frozen=True)
class BcctCoreFigures(Recipe):
    title = BcctCoreComparison.title

    query: str
    kind: str

    @property
    def name(self) -> str:
        return _name(BcctCoreComparison.name, self.kind)

    def is_long(self) -> bool:
        return _are_many(self._form().subset.patients(self.user))

    def write(self, file: IO[bytes], progress: Progress) -> None:
        form = self._form()
        report = BcctCoreComparison(self.user, form.subset, form.seen)
        sections = report.sections()
        progress(1, 2)
        file.write(_figures(self.user, report.title, sections, self.kind))

    def _form(self) -> DatedForm:
        return valid(DatedForm(QueryDict(self.query), self.user))


@dataclass(frozen=True)
class PatientSheet(Recipe):
    title = "Sheet for a patient"

    query: str

    @property
    def name(self) -> str:
        return _name("sheet-for-a-patient", "pdf")

    def is_long(self) -> bool:
        return _are_many(self._form().subset.patients(self.user))

    def write(self, file: IO[bytes], progress: Progress) -> None:
        from bcct_app.reports import pdf

        rows, footer = self._form().sheet().printed(), files.footer(self.user)
        progress(1, 2)
        file.write(pdf.render_sheet(title=Sheet.title, rows=rows, footer=footer, zoom=1.2))
        _audit(self.user, "pdf")

    def _form(self) -> SheetForm:
        return valid(SheetForm(QueryDict(self.query), self.user))


def _are_many(patients: QuerySet[Patient]) -> bool:
    return more_than(MOST_AT_ONCE, records_of(patients))


def _figures(actor: trail.Actor, title: str, sections: list[Section], kind: str) -> bytes:
    write = files.as_pdf if kind == "pdf" else files.as_csv
    content = write(actor, title, sections)
    _audit(actor, kind)
    return content


def _audit(actor: trail.Actor, kind: str) -> None:
    trail.record_read(actor=actor, action="outcomes.downloaded", after={"format": kind})


def _name(stem: str, extension: str) -> str:
    return download_name(stem.replace("_", "-"), extension)
