"""Events with the names that their opaque ids now lead to, for the page and for the file."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from uuid import UUID

from django.utils import timezone

from bcct_app.accounts.models import ApiKey, User
from bcct_app.audit.models import Event
from bcct_app.audit.trail import Actor
from bcct_app.follow_up.models import Schedule
from bcct_app.grading.models import ModelVersion
from bcct_app.jobs.models import Job
from bcct_app.panels.models import Case, Panel, Round
from bcct_app.patients import variables
from bcct_app.patients.history import RecordEntry
from bcct_app.patients.models import Assessment, Patient, Term, Variable, Visit
from bcct_app.photographs.models import Photograph
from bcct_app.studies.models import Queue
from bcct_app.tables.writing import Row
from bcct_app.training.models import Run

COLUMNS = (
    *("event", "at", "actor", "action", "patient_id", "about", "values", "reason"),
    *("patient_uuid", "subject_uuid"),
)
# For each kind of subject: the relations that its name needs, and the name.
_NAMES = {
    User: ((), "Account {0}"),
    ApiKey: ((), "API key {0}"),
    Visit: ((), "{0.title}"),
    Assessment: (("visit",), "{0.title}"),
    Photograph: (("visit",), "{0.visit.title}"),
    Term: ((), "{0}"),
    Variable: ((), "Variable {0}"),
    Panel: ((), "Panel {0}"),
    Round: (("panel",), "{0} of panel {0.panel}"),
    Schedule: (("study",), "{0}"),
    Queue: ((), "Reading queue {0}"),
    # Not its number, which would stand next to the patient whose photograph the rater had opened.
    Case: (("panel",), "A case of panel {0.panel}"),
    ModelVersion: ((), "Model {0.name}"),
    Run: ((), "{0}"),
    Job: ((), "{0}"),
}


@dataclass(frozen=True)
class Line(RecordEntry):
    patient: Patient | None  # None too if she has been erased.
    about: str

    labels = RecordEntry.labels | {"is_active": "May sign in", "active": "Active models"}

    @property
    def row(self) -> Row:
        event = self.event
        return (
            event.pk,
            timezone.localtime(event.at).isoformat(timespec="milliseconds"),
            event.actor,
            event.action,
            self.patient.identifier if self.patient else "",
            self.about,
            "; ".join(self.changes),
            self.reason,
            str(event.patient or ""),
            str(event.subject or ""),
        )


def lines(
    actor: Actor, pages: Iterable[Sequence[Event]], of: Patient | None = None
) -> Iterator[Line]:
    visible = Patient.objects.visible_to(actor)
    merged: dict[UUID | None, Patient] = {}
    for patient in visible.exclude(merged_ids=[]):
        merged |= dict.fromkeys(map(UUID, patient.merged_ids), patient)
    defined = variables.defined()
    for events in pages:
        ids = {each.patient for each in events if each.patient}
        patients = merged | visible.in_bulk(ids, field_name="public_id")
        names = _names({each.subject for each in events if each.subject} - ids)
        for each in events:
            yield Line(each, defined, patients.get(each.patient), names.get(each.subject, ""))


def _names(ids: Collection[UUID]) -> dict[UUID | None, str]:
    return {
        row.public_id: name.format(row)
        for model, (relations, name) in _NAMES.items()
        for row in model._default_manager.filter(public_id__in=ids).prefetch_related(*relations)
    }
