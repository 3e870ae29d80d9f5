from typing import Any

from django import forms

from bcct_app.core.forms import DateField, Form
from bcct_app.patients.forms import inputs


class CopyForm(Form):
    hidden_too = forms.BooleanField(
        label="She has asked for her hidden photographs too", required=False
    )

    def __init__(self, data: Any, *, has_hidden: bool) -> None:
        super().__init__(data)
        if not has_hidden:
            del self.fields["hidden_too"]


class ExtensionForm(Form):
    until = DateField(label="Keep until", help_text="After this day she is listed again.")
    reason = inputs.reason_field()
