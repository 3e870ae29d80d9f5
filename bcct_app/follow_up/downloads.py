"""The list of who is due, as a file to download."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import IO

from django.db.models import QuerySet

from bcct_app.audit import trail
from bcct_app.core.filenames import download_name
from bcct_app.downloads.recipes import Progress, Recipe, more_than, valid, write_csv
from bcct_app.follow_up import presenters, register
from bcct_app.follow_up.forms import ListFilter
from bcct_app.follow_up.presenters import Line
from bcct_app.follow_up.rule import State
from bcct_app.patients import showing
from bcct_app.patients.models import Patient
from bcct_app.tables.writing import Row

MOST_AT_ONCE = 5000
READ_AT_ONCE = 900
COLUMNS = (
    *("patient_id", "study", "centre", "surgeon", "follow_up", "time_point_months"),
    *("due_from", "due_until", "last_seen", "ended_because", "ended_on"),
)


@dataclass(frozen=True)
class FollowUpList(Recipe):
    """Everyone whom the filter chose, in whatever state."""

    title = "Follow-up list"

    chosen: dict[str, str]  # The filter's data.

    @property
    def name(self) -> str:
        return download_name("follow-up", "csv")

    def is_long(self) -> bool:
        return more_than(MOST_AT_ONCE, self._patients())

    def write(self, file: IO[bytes], progress: Progress) -> None:
        found = register.in_order(register.entries(self.user, self._patients()), *State)
        trail.record_read(
            actor=self.user,
            action="follow_up.exported",
            after={"patients": len(found)},
            read=showing.ids_of(self.user, (each.key for each in found)),
        )
        write_csv(file, self._rows(found, progress))

    def _patients(self) -> QuerySet[Patient]:
        return valid(ListFilter(self.chosen, actor=self.user)).patients()

    def _rows(self, found: list[register.Entry], progress: Progress) -> Iterator[Row]:
        yield COLUMNS
        for first in range(0, len(found), READ_AT_ONCE):
            progress(first, len(found))
            yield from map(_row, presenters.lines(self.user, found[first : first + READ_AT_ONCE]))


def _row(line: Line) -> Row:
    her, point, ending = line.patient, line.entry.point, line.ending
    names = [str(term or "") for term in (her.study, her.centre, her.surgeon)]
    visit = (point.months, point.due_from, point.due_until) if point else (None, None, None)
    ended = (ending.reason, ending.date) if ending else (None, None)
    return (her.identifier, *names, line.entry.state, *visit, line.entry.case.last_seen, *ended)
