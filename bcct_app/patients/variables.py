"""The definitions of the unit's own variables. `fields` has the rules for their values."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

from django.core.exceptions import ValidationError

from bcct_app.core.models import Conflict
from bcct_app.patients import cleaners, fields
from bcct_app.patients.models import UNIT_LENGTH, Term, Variable

MOST_CATEGORIES = 30  # A longer list is free text by another name.
CATEGORY_LENGTH = 60


def defined(level: Variable.Level | None = None) -> dict[str, Variable]:
    """By name, in the order in which they were defined."""
    return {each.name: each for each in Variable.objects.all() if level in (None, each.level)}


def reported(among: Mapping[str, Variable] | None = None) -> dict[str, Variable]:
    """Those that the patient herself reports, such as a questionnaire's score."""
    among = defined() if among is None else among
    return {name: each for name, each in among.items() if each.patient_reported}


def in_words(
    values: fields.Values | None, variables: Mapping[str, Variable]
) -> list[tuple[str, str]]:
    """The label and the value of each variable among these values, in the variables' order."""
    values = fields.filled(values or {})
    given = [each for each in variables.values() if each.name in values]
    return [(each.label, each.in_words(values[each.name])) for each in given]


def require_valid(values: Iterable[tuple[str, str | float]]) -> None:
    """A definition may have changed since a file was checked, or before an import is undone."""
    variables = defined()
    for name, value in values:
        if name not in variables:
            raise Conflict(f"The variable {name} has been deleted. Leave it out, and try again.")
        try:
            fields.clean({name: value}, (), variables)
        except ValidationError as fault:
            changed = "A variable has been edited, and no longer takes one of these values."
            raise Conflict([changed, *fault.messages]) from None


def clean_definition(
    *,
    label: str,
    categories: Sequence[str],
    unit: str,
    minimum: float | None,
    maximum: float | None,
    patient_reported: bool,
    better: str,
) -> dict[str, Any]:
    """A variable's columns, tidied."""
    with _fault_of("label"):
        label = cleaners.clean_text("The label", label)
    with _fault_of("categories"):
        categories = _clean_categories(categories)
    with _fault_of("unit"):
        unit = cleaners.clean_text("The unit", unit, length=UNIT_LENGTH)
    with _fault_of("minimum"):
        minimum = cleaners.clean_number("The lowest value", minimum)
    with _fault_of("maximum"):
        maximum = cleaners.clean_number("The highest value", maximum)
    if minimum is not None and maximum is not None and minimum >= maximum:
        raise ValidationError({"maximum": "The highest value must be above the lowest."})
    if categories and (unit or minimum is not None or maximum is not None):
        fault = "A category has no unit, lowest or highest value. Leave those empty."
        raise ValidationError({"categories": fault})
    if better not in ("", *Variable.Better.values):
        raise ValidationError({"better": "Say whether higher or lower is better, or leave it out."})
    if categories and better:
        raise ValidationError({"better": "A category has no higher or lower. Leave this out."})
    return {
        "label": label,
        "categories": categories,
        "unit": unit,
        "minimum": minimum,
        "maximum": maximum,
        "patient_reported": patient_reported,
        "better": better,
    }


def _clean_categories(given: Sequence[str]) -> list[str]:
    categories: dict[str, str] = {}
    for each in given:
        category = cleaners.clean_text("A category", each, length=CATEGORY_LENGTH)
        if Term.key_for(category) in categories:
            raise ValidationError(f"“{category}” is in the list twice. Give each category once.")
        if category:
            categories[Term.key_for(category)] = category
    if len(categories) > MOST_CATEGORIES:
        raise ValidationError(
            f"A variable has at most {MOST_CATEGORIES} categories. Group the rarer ones."
        )
    return list(categories.values())


@contextmanager
def _fault_of(name: str) -> Iterator[None]:
    try:
        yield
    except ValidationError as fault:
        raise ValidationError({name: fault.messages}) from None
