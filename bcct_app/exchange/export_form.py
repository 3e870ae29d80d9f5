from typing import Any

from django import forms
from django.db.models import F

from bcct_app.core.forms import DescribedRadios, Form
from bcct_app.exchange.exporting import FORMATS, LAYOUTS, check_layout
from bcct_app.grading.models import ModelVersion
from bcct_app.patients.models import Variable

_LAYOUTS = [(each, each.capitalize()) for each in LAYOUTS]


def _scoring_choices() -> list[tuple[str, str]]:
    models = ModelVersion.objects.order_by(F("activation__position").asc(nulls_last=True), "-pk")
    usable = [(each.name, f"By {each.title}") for each in models if not each.cannot_grade_because]
    return [("", "As stored"), *usable]


class ExportForm(Form):
    """Its fields are the choices that `downloads.Assessments` takes."""

    format = forms.ChoiceField(
        label="Format",
        help_text="In a CSV file, Excel drops the leading zeros of identifiers.",
        choices=list(FORMATS.items()),
        initial="xlsx",
        widget=forms.RadioSelect,
    )
    rows = forms.ChoiceField(
        label="A row for each",
        choices=_LAYOUTS,
        initial="assessment",
        widget=DescribedRadios(
            choices=_LAYOUTS,
            descriptions=["Can be imported", "Operators averaged", "Visits side by side"],
        ),
        required=False,
    )
    model = forms.ChoiceField(
        label="Predicted grades",
        help_text="Scores can be compared only within one model. A row may lack its measures.",
        choices=_scoring_choices,
        required=False,
    )
    landmarks = forms.BooleanField(label="Add landmarks to each assessment", required=False)
    coded = forms.BooleanField(
        label="Replace identifiers by codes and dates by days from surgery",
        help_text="Notes and rare visit labels are left out. It is still personal data: the codes "
        "are the same in every export, and her months of follow-up place her surgery within a "
        "month.",
        required=False,
    )
    variables = forms.BooleanField(
        label="Keep the unit's own variables in a coded export",
        help_text="An age or a rare category can help to identify her.",
        required=False,
    )

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        if not Variable.objects.exists():
            del self.fields["variables"]

    def clean_rows(self) -> str:
        return self.cleaned_data["rows"] or "assessment"

    def clean(self) -> None:
        """Here, since a job that refused them would lose the other choices."""
        if "rows" in self.cleaned_data:
            check_layout(self.cleaned_data["rows"], landmarks=self.cleaned_data["landmarks"])
