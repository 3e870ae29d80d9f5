"""The trail as a file to download."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import IO

from django.utils import timezone

from bcct_app.audit import trail
from bcct_app.downloads.recipes import ChoiceGone, Progress, Recipe, more_than, valid, write_csv
from bcct_app.pages.trail import selection
from bcct_app.pages.trail.lines import COLUMNS, lines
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
        trail.record_read(
            actor=self.user,
            action="audit_trail.downloaded",
            subject=patient,
            patient=patient,
            after=form.chosen,
        )
        write_csv(file, self._rows(selection.chosen_events(self.user, patient, form), progress))

    def _rows(self, events: selection.Events, progress: Progress) -> Iterator[Row]:
        yield COLUMNS
        total = events.count()
        for done, line in enumerate(lines(self.user, selection.pages(events, READ_AT_ONCE))):
            if done % READ_AT_ONCE == 0:
                progress(done, total)
            yield line.row

    def _form(self) -> selection.TrailFilter:
        return valid(selection.TrailFilter(self.chosen))

    def _patient(self) -> Patient | None:
        if self.patient is None:
            return None
        try:
            return Patient.objects.visible_to(self.user).get(pk=self.patient)
        except Patient.DoesNotExist:
            raise ChoiceGone from None
