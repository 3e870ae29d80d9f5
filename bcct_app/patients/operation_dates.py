"""The dates of a patient's later operations, which a file gives as one date for each kind."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from datetime import date
from typing import Any

from django.core.exceptions import ValidationError

from bcct_app.core.models import Conflict
from bcct_app.patients import fields
from bcct_app.patients.fields import Values
from bcct_app.patients.models import Operation, Patient

_NAMES = {procedure: name for name, procedure in fields.OPERATIONS.items()}


def before_surgery(days: Iterable[date], surgery: date | None) -> list[date]:
    """Those of these dates that no later operation can have, oldest first."""
    if surgery is None:
        return []
    return sorted(day for day in days if day < surgery)


def check_new_operations(dates: Mapping[str, date], surgery: date | None) -> None:
    """`dates` are by the names of their fields."""
    too_early = before_surgery(dates.values(), surgery)
    fault = "That is before her first surgery. Check both dates."
    if too_early:
        raise ValidationError({name: fault for name, day in dates.items() if day in too_early})


def check_new_surgery(surgery: date | None, operations: Iterable[date]) -> None:
    if too_early := before_surgery(operations, surgery):
        fault = (
            f"Her record has a later operation on {too_early[0]}, before this. Check both dates."
        )
        raise ValidationError({"surgery_date": fault})


def by_patient(patients: Iterable[Any]) -> dict[int, list[tuple[str, date]]]:
    """Each one's procedures and their dates, oldest first. `patients` is keys, or their query."""
    operations = defaultdict(list)
    theirs = Operation.objects.unscoped().filter(patient__in=patients).order_by("date", "procedure")
    for patient, procedure, day in theirs.values_list("patient_id", "procedure", "date"):
        operations[patient].append((procedure, day))
    return operations


def first_dates(patient: Patient) -> dict[str, date | None]:
    hers = [(each.procedure, each.date) for each in patient.operations.all()]
    return dict.fromkeys(fields.OPERATIONS) | first_of_each(hers)


def first_of_each(operations: Iterable[tuple[str, date]]) -> dict[str, date]:
    """By their fields' names. Only the first of each kind bears on a grade or an outcome."""
    first: dict[str, date] = {}
    for procedure, day in sorted(operations):
        first.setdefault(_NAMES[procedure], day)
    return first


def stored_dates(patient: Patient, values: Values) -> dict[str, date | None]:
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


def with_dates(patient: Patient | None, values: Values) -> list[tuple[str, date]]:
    """Her procedures and dates, counting those in `values`, which replace none of several."""
    operations = []
    for name, procedure in fields.OPERATIONS.items():
        hers = _dates(patient, name) if patient else []
        if name in values:
            hers = [*hers, values[name]] if len(hers) > 1 else [values[name]]
        operations += [(procedure, day) for day in hers]
    return operations


def _dates(patient: Patient, name: str) -> list[date]:
    procedure = fields.OPERATIONS[name]
    return [each.date for each in patient.operations.all() if each.procedure == procedure]
