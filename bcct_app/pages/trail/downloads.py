"""The trail as a file to download."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import IO
from uuid import UUID

from django.utils import timezone

from bcct_app.audit import trail
from bcct_app.downloads.recipes import ChoiceGone, Progress, Recipe, more_than, valid, write_csv
from bcct_app.pages.trail import selection
from bcct_app.pages.trail.lines import COLUMNS, lines, named_in
from bcct_app.patients.models import Patient
from bcct_app.tables.writing import Row

MOST_AT_ONCE = 5000
READ_AT_ONCE = 900


@dataclass(frozen=True)
class Trail(Recipe):
    title = "Audit trail"

    patient: int | None  # Her key, or None for the whole trail.
    chosen: dict[str, str]  # The filter's data.

    @property
    def name(self) -> str:
        return f"audit-trail-{timezone.localdate()}.csv"

    def is_long(self) -> bool:
        events = selection.chosen_events(self.user, self._patient(), self._form())
        return more_than(MOST_AT_ONCE, events)

    def write(self, file: IO[bytes], progress: Progress) -> None:
        patient, form = self._patient(), self._form()
        named: set[UUID] = set()
        write_csv(file, self._rows(patient, form, named, progress))
        trail.record_read(
            actor=self.user,
            action="audit_trail.downloaded",
            subject=patient,
            patient=patient,
            after=form.chosen,
            read=named,
        )

    def _rows(
        self,
        patient: Patient | None,
        form: selection.TrailFilter,
        named: set[UUID],
        progress: Progress,
    ) -> Iterator[Row]:
        """It adds to `named` the patients whom the rows show."""
        yield COLUMNS
        events = selection.chosen_events(self.user, patient, form)
        total, pages = events.count(), selection.pages(events, READ_AT_ONCE)
        for done, line in enumerate(lines(self.user, pages, of=patient)):
            if done % READ_AT_ONCE == 0:
                progress(done, total)
            named |= named_in([line], besides=patient)
            yield line.row

    def _form(self) -> selection.TrailFilter:
        return valid(selection.TrailFilter(self.chosen, self._patient()))

    def _patient(self) -> Patient | None:
        if self.patient is None:
            return None
        try:
            return Patient.objects.visible_to(self.user).get(pk=self.patient)
        except Patient.DoesNotExist:
            raise ChoiceGone from None
