"""The data manager's forms."""

from typing import Any

from django import forms
from django.conf import settings
from django.db.models import QuerySet

from bcct_app.accounts.requests import UserRequest
from bcct_app.clinical.asymmetry import USUAL_SCALE_CM
from bcct_app.clinical.landmarks import LONGEST_SCALE_CM
from bcct_app.core.forms import Form, NumberField
from bcct_app.patients import terms
from bcct_app.patients.forms.search import PatientFilter
from bcct_app.patients.models import Term, Visit
from bcct_app.studies import queues
from bcct_app.studies.models import Case, Queue, Scale


class QueueForm(Form):
    name = forms.CharField(label="Name", help_text="Observers see it, so name no arm or visit.")
    shows_proposals = forms.TypedChoiceField(
        label="Each photograph opens",
        help_text="Proposals are quicker. By hand, agreement between observers is a fair test.",
        choices=[("yes", "With proposed points"), ("no", "Unmarked")],
        coerce=lambda choice: choice == "yes",
        initial="yes",
        widget=forms.RadioSelect,
    )
    repeat_percent = forms.IntegerField(
        label="Share that is shown twice (%)",
        help_text="Unannounced, to see how far each observer agrees with themselves.",
        min_value=0,
        max_value=100,
        initial=0,
        widget=forms.TextInput({"inputmode": "numeric", "class": "short"}),
    )
    scale = forms.ChoiceField(
        label="The scale in the photographs",
        help_text="An observer can change it for any one.",
        choices=Scale.choices,
        initial=Scale.MARK,
        widget=forms.RadioSelect,
    )
    scale_cm = NumberField(
        label="The mark's distance below the notch (cm)",
        min_value=1,
        max_value=LONGEST_SCALE_CM,
        initial=float(USUAL_SCALE_CM),
        required=False,
    )

    def __init__(self, data: Any) -> None:
        super().__init__(data)
        if not settings.PROPOSALS:
            del self.fields["shows_proposals"]

    def clean(self) -> None:
        self.cleaned_data.setdefault("shows_proposals", False)
        if self.cleaned_data.get("scale") != Scale.MARK:
            self.cleaned_data["scale_cm"] = None  # Which two lines of a ruler is each observer's.
        elif not self.cleaned_data.get("scale_cm") and not self.has_error("scale_cm"):
            self.add_error("scale_cm", "Give the mark's distance below the notch.")


class VisitFilter(PatientFilter):
    def __init__(self, request: UserRequest) -> None:
        super().__init__(request)
        labels = [(name, name) for name in terms.names(Term.Kind.VISIT)]
        self.fields["label"] = forms.ChoiceField(
            label="Visit label", choices=[("", "Any"), *labels], required=False
        )

    def visits_outside(self, queue: Queue) -> QuerySet[Visit]:
        """Those that match, with or without a photograph."""
        visits = Visit.objects.visible_to(self.actor).filter(patient__in=self.patients())
        if self.is_valid() and self.cleaned_data["label"]:
            visits = visits.filter(label=self.cleaned_data["label"])
        return visits.exclude(photographs__queue_cases__queue=queue)

    def readable_visits(self, queue: Queue) -> QuerySet[Visit]:
        readable = queues.readable_photographs().values("visit")
        return self.visits_outside(queue).filter(pk__in=readable)


class CasesForm(Form):
    cases = forms.ModelMultipleChoiceField(
        Case.objects.none(),
        to_field_name="public_id",
        error_messages={
            "required": "Tick at least one photograph.",
            "invalid_choice": "One of these has just left the queue. Choose them again.",
        },
    )

    def __init__(self, data: Any, *, queue: Queue) -> None:
        super().__init__(data)
        self.fields["cases"].queryset = queue.cases.all()  # type: ignore[attr-defined]


class InviteForm(Form):
    name = forms.CharField(
        label="The observer's name",
        help_text="For your list and the report. Other observers never see it.",
    )
