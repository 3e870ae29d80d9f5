"""Recording, correcting, moving and withdrawing assessments, from flat values."""

from collections.abc import Mapping
from typing import Any

from django.db import transaction
from django.utils import timezone

from bcct_app.audit import trail
from bcct_app.core.models import Conflict
from bcct_app.patients import fields, terms
from bcct_app.patients.actions import records, visits
from bcct_app.patients.actions.storing import store
from bcct_app.patients.entries import Stored
from bcct_app.patients.models import Assessment, Source, Visit
from bcct_app.patients.predictions import record_changed


class AlreadyStored(Conflict):
    def __init__(self, assessment: Assessment) -> None:
        super().__init__(
            "This patient already has an assessment with that date, visit label and operator, "
            "and its values differ. Correct that one, or change one of the three.",
            code="already_stored",
        )
        self.assessment = assessment


@transaction.atomic
def record_assessment(
    *, actor: trail.Actor, values: Mapping[str, Any], grade_source: Source
) -> tuple[Assessment, bool]:
    """Store and grade an assessment, creating its patient and visit if they are new.

    Returns it and whether it is new: sending the same values twice stores them once. It fills
    blanks on the patient and the visit, but a value that contradicts a stored one is a Conflict.
    """
    lists = terms.Lists(adding=True)
    values = fields.clean({**dict.fromkeys(fields.IDENTITY), **values})
    given = fields.filled(lists.respell(values))
    records.lock_or_create(actor=actor, identifier=given["patient_id"])
    entry = Stored([given["patient_id"]]).compare(given, grade_source)

    if entry.assessment:
        if entry.changes.keys() - {"grade_source"}:
            raise AlreadyStored(entry.assessment)
        if entry.changes:
            store(actor=actor, entries=[entry], lists=lists)
        return Assessment.objects.get(pk=entry.assessment.pk), False
    fields.refuse_overwriting(entry.overwritten)
    entry.check_dates()
    (assessment,) = store(actor=actor, entries=[entry], lists=lists)
    return assessment, True


@transaction.atomic
def correct_assessment(
    *,
    actor: trail.Actor,
    assessment: Assessment,
    revision: int,
    values: Mapping[str, Any],
    reason: str,
    grade_source: Source | None = None,
) -> Assessment:
    """Set the values given, where an empty one clears its field.

    A new `patient_id`, `assessed_on` or `visit` moves the assessment. Without a `grade_source`, a
    mended grade keeps the source that it had, and a first one is a clinician's.
    """
    values = terms.respell(fields.clean(values, allowed=fields.OF_ASSESSMENT))
    reason = fields.clean_reason(reason)
    assessment = lock(assessment, revision)
    if assessment.withdrawn_at:
        raise Conflict("This assessment has been withdrawn. Reinstate it before correcting it.")
    before = fields.assessment_values(assessment)
    changes = fields.corrections(values, before)
    visit, former_patient = assessment.visit, assessment.visit.patient
    is_imported = visit.grade_source == Source.IMPORT
    source = grade_source or (Source.IMPORT if is_imported else Source.CLINICIAN)
    moves = changes.keys() & {"patient_id", "assessed_on", "visit"}
    if not moves and visit.is_confirmed_by(values.get("grade"), source):
        before["grade_source"], changes["grade_source"] = visit.grade_source, source.value
    if not changes:
        return assessment

    if moves and fields.pick(changes, fields.JUDGEMENTS):
        raise Conflict(
            "A grade or an opinion belongs to the visit. Save that change first, then move it."
        )
    if fields.pick(changes, fields.IDENTITY):
        _move(actor, assessment, before | changes)
    visit = assessment.visit
    visits.judge(visit, changes, source=source)
    for name, value in fields.pick(changes, fields.FINDINGS).items():
        setattr(assessment, name, value)
    assessment.save()
    only_findings = changes.keys() <= {*fields.FINDINGS}
    touched = (
        visit.assessments.filter(pk=assessment.pk) if only_findings else visit.assessments.all()
    )
    record_changed(visit.patient, touched)

    moved = visit.patient != former_patient
    _audit(
        actor,
        "assessment.moved" if moved else "assessment.corrected",
        assessment,
        other_patient=former_patient if moved else None,
        before=fields.pick(before, changes),
        after=changes,
        reason=reason,
    )
    return Assessment.objects.get(pk=assessment.pk)


@transaction.atomic
def withdraw_assessment(
    *, actor: trail.Actor, assessment: Assessment, revision: int, reason: str
) -> None:
    """Keep it on record, but out of every grade, list, export and model."""
    _set_withdrawn(actor, lock(assessment, revision), reason, withdrawn=True)


@transaction.atomic
def reinstate_assessment(
    *, actor: trail.Actor, assessment: Assessment, revision: int, reason: str
) -> None:
    assessment = lock(assessment, revision)
    _require_vacancy(assessment.visit, assessment.operator, assessment)
    _set_withdrawn(actor, assessment, reason, withdrawn=False)


def lock(assessment: Assessment, revision: int) -> Assessment:
    """A fresh copy, under its patient's lock, provided that it is as the caller saw it."""
    records.lock(assessment.visit.patient)
    assessment = Assessment.objects.select_related("visit__patient").get(pk=assessment.pk)
    assessment.require_revision(revision)
    return assessment


def _move(actor: trail.Actor, assessment: Assessment, to: Mapping[str, Any]) -> None:
    """A visit's only assessment takes the visit along, with its grade and all else it holds."""
    visit, day, label = assessment.visit, to["assessed_on"], to["visit"]
    patient, _ = records.lock_or_create(actor=actor, identifier=to["patient_id"])
    if target := patient.visits.filter(date=day, label=label).first():
        _require_vacancy(target, to["operator"], assessment)
    assessment.operator = to["operator"]
    if target == visit:
        return
    if visits.takes_visit_along(assessment, patient.identifier):
        assessment.save(update_fields=["operator"])
        assessment.visit = visits.relocate(visit, patient=patient, day=day, label=label)
    else:
        assessment.visit = target or patient.visits.create(date=day, label=label)


def _require_vacancy(visit: Visit, operator: str, newcomer: Assessment) -> None:
    if visit.assessments.live().filter(operator=operator).exclude(pk=newcomer.pk).exists():
        raise Conflict(
            "There is already an assessment with that patient, date, visit label and operator. "
            "Withdraw it first, or change one of the four."
        )


def _set_withdrawn(
    actor: trail.Actor, assessment: Assessment, reason: str, *, withdrawn: bool
) -> None:
    reason = fields.clean_reason(reason)
    if withdrawn == bool(assessment.withdrawn_at):
        raise Conflict(f"This assessment is {'already' if withdrawn else 'not'} withdrawn.")
    row = Assessment.objects.filter(pk=assessment.pk)
    row.update(withdrawn_at=timezone.now() if withdrawn else None)
    record_changed(assessment.visit.patient, row)
    action = "assessment.withdrawn" if withdrawn else "assessment.reinstated"
    _audit(actor, action, assessment, reason=reason)


def _audit(actor: trail.Actor, action: str, assessment: Assessment, **detail: Any) -> None:
    patient = assessment.visit.patient
    trail.record(actor=actor, action=action, subject=assessment, patient=patient, **detail)
