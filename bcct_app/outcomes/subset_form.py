"""The choice of patients, which every report has."""

from typing import Any

from django import forms
from django.http import QueryDict
from django.utils.http import urlencode

from bcct_app.audit.trail import Actor
from bcct_app.core.forms import Form
from bcct_app.outcomes.subset import Subset
from bcct_app.patients.fields import ENROLMENT, LABELS, LISTED, NO_STUDY, NO_STUDY_CHOICE
from bcct_app.patients.terms import shown_to


def choice_field(label: str, **options: Any) -> forms.ChoiceField:
    gone = f"{label}: that choice no longer exists. Choose another."
    return forms.ChoiceField(
        label=label, required=False, error_messages={"invalid_choice": gone}, **options
    )


class SubsetForm(Form):
    """Which patients count."""

    surgeon = choice_field(LABELS["surgeon"])
    technique = choice_field(LABELS["technique"])
    arm = choice_field(LABELS["arm"])
    study = choice_field(LABELS["study"])
    centre = choice_field(LABELS["centre"])

    def __init__(self, query: QueryDict, actor: Actor) -> None:
        self.actor = actor
        self.terms = {str(term.public_id): term for term in shown_to(actor)}
        # Defaults are written into every link, so that a link keeps its meaning when they change.
        super().__init__(self.defaults() | {name: value for name, value in query.items() if value})
        for kind in LISTED:
            outside = [NO_STUDY_CHOICE] if kind == "study" else []
            self.offer(kind, [("", "Any"), *outside, *self.entries(kind)])

    def defaults(self) -> dict[str, str]:
        return {}

    def offer(self, name: str, choices: list[Any]) -> None:
        field = self.fields[name]
        assert isinstance(field, forms.ChoiceField)
        field.choices = choices

    def entries(self, kind: str) -> list[tuple[str, str]]:
        return [(key, term.name) for key, term in self.terms.items() if term.kind == kind]

    @property
    def enrolment(self) -> list[forms.BoundField]:
        """Study and centre, for a unit that has any."""
        return [self[kind] for kind in ENROLMENT if self.entries(kind) or kind in self.data]

    @property
    def query(self) -> str:
        return urlencode({name: self.data[name] for name in self.fields if name in self.data})

    @property
    def subset(self) -> Subset:
        keys = [self.cleaned_data[kind] for kind in LISTED]
        terms = [self.terms[key] for key in keys if key in self.terms]
        return Subset(terms, outside_studies=NO_STUDY in keys)
