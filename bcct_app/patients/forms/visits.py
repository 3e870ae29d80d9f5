from typing import Any

from django import forms

from bcct_app.audit.trail import Actor
from bcct_app.core.forms import Form
from bcct_app.patients.models import Visit


class VisitsForm(Form):
    """The visits that are ticked in a list."""

    visits = forms.ModelMultipleChoiceField(
        Visit.objects.none(),
        to_field_name="public_id",
        error_messages={
            "required": "Tick at least one visit.",
            "invalid_choice": "One of these visits has been merged or erased. Choose them again.",
        },
    )

    def __init__(self, data: Any, *, actor: Actor) -> None:
        super().__init__(data)
        self.fields["visits"].queryset = Visit.objects.visible_to(actor)  # type: ignore[attr-defined]
