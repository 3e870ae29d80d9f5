"""Form fields derived from the table of measures and the managed lists."""

from collections.abc import Sequence
from functools import partial
from typing import Any

from django import forms

from bcct_app.audit.trail import Actor
from bcct_app.clinical.harris import GRADES
from bcct_app.clinical.measures import Family, Measure
from bcct_app.core.forms import DateField, DescribedRadios, NumberField, SuggestingInput
from bcct_app.patients import terms
from bcct_app.patients.fields import ENROLMENT, LABELS
from bcct_app.patients.models import Variable


class ScoreWidget(forms.MultiWidget):
    template_name = "patients/score_input.html"

    def __init__(self, levels: Sequence[str]) -> None:
        words = [*((str(grade.rank), grade.label) for grade in GRADES), ("", "Not scored")]
        word = DescribedRadios(choices=words, descriptions=levels)
        super().__init__({"word": word, "mean": NumberField.widget})

    def decompress(self, score: float | None) -> list[str | None]:
        if score is None:
            return ["", ""]
        return [str(int(score)), ""] if score.is_integer() else [None, repr(score)]


class ScoreField(forms.MultiValueField):
    """Scar or colour, as a grade's word or as a panel's mean."""

    def __init__(self, *, label: str, **kwargs: Any) -> None:
        word = NumberField(label=label, required=False)
        mean = NumberField(label="The panel's mean", required=False)
        super().__init__([word, mean], label=label, require_all_fields=False, **kwargs)

    def compress(self, values: Sequence[float | None]) -> float | None:
        given = {value for value in values if value is not None}
        if len(given) > 1:
            raise forms.ValidationError(f"{self.label}: give a grade or a panel's mean, not both.")
        return given.pop() if given else None


def measure_field(measure: Measure) -> forms.Field:
    if measure.family is Family.SCORE:
        widget = ScoreWidget(measure.levels)
        return ScoreField(
            label=measure.title, help_text=measure.help, required=False, widget=widget
        )
    label = f"{measure.label} ({measure.unit})" if measure.unit else measure.label
    return NumberField(label=label, help_text=f"{measure.title}. {measure.help}", required=False)


def variable_field(variable: Variable) -> forms.Field:
    if variable.categories:
        is_namesake = variable.label.casefold() in ENROLMENT  # From before those were built in.
        return forms.ChoiceField(
            label=f"{variable.label} (own variable)" if is_namesake else variable.label,
            choices=[("", "Not recorded"), *((each, each) for each in variable.categories)],
            required=False,
            error_messages={"invalid_choice": "That category has been removed. Choose another."},
        )
    label = f"{variable.label} ({variable.unit})" if variable.unit else variable.label
    field = NumberField(label=label, required=False)
    if variable.minimum is None or variable.minimum < 0:
        del field.widget.attrs["inputmode"]  # A tablet's decimal keypad may have no minus sign.
    return field


def listed_field(kind: str, help_text: str = "") -> forms.CharField:
    """It suggests nothing until `offer_lists` says who is asking."""
    widget = SuggestingInput()
    return forms.CharField(label=LABELS[kind], help_text=help_text, required=False, widget=widget)


def offer_lists(form: forms.Form, actor: Actor) -> None:
    for kind in terms.KINDS.intersection(form.fields):
        form.fields[kind].widget.suggestions = partial(terms.names_shown_to, actor, kind)


def own_centre_field(actor: Actor, help_text: str = "") -> forms.ChoiceField:
    """For an actor that is limited to centres."""
    return forms.ChoiceField(
        label=LABELS["centre"],
        help_text=help_text,
        choices=[("", "Choose one"), *((name, name) for name in actor.limited_to)],
        required=False,
        error_messages={"invalid_choice": "That centre is no longer one of yours. Choose again."},
    )


def date_field(name: str, help_text: str = "") -> DateField:
    return DateField(label=LABELS[name], help_text=help_text, required=False)


def identifier_field(help_text: str = "") -> forms.CharField:
    widget = forms.TextInput({"autocapitalize": "none", "spellcheck": "false"})
    return forms.CharField(label=LABELS["patient_id"], help_text=help_text, widget=widget)


def reason_field(help_text: str = "", *, required: bool = True) -> forms.CharField:
    return forms.CharField(
        label="Reason",
        help_text=f"It is kept in the audit trail. {help_text}".strip(),
        required=required,
        widget=forms.Textarea({"rows": 2}),
    )
