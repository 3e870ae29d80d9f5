"""The forms that define the unit's own variables."""

from typing import Any

from django import forms

from bcct_app.audit.trail import Actor
from bcct_app.core.forms import DescribedRadios, Form, NumberField
from bcct_app.patients.actions.variables import define_variable, edit_variable
from bcct_app.patients.models import Variable
from bcct_app.patients.variables import MOST_CATEGORIES

_LEVELS = [(Variable.Level.PATIENT.value, "The patient"), (Variable.Level.VISIT.value, "The visit")]
_KINDS = [("number", "A number"), ("category", "A category")]
_OF_KIND = {"number": ("unit", "minimum", "maximum", "better"), "category": ("categories",)}


class LinesField(forms.CharField):
    """A list, with an item on each line."""

    widget = forms.Textarea({"rows": 5})

    def clean(self, value: Any) -> list[str]:
        return [line for line in super().clean(value).splitlines() if line.strip()]

    def prepare_value(self, value: Any) -> Any:
        return "\n".join(value) if isinstance(value, list | tuple) else value


class VariableForm(Form):
    """Call `define` inside `catching_errors`: the write has the rules."""

    label = forms.CharField(
        label="Label",
        help_text="Such as “Age at surgery”. Never record a name, a date of birth, an address "
        "or a number that identifies her.",
    )
    level = forms.ChoiceField(
        label="It belongs to",
        choices=_LEVELS,
        widget=DescribedRadios(choices=_LEVELS, descriptions=["Recorded once", "At each visit"]),
        error_messages={"required": "Say whether it is of the patient or of the visit."},
    )
    kind = forms.ChoiceField(
        label="It is",
        choices=_KINDS,
        widget=forms.RadioSelect,
        error_messages={"required": "Say whether it is a number or a category."},
    )
    categories = LinesField(
        label="Categories",
        help_text=f"One to a line, in order, and at most {MOST_CATEGORIES}.",
        required=False,
    )
    unit = forms.CharField(
        label="Unit",
        help_text="Optional, such as “years”.",
        required=False,
        widget=forms.TextInput({"class": "short"}),
    )
    minimum = NumberField(label="Lowest value", help_text="Optional.", required=False)
    maximum = NumberField(label="Highest value", help_text="Optional.", required=False)
    better = forms.ChoiceField(
        label="Which way is better",
        help_text="Optional. Outcomes says so beside a score that she reports.",
        choices=[("", "Not stated"), *Variable.Better.choices],
        required=False,
    )
    patient_reported = forms.BooleanField(
        label="The patient reports it herself",
        help_text="Such as a questionnaire's score. It is then shown beside her grade.",
        required=False,
    )

    def __init__(self, data: Any, *, initial: dict[str, Any] | None = None) -> None:
        super().__init__(data, initial=initial)
        # The stylesheet shows only the fields of the kind that is chosen.
        for kind, names in _OF_KIND.items():
            for name in names:
                self.fields[name].widget.attrs["data-of-kind"] = kind

    def clean(self) -> None:
        kind = self.cleaned_data.get("kind")
        if kind == "category" and self.cleaned_data.get("categories") == []:
            self.add_error("categories", "List the categories, one to a line.")

    def define(self, actor: Actor) -> Variable:
        given = self.cleaned_data
        names = ("level", "label", *_OF_KIND[given["kind"]], "patient_reported")
        return define_variable(actor=actor, **{name: given[name] for name in names})


class EditVariableForm(VariableForm):
    """Its level and its kind stay as they were defined."""

    def __init__(self, data: Any, *, variable: Variable) -> None:
        kind = "category" if variable.categories else "number"
        names = ("label", *_OF_KIND[kind], "patient_reported")
        super().__init__(data, initial={name: getattr(variable, name) for name in names})
        self.variable = variable
        self.fields = {name: self.fields[name] for name in names}
        self.fields["label"].help_text = "Reword it only so that it still means the same."
        for field in self.fields.values():
            field.widget.attrs.pop("data-of-kind", None)

    def save(self, actor: Actor) -> Variable:
        return edit_variable(actor=actor, variable=self.variable, **self.cleaned_data)


class VariableErasureForm(Form):
    name = forms.CharField(label="Its column name", help_text="Type it to confirm.")

    def __init__(self, data: Any, *, variable: Variable) -> None:
        super().__init__(data)
        self.variable = variable

    def clean_name(self) -> None:
        if self.cleaned_data["name"] != self.variable.name:
            raise forms.ValidationError(f"Type {self.variable.name}. Nothing was deleted.")
