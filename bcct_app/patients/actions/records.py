"""Writes to a patient's own record: her identifier, her treatment and her variables."""

from django.db import IntegrityError, transaction

from bcct_app.audit.trail import Actor
from bcct_app.core.models import Conflict
from bcct_app.patients import centres, fields, operation_dates, terms, variables
from bcct_app.patients.actions import steps
from bcct_app.patients.actions.locks import lock_patient
from bcct_app.patients.actions.write import Write
from bcct_app.patients.fields import Values
from bcct_app.patients.models import Patient, Variable


@transaction.atomic
def register_patient(*, actor: Actor, values: Values) -> tuple[Patient, bool]:
    """Store a patient ahead of her first assessment. Returns her and whether she is new.

    As with an assessment, it fills blanks, but a value that contradicts a stored one is a Conflict.
    """
    hers = variables.defined(Variable.Level.PATIENT)
    values = fields.clean({"patient_id": None, **values}, fields.OF_PATIENT, hers)
    given = fields.filled(terms.respell(values))
    patient, is_new = lock_or_create(
        actor=actor, identifier=given["patient_id"], centre=given.get("centre", "")
    )
    stored = fields.patient_values(patient)
    changes = fields.differing(given, stored)
    fields.refuse_overwriting(fields.filled(fields.pick(stored, changes)), hers)
    return _change(actor, patient, changes), is_new


@transaction.atomic
def correct_patient(
    *, actor: Actor, patient: Patient, revision: int, values: Values, reason: str
) -> Patient:
    """Set her identifier, treatment or variables. Only filling in blanks needs no reason."""
    hers = variables.defined(Variable.Level.PATIENT)
    values = terms.respell(fields.clean(values, fields.OF_PATIENT, hers))
    patient = lock_patient(patient)
    patient.require_revision(revision)
    stored = fields.patient_values(patient)
    changes = fields.differing(values, stored)
    if reason or fields.filled(fields.pick(stored, changes)):
        reason = fields.clean_reason(reason)
    try:
        with transaction.atomic():
            return _change(actor, patient, changes, reason)
    except IntegrityError:
        if centres.in_use_elsewhere(actor, [changes.get("patient_id", "")]):
            raise Conflict({"patient_id": centres.IN_USE_ELSEWHERE}) from None
        fault = "Another patient has that identifier. If they are one person, merge the records."
        raise Conflict({"patient_id": fault}) from None


def lock_or_create(*, actor: Actor, identifier: str, centre: str = "") -> tuple[Patient, bool]:
    """Returns her and whether she is new. Of two who create her at once, the second finds her.

    `centre` is hers only if she is new.
    """
    locked = Patient.objects.unscoped().select_for_update().filter(identifier=identifier)
    patient = locked.first()
    if patient is None:
        try:
            with transaction.atomic():
                write = Write(actor)
                patient = steps.create_patient(write, identifier, fields.filled({"centre": centre}))
                write.save()
                return patient, True
        except IntegrityError:
            patient = locked.get()
    centres.require_reach(actor, patient)
    return patient, False


def _change(actor: Actor, patient: Patient, changes: Values, reason: str = "") -> Patient:
    if not changes:
        return patient
    write = Write(actor, reason)
    steps.change_patient(write, patient, changes)
    if "surgery_date" in changes:
        later = patient.operations.values_list("date", flat=True)
        operation_dates.check_new_surgery(patient.surgery_date, later)
    write.save()
    patient.refresh_from_db()
    return patient
