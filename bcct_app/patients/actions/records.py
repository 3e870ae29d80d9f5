"""Writes to a patient's own record. Every write about a patient starts by locking her row."""

from collections.abc import Mapping
from typing import Any

from django.db import IntegrityError, transaction

from bcct_app.audit import trail
from bcct_app.audit.models import Detail
from bcct_app.core.models import Conflict
from bcct_app.patients import fields, terms
from bcct_app.patients.models import Patient
from bcct_app.patients.predictions import record_changed


def lock(patient: Patient) -> Patient:
    """A fresh copy that no one else can change until this transaction ends."""
    try:
        return Patient.objects.select_for_update().get(pk=patient.pk)
    except Patient.DoesNotExist:
        raise Conflict("This patient has just been merged or erased. Find her again.") from None


def lock_or_create(*, actor: trail.Actor, identifier: str) -> tuple[Patient, bool]:
    patient, created = Patient.objects.select_for_update().get_or_create(identifier=identifier)
    if created:
        audit_creation(actor, patient, {"patient_id": identifier})
    return patient, created


@transaction.atomic
def register_patient(*, actor: trail.Actor, values: Mapping[str, Any]) -> tuple[Patient, bool]:
    """Store a patient ahead of her first assessment. Returns her and whether she is new.

    As with an assessment, it fills blanks, but a value that contradicts a stored one is a Conflict.
    """
    values = fields.clean({"patient_id": None, **values}, allowed=fields.OF_PATIENT)
    given = fields.filled(terms.respell(values))
    patient, is_new = lock_or_create(actor=actor, identifier=given["patient_id"])
    stored = fields.patient_values(patient)
    changes = fields.differing(given, stored)
    fields.refuse_overwriting(fields.filled(fields.pick(stored, changes)))
    change_patient(actor=actor, patient=patient, changes=changes)
    if is_new and not changes:
        record_changed(patient)
    return patient, is_new


@transaction.atomic
def correct_patient(
    *, actor: trail.Actor, patient: Patient, revision: int, values: Mapping[str, Any], reason: str
) -> Patient:
    """Set her identifier or treatment. A reason is needed unless only blanks are filled in."""
    values = terms.respell(fields.clean(values, allowed=fields.OF_PATIENT))
    patient = lock(patient)
    patient.require_revision(revision)
    stored = fields.patient_values(patient)
    changes = fields.differing(values, stored)
    if reason or fields.filled(fields.pick(stored, changes)):
        reason = fields.clean_reason(reason)
    change_patient(actor=actor, patient=patient, changes=changes, reason=reason)
    return patient


def change_patient(
    *, actor: trail.Actor, patient: Patient, changes: Mapping[str, Any], reason: str = ""
) -> None:
    """Save clean values to a locked patient, audit them, and grade her again."""
    if not changes:
        return
    before = fields.pick(fields.patient_values(patient), changes)
    for name, value in changes.items():
        if name in fields.LISTED:
            value = terms.term(name, value)
        setattr(patient, "identifier" if name == "patient_id" else name, value)
    fields.check_treatment(patient)
    if "surgery_date" in changes:
        later = patient.operations.values_list("date", flat=True)
        fields.check_surgery_comes_first(patient.surgery_date, later)
    try:
        with transaction.atomic():
            patient.save_revision()
    except IntegrityError:
        fault = "Another patient has that identifier. If they are one person, merge the records."
        raise Conflict({"patient_id": fault}) from None
    audit_change(actor, patient, before=before, after=changes, reason=reason)
    record_changed(patient)


def former_identifiers() -> set[str]:
    """Those that were corrected or merged away. Only the trail has them, until she is erased."""
    mends = Detail.objects.filter(event__action__in=("patient.corrected", "patient.merged"))
    befores = mends.filter(before__has_key="patient_id").values_list("before", flat=True)
    return {before["patient_id"] for before in befores}


def audit_creation(
    actor: trail.Actor, patient: Patient, values: Mapping[str, Any], **more: Any
) -> None:
    action = "patient.created"
    trail.record(actor=actor, action=action, subject=patient, patient=patient, after=values, **more)


def audit_change(
    actor: trail.Actor, patient: Patient, *, before: Mapping[str, Any], **more: Any
) -> None:
    action = "patient.corrected" if fields.filled(before) else "patient.completed"
    trail.record(
        actor=actor, action=action, subject=patient, patient=patient, before=before, **more
    )
