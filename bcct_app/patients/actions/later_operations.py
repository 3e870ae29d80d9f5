"""Adding and removing a patient's operations after the first."""

from collections.abc import Sequence
from datetime import date

from django.core.exceptions import ValidationError
from django.db import transaction
from django.db.models import prefetch_related_objects

from bcct_app.audit.trail import Actor
from bcct_app.core.models import Conflict
from bcct_app.patients import cleaners, fields, operation_dates
from bcct_app.patients.actions.locks import lock_patient
from bcct_app.patients.actions.write import Write
from bcct_app.patients.fields import Values
from bcct_app.patients.models import Operation, Patient


@transaction.atomic
def add_operation(*, actor: Actor, patient: Patient, procedure: str, date: date) -> Operation:
    patient = lock_patient(patient)
    operation = Operation(patient=patient, procedure=procedure, date=date)
    operation.clean_fields()
    try:
        cleaners.clean_date("The date", date)
    except ValidationError as fault:
        raise ValidationError({"date": fault.message}) from fault
    operation_dates.check_new_operations({"date": date}, patient.surgery_date)
    if patient.operations.filter(procedure=procedure, date=date).exists():
        raise Conflict("That operation is already recorded.")
    write = Write(actor)
    _replace(write, removed=[], added=[operation])
    write.change(patient)
    write.save()
    return operation


@transaction.atomic
def remove_operation(*, actor: Actor, operation: Operation, reason: str) -> None:
    reason = fields.clean_reason(reason)
    patient = lock_patient(operation.patient)
    if not patient.operations.filter(pk=operation.pk).exists():
        return
    write = Write(actor, reason)
    _replace(write, removed=[operation], added=[])
    write.change(patient)
    write.save()


def set_dates(write: Write, changes: Sequence[tuple[Patient, Values]]) -> None:
    """Replace each patient's operation of a kind, as a file gives it. None removes it."""
    patients = [patient for patient, _ in changes]
    for patient in patients:
        write.change(patient)
    # Operations are saved at once, with their patients, for new visits to be graded by them.
    write.insert(Patient)
    prefetch_related_objects(patients, "operations")
    removed, added = [], []
    for patient, dates in changes:
        for name, day in dates.items():
            procedure = fields.OPERATIONS[name]
            removed += [each for each in patient.operations.all() if each.procedure == procedure]
            if day:
                added.append(Operation(patient=patient, procedure=procedure, date=day))
        patient.refresh_from_db(fields=["operations"])  # Only forgets them.
    _replace(write, removed=removed, added=added)
    prefetch_related_objects(patients, "operations")


def _replace(write: Write, *, removed: list[Operation], added: list[Operation]) -> None:
    Operation.objects.unscoped().filter(pk__in=[each.pk for each in removed]).delete()
    write.rows.insert(added)
    for each in removed:
        write.audit("operation.removed", each, each.patient, before=_values(each))
    for each in added:
        write.audit("operation.added", each, each.patient, after=_values(each))


def _values(operation: Operation) -> Values:
    return {"procedure": operation.procedure, "date": operation.date}
