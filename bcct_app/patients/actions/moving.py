"""The step of a correction that takes an assessment to another visit or patient."""

from collections.abc import Collection

from bcct_app.core import hooks
from bcct_app.core.models import Conflict
from bcct_app.patients import centres
from bcct_app.patients.actions import judgements, records, steps, visits
from bcct_app.patients.actions.write import Write
from bcct_app.patients.fields import Values
from bcct_app.patients.models import Assessment, Patient, Visit


def takes_visit_along(assessment: Assessment, identifier: str) -> bool:
    """Whether moving it to another visit, of this patient, would move all that its visit holds."""
    # Withdrawn assessments may follow a corrected date, but never to another patient.
    if identifier == assessment.visit.patient.identifier:
        return not others_on_visit(assessment)
    return is_alone_on_visit(assessment)


def is_alone_on_visit(assessment: Assessment) -> bool:
    return not assessment.visit.assessments.exclude(pk=assessment.pk).exists()


def move_queries(assessment: Assessment, to: Patient) -> list[str]:
    """What someone has to confirm before it moves to this patient."""
    if to == assessment.visit.patient:
        return []
    return hooks.collect("move_queries", assessment, to)


def move(
    write: Write, assessment: Assessment, old: Values, changes: Values, confirmed: Collection[str]
) -> None:
    """A visit's only assessment takes the visit along. One of several takes what came with it."""
    new = {**old, **changes}
    visit, former_patient = assessment.visit, assessment.visit.patient
    day, label = new["assessed_on"], new["visit"]
    centre = centres.after_move(write.actor, former_patient)
    patient, _ = records.lock_or_create(
        actor=write.actor, identifier=new["patient_id"], centre=centre
    )
    for query in move_queries(assessment, patient):
        if query not in confirmed:
            raise Conflict(f"{query} Someone has to confirm that on the assessment's page.")
    target = patient.visits.filter(date=day, label=label).first()
    if target:
        require_vacancy(target, new["operator"], assessment)

    # The whole identity is kept, so that each patient's history can say which visit this was.
    if patient == former_patient:
        write.audit("assessment.corrected", assessment, patient, before=old, after=new)
    else:
        detail = {"before": old, "after": new, "other_patient": former_patient}
        write.audit("assessment.moved", assessment, patient, **detail)
        write.concern(former_patient)
        if patient.centre_id != former_patient.centre_id:
            write.leave_centre(assessment, former_patient.centre)
    assessment.operator = new["operator"]
    write.change(assessment)
    if target == visit:
        return
    if takes_visit_along(assessment, patient.identifier):
        assessment.save(update_fields=["operator"])
        moved = visits.relocate(write, visit, patient=patient, day=day, label=label)
        assessment.refresh_from_db()
        assessment.visit = moved
    else:
        judgements.take_away(write, assessment, others_on_visit(assessment))
        assessment.visit = target or steps.create_visit(write, patient, day, label)
        assessment.grade_overruled_at = None  # That panel judged the visit that it has left.
        judgements.bring(write, assessment)


def require_vacancy(visit: Visit, operator: str, newcomer: Assessment) -> None:
    if visit.assessments.live().filter(operator=operator).exclude(pk=newcomer.pk).exists():
        raise Conflict(
            "There is already an assessment with that patient, date, visit label and operator. "
            "Withdraw it first, or change one of the four."
        )


def others_on_visit(assessment: Assessment) -> list[Assessment]:
    """The other live assessments of its visit."""
    if assessment.visit.pk is None:
        return []
    return list(assessment.visit.assessments.live().exclude(pk=assessment.pk))
