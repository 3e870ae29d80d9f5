"""The rule for each kind of single value. Each returns it as it is stored, or raises its fault."""

import unicodedata
from collections.abc import Collection
from datetime import date, timedelta
from typing import Any

from django.core.exceptions import ValidationError

from bcct_app.clinical import landmarks
from bcct_app.clinical.measures import Measure
from bcct_app.patients.models import NAME_LENGTH, Variable

LARGEST_VARIABLE = 1_000_000  # A longer number is likely to be an identifier or a date.
EARLIEST_DATE = date(1950, 1, 1)


def is_empty(value: Any) -> bool:
    return value is None or value == ""


def clean_text(label: str, value: Any, *, length: int = NAME_LENGTH, lines: bool = False) -> str:
    if value is None:
        return ""
    if not isinstance(value, str):
        raise ValidationError(f"{label} must be text.")
    text = unicodedata.normalize("NFC", value.replace("\r\n", "\n")).strip()
    if len(text) > length:
        raise ValidationError(f"{label} must be at most {length} characters.")
    if not text.isprintable():
        # In a name, an invisible character would make a second patient who looks like the first.
        banned, spared = (("Cc", "Cs"), "\n\r\t") if lines else (("Cc", "Cs", "Cf"), "")
        if any(unicodedata.category(c) in banned and c not in spared for c in text):
            raise ValidationError(f"{label} holds an invisible character. Type it again.")
    # A page shows a doubled or a non-breaking space as a plain one.
    return text if lines else " ".join(text.split())


def clean_date(label: str, value: Any) -> date | None:
    if is_empty(value):
        return None
    if type(value) is not date:
        raise ValidationError(f"{label} must be a date, such as 2024-03-14.")
    if value < EARLIEST_DATE:
        raise ValidationError(f"{label} is before {EARLIEST_DATE.year}. Check the year.")
    # The day's grace is for a sender in a time zone ahead of ours.
    if value > date.today() + timedelta(days=1):  # noqa: DTZ011
        raise ValidationError(f"{label} is in the future. Check the date.")
    return value


def clean_choice(choices: Collection[str], label: str, value: Any) -> str:
    if is_empty(value):
        return ""
    if value not in choices:
        raise ValidationError(f"{label} must be one of: {', '.join(choices)}.")
    return str(value)


def clean_measure(measure: Measure, label: str, value: Any) -> float | None:
    if is_empty(value):
        return None
    _require_number(label, value)
    if fault := measure.fault(value):
        raise ValidationError(fault)
    return float(value)


def clean_number(label: str, value: Any) -> float | None:
    if is_empty(value):
        return None
    _require_number(label, value)
    if not abs(value) < LARGEST_VARIABLE:
        raise ValidationError(f"{label} must be a number of at most six digits before the point.")
    return float(value)


def clean_variable(variable: Variable, value: Any) -> str | float | None:
    label = variable.label
    if variable.categories:
        return clean_choice(variable.categories, label, value) or None
    number = clean_number(label, value)
    if number is None:
        return None
    if variable.minimum is not None and number < variable.minimum:
        raise ValidationError(f"{label} must be at least {variable.in_words(variable.minimum)}.")
    if variable.maximum is not None and number > variable.maximum:
        raise ValidationError(f"{label} must be at most {variable.in_words(variable.maximum)}.")
    return number


def clean_landmarks(label: str, value: Any) -> dict[str, Any] | None:
    if is_empty(value):
        return None
    try:
        return landmarks.clean_marking(value)
    except landmarks.BadMarking as fault:
        raise ValidationError(str(fault)) from fault


def _require_number(label: str, value: Any) -> None:
    if isinstance(value, bool) or not isinstance(value, int | float):
        raise ValidationError(f"{label} must be a number.")


def clean_name(name: str) -> str:
    """Of a panel, a queue, or someone who has a seat on one."""
    name = " ".join(name.split())
    if not name or len(name) > NAME_LENGTH or not name.isprintable():
        raise ValidationError({"name": f"Give a name of 1 to {NAME_LENGTH} visible characters."})
    return name
