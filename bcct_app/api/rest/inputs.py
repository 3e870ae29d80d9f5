"""Bodies and queries in which nothing is dropped or reinterpreted."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from datetime import datetime
from typing import Any

from django.core.exceptions import ValidationError
from django.http import QueryDict
from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers

from bcct_app.api.parsing import within_reach
from bcct_app.clinical.landmarks import BadMarking

_JSON_TYPES: dict[type, tuple[tuple[type, ...], str]] = {
    serializers.BooleanField: ((bool,), "true or false"),
    serializers.CharField: ((str,), "text"),
    serializers.FloatField: ((int, float), "a number"),
    serializers.IntegerField: ((int,), "a whole number"),
}


class Closed(serializers.Serializer):
    """Refuses a field that it does not know, and a JSON value of the wrong type."""

    is_text = False  # Whether every value arrives as text, as in a query or a form.

    @classmethod
    def validated(cls, data: Any) -> dict[str, Any]:
        serializer = cls(data=data)
        serializer.is_valid(raise_exception=True)
        return dict(serializer.validated_data)

    def to_internal_value(self, data: Any) -> Any:
        if isinstance(data, QueryDict):
            # As a plain mapping, or an empty filter would be taken for none and match everyone.
            data, self.is_text = self._single_values(data), True
        if isinstance(data, Mapping):
            faults = {name: fault for name in data if (fault := self._fault(name, data[name]))}
            if faults:
                raise serializers.ValidationError(faults)
        return super().to_internal_value(data)

    def _single_values(self, data: QueryDict) -> dict[str, Any]:
        values: dict[str, Any] = {}
        for name, given in data.lists():
            is_list = isinstance(self.fields.get(name), serializers.ListField)
            if len(given) > 1 and not is_list:
                raise serializers.ValidationError({name: "This is given twice. Send it once."})
            values[name] = given if is_list else given[0]
        return values

    def _fault(self, name: str, value: Any) -> str:
        if name not in self.fields:
            return f"This is not known here. These are: {', '.join(self.fields) or 'none'}."
        types, wanted = _JSON_TYPES.get(type(self.fields[name]), ((), ""))
        is_wrong = wanted and not self.is_text and value is not None and type(value) not in types
        return f"This must be {wanted}." if is_wrong else ""


class Moment(serializers.DateTimeField):
    """Without its offset, a time could be read some hours late, and changes be missed."""

    default_error_messages = {
        "invalid": "Give a time with its offset, such as 2024-03-14T09:30:00Z. "
        "In an address, write + as %2B."
    }

    def enforce_timezone(self, value: datetime) -> datetime:
        if value.tzinfo is None:
            self.fail("invalid")
        return super().enforce_timezone(within_reach(value))


@extend_schema_field({"type": "string", "format": "binary"})
class File(serializers.FileField):
    pass


class Reason(Closed):
    reason = serializers.CharField(help_text="Why. It is kept in the audit trail.")


@contextmanager
def naming_faults(field: str) -> Iterator[None]:
    """Put a refusal that names no field against this one."""
    try:
        yield
    except ValidationError as fault:
        raise serializers.ValidationError({field: fault.messages}) from fault
    except BadMarking as fault:
        raise serializers.ValidationError({field: str(fault)}) from fault
