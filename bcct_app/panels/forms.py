from typing import Any

from django import forms
from django.db.models import Exists, OuterRef, QuerySet

from bcct_app.accounts.requests import UserRequest
from bcct_app.clinical.consensus import Majority
from bcct_app.core.forms import Form
from bcct_app.core.staleness import SeenForm
from bcct_app.panels import pairs
from bcct_app.panels.models import MOST_RATERS, MOST_ROUNDS, Panel
from bcct_app.patients import terms
from bcct_app.patients.fields import ENROLMENT, LISTED
from bcct_app.patients.forms.search import PatientFilter
from bcct_app.patients.models import Source, Term, Visit
from bcct_app.photographs import consent
from bcct_app.photographs.models import Purpose

_SHORT = forms.TextInput({"inputmode": "numeric", "class": "short"})


class PanelForm(Form):
    name = forms.CharField(label="Name", help_text="Raters will see it, so name no patient.")
    majority = forms.ChoiceField(
        label="How many must give the same answer?",
        help_text="Of those who judge the case in that round. Exactly half is never enough.",
        choices=[(each.value, each.label) for each in Majority],
        widget=forms.RadioSelect,
    )
    fewest_ratings = forms.IntegerField(
        label="Fewest ratings that count",
        help_text="With fewer, a case gets no result from that round.",
        min_value=1,
        max_value=MOST_RATERS,
        widget=_SHORT,
    )
    most_rounds = forms.IntegerField(
        label="Most rounds",
        help_text="Each later round asks again only the cases without a consensus.",
        min_value=1,
        max_value=MOST_ROUNDS,
        widget=_SHORT,
    )


class EditPanelForm(PanelForm, SeenForm):
    pass


class ChangePanelForm(PanelForm):
    baseline_label = forms.ChoiceField(
        label="Baseline",
        help_text="The label of the visit that each later one is compared with. It cannot be "
        "changed afterwards. If yours is missing, give the visits that label first.",
    )
    field_order = ["name", "baseline_label"]

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.fields["baseline_label"].choices = _labels("Choose a label")  # type: ignore[attr-defined]


class VisitFilter(PatientFilter):
    label = forms.ChoiceField(label="Visit label", required=False)
    photographs = forms.ChoiceField(
        label="Photographs",
        required=False,
        choices=[("", "With consent"), ("any", "Any")],
    )
    graded = forms.ChoiceField(
        label="Reference grade",
        required=False,
        choices=[("", "Not a panel's"), ("none", "None at all"), ("any", "Any")],
    )

    def __init__(self, request: UserRequest, panel: Panel) -> None:
        super().__init__(request)
        self.panel = panel
        # Cases are numbered batch by batch, so choosing by treatment would show it to the raters.
        for kind in set(LISTED).difference(ENROLMENT):
            del self.fields[kind]
        self.order_fields(["q", *ENROLMENT])
        self.fields["label"].choices = _labels("Any")  # type: ignore[attr-defined]
        if panel.is_change:
            # A trial has to account for everyone, so those who lack something are listed too.
            del self.fields["photographs"], self.fields["graded"]

    def visits(self) -> QuerySet[Visit]:
        """Those that match and that the panel does not have, with `has_photographs`."""
        if not self.is_valid():
            return Visit.objects.none()
        wanted = self.cleaned_data
        viewable = Exists(consent.viewable(Purpose.REVIEW).filter(visit=OuterRef("pk")))
        found = Visit.objects.visible_to(self.actor).filter(patient__in=self.patients())
        visits = found.annotate(has_photographs=viewable).exclude(panel_cases__panel=self.panel)
        if wanted["label"]:
            visits = visits.filter(label=wanted["label"])
        if self.panel.is_change:
            visits = visits.exclude(label=pairs.baseline_label(self.panel))
        if wanted.get("photographs") == "":
            visits = visits.filter(has_photographs=True)
        if wanted.get("graded") == "none":
            visits = visits.filter(grade="")
        elif wanted.get("graded") == "":
            visits = visits.exclude(grade_source=Source.PANEL)
        visits = visits.select_related("patient").prefetch_related("patient__operations")
        return visits.order_by("patient__identifier", "date", "pk")


class InviteForm(Form):
    name = forms.CharField(
        label="The rater's name",
        help_text="For your list and the report. Other raters never see it.",
    )


class FinishForm(Form):
    previewed = forms.CharField(label="The preview", widget=forms.HiddenInput)
    keep_earlier_grades = forms.BooleanField(
        label="Keep the earlier reference grades of the cases without a consensus", required=False
    )


def _labels(blank: str) -> list[tuple[str, str]]:
    return [("", blank), *((name, name) for name in terms.names(Term.Kind.VISIT))]
