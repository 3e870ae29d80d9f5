"""The unit's own variables: their definitions, and their values as one object in a record."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from django.core.exceptions import ValidationError
from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from bcct_app.api.rest.openapi import operation, page_of
from bcct_app.api.rest.views import Paged, RestView, many
from bcct_app.patients import fields, variables
from bcct_app.patients.fields import FlatRecord, Values
from bcct_app.patients.models import Variable

_VALUE = {"anyOf": [{"type": "number"}, {"type": "string", "nullable": True}]}


@extend_schema_field({"type": "object", "additionalProperties": _VALUE})
class VariablesField(serializers.JSONField):
    pass


def sent_field() -> VariablesField:
    help_text = "The unit's own, by the names in `variables/`. Those left out are left alone."
    return VariablesField(required=False, help_text=help_text)


def shown_field() -> VariablesField:
    return VariablesField(help_text="Those of the unit's own that have a value, by name.")


def flatten(body: Values, level: Variable.Level | None = None) -> FlatRecord:
    """With its variables among its other values. `level` is the only one that it may hold."""
    values = dict(body)
    given = values.pop("variables", {})
    if not isinstance(given, dict):
        fault = "This must be an object, with each variable under its name. Null clears one."
        raise ValidationError({"variables": fault})
    faults = {
        name: f"{name} is not a field that can be set here. A variable goes in `variables`."
        for name in fields.variables_in(values)
    }
    defined = variables.defined() if given else {}
    for name in given:
        if name not in defined:
            faults[f"variables.{name}"] = "There is no such variable. `variables/` lists them."
        elif level not in (None, defined[name].level):
            owner = "the patient" if level == Variable.Level.VISIT else "an assessment of the visit"
            faults[f"variables.{name}"] = f"This cannot be set here. Set it on {owner}."
    if faults:
        raise ValidationError(faults)
    return values | given


def nest(values: Values) -> dict[str, Any]:
    own = fields.variables_in(values)
    built_in = {name: value for name, value in values.items() if name not in own}
    return built_in | {"variables": own}


@contextmanager
def naming_faults() -> Iterator[None]:
    """Name a refused variable by its path in the body."""
    try:
        yield
    except ValidationError as refusal:
        faults = getattr(refusal, "error_dict", {})
        for name in fields.variables_in(faults):
            faults[f"variables.{name}"] = faults.pop(name)
        raise


class VariableSerializer(serializers.Serializer):
    name = serializers.CharField(help_text="Its key in `variables`. It never changes.")
    label = serializers.CharField()  # type: ignore[assignment]
    level = serializers.ChoiceField(Variable.Level.values, help_text="What it belongs to.")
    categories = serializers.ListField(
        child=serializers.CharField(), help_text="The values that it takes. A number has none."
    )
    unit = serializers.SerializerMethodField()
    minimum = serializers.FloatField(allow_null=True)
    maximum = serializers.FloatField(allow_null=True)
    patient_reported = serializers.BooleanField(help_text="Whether she reports it herself.")
    better = serializers.SerializerMethodField(help_text="`higher` or `lower`, if that is stated.")

    def get_unit(self, variable: Variable) -> str | None:
        return variable.unit or None

    def get_better(self, variable: Variable) -> str | None:
        return variable.better or None


class VariablesView(RestView):
    filters = Paged

    @operation("list_variables", {200: page_of(VariableSerializer)})
    def get(self, request: Request) -> Response:
        """What the unit has chosen to record of a patient or a visit. None affects a grade."""
        return self.page(Variable.objects.all(), many(VariableSerializer))
