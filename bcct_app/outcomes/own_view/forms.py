from django import forms
from django.http import QueryDict

from bcct_app.audit.trail import Actor
from bcct_app.cohorts.selection import Selection
from bcct_app.outcomes.forms import QuestionForm
from bcct_app.outcomes.own_view.report import OwnView
from bcct_app.outcomes.own_view.sheet import Sheet
from bcct_app.outcomes.question import OutcomesQuestion, Window
from bcct_app.outcomes.subset_form import SubsetForm
from bcct_app.patients.models import Source


class OwnViewForm(QuestionForm):
    report_class = OwnView

    def report(self) -> OwnView:
        return OwnView(*self.basis())


class SheetForm(SubsetForm):
    """It takes only the choices that the sheet states, whatever else the address holds."""

    CHOICES = ("technique", "centre", "clinicians", "unrecorded")

    clinicians = forms.BooleanField(label="Count clinicians' own grades too", required=False)
    unrecorded = forms.BooleanField(required=False)  # From the page of one with no technique.

    def __init__(self, query: QueryDict, actor: Actor) -> None:
        chosen = QueryDict(mutable=True)
        chosen.update({name: query.get(name, "") for name in self.CHOICES})
        super().__init__(chosen, actor)
        for kind in ("technique", "centre"):
            self.offer(kind, [("", f"All {kind}s"), *self.entries(kind)])

    @property
    def has_centres(self) -> bool:
        return bool(self.entries("centre")) or "centre" in self.data

    def sheet(self) -> Sheet:
        selection = Selection(Source.values) if self.cleaned_data["clinicians"] else Selection()
        question = OutcomesQuestion(self.actor, "reference", None, selection, Window(), self.subset)
        return Sheet(question, is_hers_unrecorded=self.cleaned_data["unrecorded"])
