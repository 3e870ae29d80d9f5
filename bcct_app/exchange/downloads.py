"""The export and its codebook, as files to download."""

import codecs
from collections.abc import Mapping
from dataclasses import dataclass
from typing import IO

from django.db.models import QuerySet

from bcct_app.core.filenames import download_name
from bcct_app.downloads.recipes import ChoiceGone, Progress, Recipe, more_than, records_of
from bcct_app.exchange import exporting
from bcct_app.grading import versions
from bcct_app.patients.forms import search
from bcct_app.patients.models import Patient, Term

MOST_AT_ONCE = 1000
MOST_AT_ONCE_WITH_LANDMARKS = 250


@dataclass(frozen=True)
class Assessments(Recipe):
    title = "Export of assessments"

    format: str
    rows: str
    model: str  # Its name, or empty for the stored grades.
    landmarks: bool
    coded: bool
    variables: bool = False
    # Either one patient, by her key, or those whom the list's filter chose.
    patient: int | None = None
    searched: str = ""
    entries: Mapping[str, int | None] | None = None

    @property
    def name(self) -> str:
        return download_name(self._stem, self.format)

    def is_long(self) -> bool:
        most = MOST_AT_ONCE_WITH_LANDMARKS if self.landmarks else MOST_AT_ONCE
        return more_than(most, records_of(self._patients()))

    def write(self, file: IO[bytes], progress: Progress) -> None:
        exporting.write_export(file, self._begin(file, progress))

    @property
    def _stem(self) -> str:
        return "assessments-coded" if self.coded else "assessments"

    def _begin(
        self, file: IO[bytes], progress: Progress, *, only_codebook: bool = False
    ) -> exporting.Export:
        if self.format == "csv":
            file.write(codecs.BOM_UTF8)  # Without it, Excel misreads accents.
        return exporting.export(
            actor=self.user,
            patients=self._patients(),
            format=self.format,
            rows=self.rows,
            model=versions.named(self.model) if self.model else None,
            landmarks=self.landmarks,
            coded=self.coded,
            variables=self.variables,
            only_codebook=only_codebook,
            progress=progress,
        )

    def _patients(self) -> QuerySet[Patient]:
        if self.patient is not None:
            return Patient.objects.visible_to(self.user).filter(pk=self.patient)
        entries = self.entries or {}
        keys = [key for key in entries.values() if key is not None]
        if Term.objects.filter(pk__in=keys).count() < len(keys):
            raise ChoiceGone  # Or it would pass for an export of nobody.
        return search.found_by(self.user, self.searched).filter(**entries)


class Codebook(Assessments):
    title = "Codebook"

    @property
    def name(self) -> str:
        return download_name(f"{self._stem}-codebook", "csv" if self.format == "csv" else "xlsx")

    def is_long(self) -> bool:
        """Only these choices have columns that depend on the rows."""
        return (self.landmarks or self.rows == "patient") and super().is_long()

    def write(self, file: IO[bytes], progress: Progress) -> None:
        table = self._begin(file, progress, only_codebook=True)
        exporting.write_codebook(file, table, as_workbook=self.format != "csv")
