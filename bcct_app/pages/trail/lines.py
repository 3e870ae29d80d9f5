"""Events with the names that their opaque ids now lead to, for the page and for the file."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from uuid import UUID

from django.utils import timezone

from bcct_app.accounts.models import ApiKey, User
from bcct_app.audit.models import Event
from bcct_app.audit.trail import Actor
from bcct_app.audit.wording import action_for_her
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
    is_shared: bool = False  # On one patient's trail, whether it held her among others.

    labels = RecordEntry.labels | {"is_active": "May sign in", "active": "Active models"}

    @property
    def action(self) -> str:
        return action_for_her(self.event.action) if self.is_shared else super().action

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
    """`of` is the patient whose trail they are, if they are one's."""
    visible, merged = Patient.objects.visible_to(actor), merged_into(actor)
    defined = variables.defined()
    for events in pages:
        ids = {each.patient for each in events if each.patient}
        patients = merged | visible.in_bulk(ids, field_name="public_id")
        names = _names({each.subject for each in events if each.subject} - ids)
        for each in events:
            about = names.get(each.subject, "")
            if of and each.patient is None:
                yield Line(each, defined, of, about, is_shared=True)
            else:
                yield Line(each, defined, patients.get(each.patient), about)


def merged_into(actor: Actor) -> dict[UUID | None, Patient]:
    """By the id of each record that was merged away, the patient who has it now."""
    merged: dict[UUID | None, Patient] = {}
    for patient in Patient.objects.visible_to(actor).exclude(merged_ids=[]):
        merged |= dict.fromkeys(map(UUID, patient.merged_ids), patient)
    return merged


def named_in(found: Iterable[Line], besides: Patient | None) -> set[UUID]:
    """The patients whom these lines show, for their own trails."""
    named: set[UUID] = set()
    for line in found:
        if line.patient:
            named.update(filter(None, (line.patient.public_id, line.event.other_patient)))
    if besides:
        named -= {besides.public_id, *map(UUID, besides.merged_ids)}
    return named


def _names(ids: Collection[UUID]) -> dict[UUID | None, str]:
    return {
        row.public_id: name.format(row)
        for model, (relations, name) in _NAMES.items()
        for row in model._default_manager.filter(public_id__in=ids).prefetch_related(*relations)
    }
