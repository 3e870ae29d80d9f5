"""Defining the unit's own variables. Their values are written like the rest of a record."""

from collections.abc import Sequence

from django.core.exceptions import ValidationError
from django.db import IntegrityError, transaction

from bcct_app.audit import trail
from bcct_app.core.models import Conflict
from bcct_app.patients import variable_names, variables
from bcct_app.patients.models import Variable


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
) -> Variable:
    """With no categories it is a number. Faults are raised by the name of their argument."""
    if level not in Variable.Level.values:
        raise ValidationError({"level": "Say whether it is of the patient or of the visit."})
    level, others = Variable.Level(level), variables.defined()
    definition = variables.clean_definition(label, categories, unit, minimum, maximum)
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
