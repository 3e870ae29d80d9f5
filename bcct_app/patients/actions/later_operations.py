"""A patient's operations after the first: one at a time, or as a file gives them, a date a kind."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from datetime import date
from typing import Any

from django.core.exceptions import ValidationError
from django.db import transaction
from django.db.models import prefetch_related_objects

from bcct_app.audit import trail
from bcct_app.core.models import Conflict
from bcct_app.patients import fields
from bcct_app.patients.actions import records
from bcct_app.patients.models import Operation, Patient
from bcct_app.patients.predictions import record_changed


@transaction.atomic
def add_operation(*, actor: trail.Actor, patient: Patient, procedure: str, date: date) -> Operation:
    patient = records.lock(patient)
    operation = Operation(patient=patient, procedure=procedure, date=date)
    operation.clean_fields()
    try:
        fields.clean_date("The date", date)
    except ValidationError as fault:
        raise ValidationError({"date": fault.message}) from fault
    check_dates({"date": date}, surgery_date=patient.surgery_date)
    if patient.operations.filter(procedure=procedure, date=date).exists():
        raise Conflict("That operation is already recorded.")
    operation.save()
    patient.save_revision()
    _audit(operation, "added", actor=actor)
    record_changed(patient)
    return operation


@transaction.atomic
def remove_operation(*, actor: trail.Actor, operation: Operation, reason: str) -> None:
    reason = fields.clean_reason(reason)
    patient = records.lock(operation.patient)
    deleted, _ = patient.operations.filter(pk=operation.pk).delete()
    if deleted:
        patient.save_revision()
        _audit(operation, "removed", actor=actor, reason=reason)
        record_changed(patient)


def check_dates(dates: Mapping[str, date], *, surgery_date: date | None) -> None:
    if early := [name for name, day in dates.items() if surgery_date and day < surgery_date]:
        fault = "That is before her first surgery. Check both dates."
        raise ValidationError(dict.fromkeys(early, fault))


def by_patient(patients: Iterable[Any]) -> dict[int, list[tuple[str, date]]]:
    """Each one's procedures and their dates, oldest first. `patients` is keys, or their query."""
    operations = defaultdict(list)
    theirs = Operation.objects.filter(patient__in=patients).order_by("date", "procedure")
    for patient, procedure, day in theirs.values_list("patient_id", "procedure", "date"):
        operations[patient].append((procedure, day))
    return operations


def first_dates(patient: Patient) -> dict[str, date | None]:
    """Only the first of each kind bears on a grade or an outcome."""
    return {name: min(_dates(patient, name), default=None) for name in fields.OPERATIONS}


def stored_dates(patient: Patient, values: Mapping[str, Any]) -> dict[str, date | None]:
    """The date on record that each of those in `values` would repeat or replace."""
    stored = {}
    for name in fields.OPERATIONS.keys() & values.keys():
        hers = _dates(patient, name)
        if values[name] in hers:
            stored[name] = values[name]
        elif len(hers) > 1:
            fault = "She has several such operations, on other dates. Add this one on her page."
            raise Conflict({name: fault})
        else:
            stored[name] = hers[0] if hers else None
    return stored


def with_dates(patient: Patient | None, values: Mapping[str, Any]) -> list[tuple[str, date]]:
    """Her procedures and dates, counting those in `values`, which replace none of several."""
    operations = []
    for name, procedure in fields.OPERATIONS.items():
        hers = _dates(patient, name) if patient else []
        if name in values:
            hers = [*hers, values[name]] if len(hers) > 1 else [values[name]]
        operations += [(procedure, day) for day in hers]
    return operations


def set_dates(changes: Sequence[tuple[Patient, Mapping[str, Any]]], **audit: Any) -> None:
    """Replace each one's operation of a kind, where None removes it. The caller grades again."""
    patients = [patient for patient, _ in changes]
    prefetch_related_objects(patients, "operations")
    removed, added = [], []
    for patient, dates in changes:
        for name, day in dates.items():
            procedure = fields.OPERATIONS[name]
            removed += [each for each in patient.operations.all() if each.procedure == procedure]
            if day:
                added.append(Operation(patient=patient, procedure=procedure, date=day))
        patient.refresh_from_db(fields=["operations"])  # Only forgets them.
    Operation.objects.filter(pk__in=[each.pk for each in removed]).delete()
    Operation.objects.bulk_create(added)
    prefetch_related_objects(patients, "operations")
    for what, operations in (("removed", removed), ("added", added)):
        for operation in operations:
            _audit(operation, what, **audit)


def _dates(patient: Patient, name: str) -> list[date]:
    procedure = fields.OPERATIONS[name]
    return [each.date for each in patient.operations.all() if each.procedure == procedure]


def _audit(operation: Operation, what: str, **more: Any) -> None:
    side = "after" if what == "added" else "before"
    more[side] = {"procedure": operation.procedure, "date": operation.date}
    trail.record(action=f"operation.{what}", subject=operation, patient=operation.patient, **more)
