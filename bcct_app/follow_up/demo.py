"""The demonstration's schedules, and invented patients whose dates are counted back from today."""

from datetime import timedelta
from typing import Any, NamedTuple

from django.db import transaction
from django.utils import timezone

from bcct_app.audit import trail
from bcct_app.follow_up import endings, schedules
from bcct_app.follow_up.models import Reason, Schedule
from bcct_app.follow_up.rule import add_months
from bcct_app.patients import terms
from bcct_app.patients.actions.assessments import record_assessment
from bcct_app.patients.actions.later_operations import add_operation
from bcct_app.patients.actions.records import register_patient
from bcct_app.patients.models import Patient, Source, Term

NOTE = "Synthetic patient"
FIRST_NUMBER = 301
STUDY_TIME_POINTS = "1 and 3 years"


class Invented(NamedTuple):
    months_ago: int  # When her radiotherapy ended.
    lbc: float | None = None  # At her visit a year later, if she came.
    ended: Reason | None = None
    had_mastectomy: bool = False


# In no study and with no reference grade, so that the trial's figures and training stay the same.
PATIENTS = [
    *(Invented(13), Invented(35, lbc=1.1), Invented(37, lbc=2.4), Invented(38, lbc=0.6)),  # Due.
    *(Invented(16), Invented(40, lbc=1.7), Invented(42, lbc=3.2)),  # Overdue.
    Invented(5),
    Invented(41, ended=Reason.MOVED_AWAY),
    Invented(36, had_mastectomy=True),
]


@transaction.atomic
def prepare(*, actor: trail.Actor) -> None:
    first = Patient.objects.visible_to(actor).filter(identifier=f"DEMO-{FIRST_NUMBER}")
    if Schedule.objects.exists() or first.exists():  # A visitor may have removed the schedules.
        return
    schedules.add_schedule(actor=actor)
    for study in Term.objects.filter(kind=Term.Kind.STUDY):
        schedules.add_schedule(actor=actor, study=study, points=STUDY_TIME_POINTS, window_months=2)
    listed = {kind: terms.names(kind) for kind in ("surgeon", "technique", "centre")}
    for number, invented in enumerate(PATIENTS, FIRST_NUMBER):
        under = {kind: names[number % len(names)] for kind, names in listed.items() if names}
        _store(actor, invented, {"patient_id": f"DEMO-{number}", **under})


def _store(actor: trail.Actor, invented: Invented, values: dict[str, Any]) -> None:
    treated_on = add_months(timezone.localdate(), -invented.months_ago)
    values |= {
        "treated_side": "left",
        "surgery_date": treated_on - timedelta(days=90),
        "radiotherapy_end": treated_on,
    }
    if invented.lbc is not None:
        visit = {"visit": "year 1", "assessed_on": treated_on + timedelta(days=375), "notes": NOTE}
        measures = {"lbc": invented.lbc, "scar": 1, "colour": 1}
        record_assessment(actor=actor, values=values | visit | measures, grade_source=Source.IMPORT)
        return
    patient, _ = register_patient(actor=actor, values=values)
    later = treated_on + timedelta(days=300)
    if invented.ended:
        endings.end_follow_up(actor=actor, patient=patient, reason=invented.ended, date=later)
    if invented.had_mastectomy:
        add_operation(actor=actor, patient=patient, procedure="mastectomy", date=later)
