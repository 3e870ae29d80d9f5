"""Forms in the GOV.UK pattern: a label and hint above each field, and a summary of errors."""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from django import forms
from django.core.exceptions import NON_FIELD_ERRORS, ValidationError

_LIMITS = {
    "min_value": "at least %(limit_value)s",
    "max_value": "at most %(limit_value)s",
    "max_length": "at most %(limit_value)s characters",
}


class BoundField(forms.BoundField):
    @property
    def template_name(self) -> str:
        return "core/field.html"


class Form(forms.Form):
    """Render it with `{{ form }}`, or field by field with `{{ form.name.as_field_group }}`."""

    template_name = "core/form.html"
    bound_field_class = BoundField
    # The browser's own bubbles would pre-empt our messages.
    use_required_attribute = False

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.label_suffix = ""
        for field in self.fields.values():
            # The summary of errors stands far from the fields, so each error names its own.
            label = str(field.label).replace("%", "%%")
            for code, limit in _LIMITS.items():
                field.error_messages.setdefault(code, f"{label} must be {limit}.")
            if field.error_messages["required"] == forms.Field.default_error_messages["required"]:
                field.error_messages["required"] = f"{field.label} is needed."

    @property
    def is_stale(self) -> bool:
        return self.has_error(NON_FIELD_ERRORS, "stale")

    @contextmanager
    def catching_errors(self) -> Iterator[None]:
        """Show a write function's refusal on the form, at its field where there is one."""
        try:
            yield
        except ValidationError as refusal:
            for name, errors in refusal.update_error_dict({}).items():
                self.add_error(name if name in self.fields else None, errors)


class NumberField(forms.FloatField):
    """Takes `1,2` as well as `1.2`, and nothing that only Python would call a number."""

    widget = forms.TextInput(attrs={"inputmode": "decimal", "class": "short"})
    pattern = re.compile(r"[+-]?([0-9]+[.,]?[0-9]*|[.,][0-9]+)([eE][+-]?[0-9]+)?")

    def to_python(self, value: Any) -> Any:
        text = "" if value is None else str(value).strip()
        if text and not self.pattern.fullmatch(text):
            raise ValidationError(f"{self.label} must be a number, like 1.2 or 1,2.", "invalid")
        return super().to_python(text.replace(",", "."))

    def prepare_value(self, value: Any) -> Any:
        # Every digit is kept, so that saving an untouched field changes nothing.
        return repr(value).removesuffix(".0") if isinstance(value, float) else value


class DateField(forms.DateField):
    """The browser's date picker, which sends ISO dates: day and month cannot be swapped."""

    widget = forms.DateInput(format="%Y-%m-%d", attrs={"type": "date"})
    input_formats = ["%Y-%m-%d"]


class DescribedRadios(forms.RadioSelect):
    """With a few words under each of the first choices."""

    def __init__(self, *, choices: Any, descriptions: Sequence[str]) -> None:
        super().__init__(choices=choices)
        self.descriptions = dict(enumerate(descriptions))

    def create_option(self, *args: Any, **kwargs: Any) -> dict[str, Any]:
        option = super().create_option(*args, **kwargs)
        if description := self.descriptions.get(int(option["index"])):
            option["description"] = description
            # A screen reader names the choice by its word, and describes it afterwards.
            option["attrs"] |= {"aria-label": option["label"], "aria-description": description}
        return option


class SuggestingInput(forms.TextInput):
    """Free text that offers the spellings already in use."""

    template_name = "core/suggesting_input.html"
    suggestions: Any = ()

    def get_context(self, name: str, value: Any, attrs: dict[str, Any] | None) -> dict[str, Any]:
        context = super().get_context(name, value, {**(attrs or {}), "list": f"{name}_list"})
        return context | {"suggestions": self.suggestions}
