"""A patient's history: the events of the audit trail that concern her, in words."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from typing import Any
from uuid import UUID

from bcct_app.audit.models import Detail, Event
from bcct_app.audit.trail import Actor
from bcct_app.audit.wording import Entry, decoded
from bcct_app.patients import variables, wording
from bcct_app.patients.models import Patient, Variable, Visit

_ABOUT_A_VISIT = ("assessment.", "visit.", "photograph.")


@dataclass(frozen=True)
class RecordEntry(Entry):
    """An event whose values may be those of a patient's record."""

    variables: Mapping[str, Variable]

    labels = wording.LABELS

    def label_of(self, name: str) -> str:
        if name in self.variables:
            return self.variables[name].label
        return super().label_of(name)

    def in_words(self, name: str, value: Any, digits: int) -> str:
        if name in self.variables and value is not None:
            return self.variables[name].in_words(value)
        return decoded(name, value) or wording.in_words(name, value, digits)

    def summary_of_change(self, name: str, before: Any, after: Any) -> str:
        if name == "landmarks" and before and after:
            return wording.change_of_marking(before, after)
        return ""


@dataclass(frozen=True)
class HistoryEntry(RecordEntry):
    visit: str  # Empty if the event is about her whole record.


class WithheldEntry(HistoryEntry):
    """An event that also concerns a patient beyond the reader's limit."""

    @property
    def reason(self) -> str:
        return ""

    def _changes(self, *_: Any) -> Iterator[str]:
        yield "Not shown: it concerns a record outside your centres."


def ids_in_trail(patient: Patient) -> list[UUID]:
    """Every id under which the audit trail knows her, whoever her records first belonged to."""
    assessed = patient.visits.filter(assessments__isnull=False)
    return [
        patient.public_id,
        *map(UUID, patient.merged_ids),
        *patient.visits.values_list("public_id", flat=True),
        *assessed.values_list("assessments__public_id", flat=True),
    ]


def entries(actor: Actor, patient: Patient, events: Sequence[Event]) -> list[HistoryEntry]:
    names: dict[UUID | None, str] = {}
    for visit in patient.visits.prefetch_related("assessments"):
        names[visit.public_id] = visit.title
        for assessment in visit.assessments.all():
            names[assessment.public_id] = assessment.title
    defined = variables.defined()
    beyond = _beyond_the_limit(actor, patient, events)
    shown: list[HistoryEntry] = []
    for event in events:
        title = names.get(event.subject, "")
        if beyond.isdisjoint((event.patient, event.other_patient)):
            shown.append(HistoryEntry(event, defined, title or _as_then(actor, event)))
        else:
            shown.append(WithheldEntry(event, defined, title))
    return shown


def others_in(actor: Actor, patient: Patient, events: Sequence[Event]) -> set[UUID]:
    """The other patients whom these entries name: a record has moved between her and them."""
    named = _patients_of(events) - {patient.public_id}
    visible = Patient.objects.visible_to(actor).filter(public_id__in=named)
    return set(visible.values_list("public_id", flat=True))


def _patients_of(events: Sequence[Event]) -> set[UUID]:
    return {each for event in events for each in (event.patient, event.other_patient) if each}


def _beyond_the_limit(actor: Actor, patient: Patient, events: Sequence[Event]) -> set[UUID]:
    """An assessment may have moved between her and a patient whom the reader cannot see."""
    if not actor.limited_to:
        return set()
    named = _patients_of(events)
    visible = Patient.objects.visible_to(actor).filter(public_id__in=named)
    return named - {*visible.values_list("public_id", flat=True), *map(UUID, patient.merged_ids)}


def _as_then(actor: Actor, event: Event) -> str:
    """The visit as the trail last named it, where the event's subject is not on her page now."""
    if not event.action.startswith(_ABOUT_A_VISIT):
        return ""
    so_far = Detail.objects.filter(event__subject=event.subject, event__lte=event.pk)
    if actor.limited_to:  # It may once have been another centre's.
        so_far = so_far.filter(event__patient=event.patient)
    for detail in so_far.order_by("-pk"):
        values = detail.after
        if detail.pk == event.pk:
            values = values | detail.before
        day, label = values.get("assessed_on"), values.get("visit", "")
        if day or label:
            return Visit(date=date.fromisoformat(day) if day else None, label=label).title
    return "Since moved or removed"
