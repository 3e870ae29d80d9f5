"""Defining, editing and deleting the unit's own variables."""

from collections import defaultdict
from collections.abc import Sequence
from datetime import datetime
from typing import Any

from django.core.exceptions import ValidationError
from django.db import IntegrityError, transaction
from django.db.models import F, QuerySet

from bcct_app.audit import trail
from bcct_app.core import hooks
from bcct_app.core.models import Conflict
from bcct_app.patients import fields, fragments, variable_names, variables
from bcct_app.patients.actions.locks import lock_patients
from bcct_app.patients.actions.write import Write
from bcct_app.patients.entries import CHUNK
from bcct_app.patients.models import Assessment, Patient, Variable, Visit

_DEFINITION = ("label", "categories", "unit", "minimum", "maximum", "patient_reported", "better")


@transaction.atomic
def define_variable(
    *,
    actor: trail.Actor,
    level: str,
    label: str,
    categories: Sequence[str] = (),
    unit: str = "",
    minimum: float | None = None,
    maximum: float | None = None,
    patient_reported: bool = False,
    better: str = "",
) -> Variable:
    """With no categories it is a number. Faults are raised by the name of their argument."""
    if level not in Variable.Level.values:
        raise ValidationError({"level": "Say whether it is of the patient or of the visit."})
    level, others = Variable.Level(level), variables.defined()
    definition = variables.clean_definition(
        label=label,
        categories=categories,
        unit=unit,
        minimum=minimum,
        maximum=maximum,
        patient_reported=patient_reported,
        better=better,
    )
    if fault := variable_names.fault_of_label(definition["label"], level, others.values()):
        raise ValidationError({"label": fault})
    name = variable_names.name_for(definition["label"], level, others)
    try:
        variable = Variable.objects.create(name=name, **definition)
    except IntegrityError:
        raise Conflict({"label": "Someone else has just defined this variable."}) from None
    after = {"name": name, **definition}
    trail.record(actor=actor, action="variable.defined", subject=variable, after=after)
    return variable


@transaction.atomic
def edit_variable(*, actor: trail.Actor, variable: Variable, **changes: Any) -> Variable:
    """Set any of `define_variable`'s arguments but the level. Stored values keep their meaning."""
    variable = _lock(variable)
    stored = {name: getattr(variable, name) for name in _DEFINITION}
    definition = variables.clean_definition(**stored | changes)
    changes = fields.differing(definition, stored)
    if not changes:
        return variable
    if bool(definition["categories"]) != bool(variable.categories):
        fault = "A category cannot become a number, nor a number a category. Define a new one."
        raise ValidationError({"categories": fault})
    if "label" in changes:
        others = Variable.objects.exclude(pk=variable.pk)
        if fault := variable_names.fault_of_label(changes["label"], variable.level, others):
            raise ValidationError({"label": fault})
    _refuse_changing_values(variable, definition)
    for name, value in changes.items():
        setattr(variable, name, value)
    variable.save()
    before = fields.pick(stored, changes)
    trail.record(
        actor=actor, action="variable.edited", subject=variable, before=before, after=changes
    )
    return variable


@transaction.atomic
def delete_variable(*, actor: trail.Actor, variable: Variable, erasing: bool = False) -> None:
    """`erasing` lets its values go too, with every copy of them: they may be patients' names."""
    variable = _lock(variable)
    is_used = has_been_used(variable)
    if is_used and not erasing:
        raise Conflict("This variable has been given values. Only an administrator can erase them.")
    trail.forget([variable.public_id])  # Its categories could be names too.
    after = {"name": variable.name, "values_removed": holders(variable).count()}
    if is_used:
        _remove_values(actor, variable)
        trail.forget_value(variable.name)
        hooks.run("variable_erased", variable.name)
        fragments.overwrite_on_commit()
    trail.record(actor=actor, action="variable.deleted", subject=variable, after=after)
    variable.delete()


def holders(variable: Variable) -> QuerySet[Any]:
    """The patients, or the visits, that have a value of it."""
    if variable.level == Variable.Level.PATIENT:
        return Patient.objects.unscoped().filter(variables__has_key=variable.name)
    return Visit.objects.unscoped().filter(variables__has_key=variable.name)


def has_been_used(variable: Variable) -> bool:
    """A value that was cleared is still in the audit trail."""
    return holders(variable).exists() or trail.holding(variable.name).exists()


def _lock(variable: Variable) -> Variable:
    try:
        return Variable.objects.select_for_update().get(pk=variable.pk)
    except Variable.DoesNotExist:
        raise Conflict("This variable has just been deleted. Look at the list again.") from None


def _refuse_changing_values(variable: Variable, definition: fields.Values) -> None:
    held = holders(variable).values_list("variables", flat=True)
    values = {each[variable.name] for each in held.iterator()}
    if not values:
        return
    faults = {}
    if variable.unit and definition["unit"] != variable.unit:
        faults["unit"] = f"Its values are in {variable.unit}. For another unit, define a new one."
    if variable.categories and (lost := sorted(values - set(definition["categories"]))):
        faults["categories"] = f"These are in use, and have to stay as they are: {', '.join(lost)}."
    if definition["minimum"] is not None and min(values) < definition["minimum"]:
        faults["minimum"] = f"A record holds {variable.in_words(min(values))}, which is lower."
    if definition["maximum"] is not None and max(values) > definition["maximum"]:
        faults["maximum"] = f"A record holds {variable.in_words(max(values))}, which is higher."
    if faults:
        raise Conflict(faults)


def _remove_values(actor: trail.Actor, variable: Variable) -> None:
    is_hers = variable.level == Variable.Level.PATIENT
    patient_key = "pk" if is_hers else "patient_id"
    keys = sorted(set(holders(variable).values_list(patient_key, flat=True)))
    for start in range(0, len(keys), CHUNK):
        locked = lock_patients(keys[start : start + CHUNK])
        write = Write(actor)
        holding = holders(variable).filter(**{f"{patient_key}__in": locked})
        _remove_from(holding, variable, write.events.at)
        for patient in Patient.objects.unscoped().filter(pk__in=locked).only("public_id"):
            write.audit("variable.value_removed", patient, patient, after={"name": variable.name})
        write.save()


def _remove_from(holding: QuerySet[Any], variable: Variable, now: datetime) -> None:
    """Not by a step, which would save and grade each row. No grade depends on a variable."""
    to_holder = "visit__patient" if variable.level == Variable.Level.PATIENT else "visit"
    revised = {"revision": F("revision") + 1, "updated_at": now}
    Assessment.objects.unscoped().filter(**{f"{to_holder}__in": holding}).update(**revised)
    keys_by_rest = defaultdict(list)
    for key, values in holding.values_list("pk", "variables"):
        del values[variable.name]
        keys_by_rest[tuple(values.items())].append(key)
    for rest, keys in keys_by_rest.items():
        records = holding.model.objects.unscoped().filter(pk__in=keys)
        records.update(variables=dict(rest) or None, **revised)
