"""The flat values of `patients.fields` in JSON. Their rules stay there: these only describe."""

import re
from collections.abc import Collection
from contextlib import suppress
from datetime import date
from typing import Any

from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers

from bcct_app.api.rest.inputs import Closed
from bcct_app.clinical.eligibility import Side
from bcct_app.clinical.harris import GRADES
from bcct_app.clinical.measures import MEASURES
from bcct_app.patients import fields
from bcct_app.patients.fields import FlatRecord, Values
from bcct_app.patients.models import NAME_LENGTH

GRADE_NAMES = [grade.value for grade in GRADES]

_ISO_DATE = re.compile(r"[0-9]{4}-[0-9]{2}-[0-9]{2}")
_CHOICES = {"treated_side": [side.value for side in Side]} | dict.fromkeys(
    fields.GRADED, GRADE_NAMES
)


def parse_dates(data: Any) -> FlatRecord:
    """With dates as dates. Whatever else is wrong is left for `fields.clean` to name."""
    values = dict(data)
    for name, value in fields.pick(data, fields.DATES).items():
        if isinstance(value, str) and _ISO_DATE.fullmatch(value):
            with suppress(ValueError):
                values[name] = date.fromisoformat(value)
    return values


def written(values: Values) -> dict[str, Any]:
    """In a reply, whatever is missing is null."""
    return dict.fromkeys(values) | fields.filled(values)


def sent(
    title: str, names: Collection[str], *, needed: Collection[str] = (), **more: Any
) -> type[Closed]:
    declared = {name: _field(name, required=name in needed) for name in names}
    return type(title, (Closed,), declared | more)


def shown(names: Collection[str]) -> Any:
    """A base class for a reply that holds these values."""
    declared = {name: _field(name, required=True) for name in names}
    return type("Values", (serializers.Serializer,), declared)


@extend_schema_field({"type": "object", "additionalProperties": True})
class JsonObject(serializers.JSONField):
    pass


def _field(name: str, *, required: bool) -> serializers.Field:
    options: dict[str, Any] = {"required": required, "allow_null": name != "patient_id"}
    if measure := MEASURES.get(name):
        unit = f", in {measure.unit}" if measure.unit else ""
        options["help_text"] = f"{measure.title}{unit}. {measure.help}"
        return serializers.FloatField(min_value=0, max_value=measure.maximum, **options)
    if name == "landmarks":
        help_text = "Named points on a photograph, in pixels. They give the asymmetry measures."
        return JsonObject(help_text=help_text, **options)
    options["help_text"] = fields.LABELS[name]
    if name in fields.DATES:
        return serializers.DateField(**options)
    if name in _CHOICES:
        return serializers.ChoiceField(_CHOICES[name], **options)
    length = fields.NOTES_LENGTH if name == "notes" else NAME_LENGTH
    return serializers.CharField(max_length=length, **options)
