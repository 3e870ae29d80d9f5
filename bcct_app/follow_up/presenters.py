"""Where each patient stands, in a clinician's words."""

from collections.abc import Sequence
from dataclasses import dataclass

from django.utils.formats import date_format

from bcct_app.audit.trail import Actor
from bcct_app.follow_up import register, time_points
from bcct_app.follow_up.models import Ending
from bcct_app.follow_up.register import Entry
from bcct_app.follow_up.rule import State
from bcct_app.patients.models import Patient

_NAMES = {
    State.DUE: "Due",
    State.OVERDUE: "Overdue",
    State.NOT_YET_DUE: "Not yet due",
    State.DONE: "Follow-up complete",
    State.ENDED: "Follow-up ended",
    State.MASTECTOMY: "Mastectomy",
    State.BOTH_BREASTS: "Surgery to both breasts",
    State.NO_SCHEDULE: "No schedule",
    State.NO_SURGERY_DATE: "No date of surgery",
    State.LAPSED: "Long overdue",
}
_DETAILS = {
    State.DUE: "Visit at {point}, by {due_until}",
    State.OVERDUE: "Visit at {point}, was due by {due_until}",
    State.NOT_YET_DUE: "Visit at {point}, from {due_from}",
    State.LAPSED: "Visit at {point}, was due by {due_until}",
}


def name_of(state: State) -> str:
    return _NAMES[state]


@dataclass(frozen=True)
class Line:
    patient: Patient
    entry: Entry
    ending: Ending | None
    has_undated_visit: bool

    @property
    def name(self) -> str:
        return name_of(self.entry.state)

    @property
    def detail(self) -> str:
        if self.ending:
            return self.ending.in_words
        point = self.entry.point
        if point is None:
            return ""
        return _DETAILS[self.entry.state].format(
            point=time_points.in_words([point.months]),
            due_from=date_format(point.due_from),
            due_until=date_format(point.due_until),
        )

    @property
    def under(self) -> list[str]:
        """Whose patient she is."""
        her = self.patient
        return [term.name for term in (her.surgeon, her.centre, her.study) if term]

    @property
    def is_waiting_with_undated_visit(self) -> bool:
        """She may be listed only for want of its date."""
        return self.has_undated_visit and self.entry.state in (State.DUE, State.OVERDUE)

    @property
    def is_seen_since_ending(self) -> bool:
        last_seen = self.entry.case.last_seen
        return bool(self.ending and last_seen and last_seen > self.ending.date)


def line_of(actor: Actor, patient: Patient) -> Line | None:
    hers = Patient.objects.visible_to(actor).filter(pk=patient.pk)
    return next(iter(lines(actor, register.entries(actor, hers))), None)


def lines(actor: Actor, entries: Sequence[Entry]) -> list[Line]:
    """Anyone who has just been merged or erased is passed over."""
    keys = [each.key for each in entries]
    visible = Patient.objects.visible_to(actor)
    patients = visible.select_related("study", "centre", "surgeon").in_bulk(keys)
    endings = Ending.objects.visible_to(actor).filter(patient__in=keys)
    ended = {each.patient_id: each for each in endings}
    visits = register.attended(actor).filter(patient__in=keys, date=None)
    undated = set(visits.values_list("patient", flat=True))
    return [
        Line(patients[each.key], each, ended.get(each.key), each.key in undated)
        for each in entries
        if each.key in patients
    ]
