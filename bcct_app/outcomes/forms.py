"""The choices behind a report. They live in its address, and none of them names a patient."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any, ClassVar

from django import forms
from django.db.models import F
from django.http import QueryDict
from django.urls import reverse

from bcct_app.audit.trail import Actor
from bcct_app.clinical.eligibility import says_before_surgery
from bcct_app.clinical.measures import MEASURES
from bcct_app.cohorts.selection import Selection
from bcct_app.grading.models import ModelVersion
from bcct_app.outcomes.baseline import (
    BASELINES,
    SCORE,
    Baseline,
    ChangeFromBaseline,
    Endpoint,
    recorded_measures,
)
from bcct_app.outcomes.dated_form import DatedForm
from bcct_app.outcomes.question import PERIODS, OutcomesQuestion, Window
from bcct_app.outcomes.report import Comparison, Overview, Report, TwoGroups
from bcct_app.outcomes.report.overview import CHANGE, HEADINGS, TIME
from bcct_app.outcomes.subset_form import choice_field
from bcct_app.patients import variables
from bcct_app.patients.fields import ENROLMENT, LABELS
from bcct_app.patients.models import Source, Term, Variable

MOST_MONTHS = 1200


def _months(label: str) -> forms.IntegerField:
    return forms.IntegerField(
        label=label,
        min_value=0,
        max_value=MOST_MONTHS,
        required=False,
        error_messages={"invalid": f"{label} must be a whole number of months."},
    )


class QuestionForm(DatedForm):
    report_class: ClassVar[type[Report]]

    grades = choice_field(
        "Grades", choices=[("reference", "Reference"), ("predicted", "Predicted")]
    )
    model = choice_field("Model")
    start = _months("From month")
    end = _months("To month")
    label = choice_field("Visit label")
    early = forms.BooleanField(
        label="Include early visits, under 12 months after treatment", required=False
    )
    clinicians = forms.BooleanField(
        label="Count a clinician's own grade as a reference grade", required=False
    )

    def __init__(self, query: QueryDict, actor: Actor) -> None:
        versions = ModelVersion.objects.order_by(
            F("activation__position").asc(nulls_last=True), "-pk"
        )
        self.models = {each.name: each for each in versions if not each.cannot_grade_because}
        super().__init__(query, actor)
        self.offer("model", [(name, f"{each} [{name}]") for name, each in self.models.items()])
        self.offer("label", [("", "Any"), *self.entries(Term.Kind.VISIT)])

    def defaults(self) -> dict[str, str]:
        return {"grades": "reference", "model": next(iter(self.models))}

    def clean(self) -> None:
        super().clean()
        start, end = self.cleaned_data.get("start"), self.cleaned_data.get("end")
        if start is not None and end is not None and start > end:
            self.add_error("end", "The window ends before it starts. Check both months.")

    @property
    def address(self) -> str:
        return f"{reverse(self.report_class.name)}?{self.query}"

    @property
    def figures(self) -> str:
        """The address of a figure's patients, up to its key."""
        return f"{reverse(f'{self.report_class.name}_patients')}?{self.query}&figure="

    @property
    def window(self) -> Window:
        data = self.cleaned_data
        label = str(self.terms.get(data["label"], ""))
        return Window(data["start"], data["end"], label, days=self.seen)

    def report(self) -> Report:
        raise NotImplementedError

    def basis(self, *, needs_scores: bool = False) -> tuple[OutcomesQuestion, str]:
        data = self.cleaned_data
        sources = Source.values if data["clinicians"] else Selection().sources
        is_used = needs_scores or data["grades"] == "predicted"
        question = OutcomesQuestion(
            asked_by=self.actor,
            grades=data["grades"],
            model=self.models[data["model"]] if is_used else None,
            selection=Selection(sources, include_early=data["early"]),
            window=self.window,
            only=self.subset,
        )
        return question, self.figures


class OverviewForm(QuestionForm):
    report_class = Overview

    by = choice_field("Group by")
    before = choice_field("First visit")
    after = choice_field("Second visit")

    def __init__(self, query: QueryDict, actor: Actor) -> None:
        super().__init__(query, actor)
        self.variables = {str(each.public_id): each for each in variables.defined().values()}
        self.offer("by", list(self._groupings()))
        if "by" not in self.data and ("before" in self.data or "after" in self.data):
            self.data = {**self.data, "by": "change"}  # An address from before there was a choice.
        periods = [(key, window.months.capitalize()) for key, window in PERIODS.items()]
        visits = [("After surgery", periods), ("Labelled", self.entries(Term.Kind.VISIT))]
        for name, usual in (("before", "Her earliest"), ("after", "Her latest")):
            self.offer(name, [("", usual), *visits])

    def _groupings(self) -> Iterator[tuple[str, Any]]:
        yield "all", "All patients"
        for by, heading in HEADINGS.items():
            if by not in ENROLMENT or self.entries(by) or self.data.get("by") == by:
                yield by, heading
        yield from (("time", TIME), ("change", CHANGE))
        levels = {Variable.Level.PATIENT: "Of the patient", Variable.Level.VISIT: "Of her visit"}
        for level, heading in levels.items():
            own = [(key, each.label) for key, each in self.variables.items() if each.level == level]
            if own:
                yield heading, own

    @property
    def asks_for_change(self) -> bool:
        return (
            self.data.get("by") == "change" or self.has_error("before") or self.has_error("after")
        )

    def clean(self) -> None:
        super().clean()
        if (before := self.cleaned_data.get("before")) and before == self.cleaned_data.get("after"):
            self.add_error("after", "Choose two different visits to see a change.")

    def report(self) -> Overview:
        chosen = (self.cleaned_data[name] for name in ("before", "after"))
        first, second = (
            PERIODS.get(key) or Window(label=str(self.terms.get(key, ""))) for key in chosen
        )
        second = replace(second, days=self.seen)
        by = self.cleaned_data["by"] or "all"
        return Overview(*self.basis(), first, second, by, self.variables)


class ComparisonForm(QuestionForm):
    report_class: ClassVar[type[TwoGroups]] = Comparison

    first = choice_field("First group")
    second = choice_field("Second group")

    def __init__(self, query: QueryDict, actor: Actor) -> None:
        super().__init__(query, actor)
        self.fields["model"].label = "Model, for scores and predicted grades"
        for name in ("first", "second"):
            self.offer(name, list(self.lists()))

    def lists(self) -> Iterator[tuple[str, list[tuple[str, str]]]]:
        """Those that have two entries to compare, with the trial's arms first."""
        for kind in ("arm", "technique", "surgeon", "centre", "study"):
            if len(entries := self.entries(kind)) > 1:
                yield LABELS[kind], entries

    @property
    def has_groups(self) -> bool:
        return any(self.lists())

    def defaults(self) -> dict[str, str]:
        _, entries = next(self.lists(), ("", []))
        pair = zip(("first", "second"), (key for key, _ in entries), strict=False)
        return super().defaults() | dict(pair)

    def clean(self) -> None:
        super().clean()
        if self.has_error("first") or self.has_error("second"):
            return
        first, second = (self.terms.get(self.cleaned_data[name]) for name in ("first", "second"))
        if not first or not second or first == second or first.kind != second.kind:
            self.add_error("second", "Choose two different arms, or two of another list.")

    @property
    def groups(self) -> tuple[Term, Term]:
        return self.terms[self.cleaned_data["first"]], self.terms[self.cleaned_data["second"]]

    def report(self) -> TwoGroups:
        return Comparison(*self.basis(needs_scores=True), *self.groups)


class BaselineForm(ComparisonForm):
    """Its window is that of the later visit."""

    report_class = ChangeFromBaseline

    measure = choice_field("Change in")
    baseline = choice_field("Baseline visit")

    def __init__(self, query: QueryDict, actor: Actor) -> None:
        super().__init__(query, actor)
        for name in ("grades", "early", "clinicians"):  # No grade is used.
            del self.fields[name]
        self.fields["model"].label = "Model"
        names = dict.fromkeys([*recorded_measures(actor), self.data["measure"]])
        measures = [(name, MEASURES[name].label) for name in names if name in MEASURES]
        self.offer("measure", [(SCORE, "The model's score"), *measures])
        timed = [(key, each.title) for key, each in BASELINES.items()]
        self.offer("baseline", [*timed, ("Labelled", self.entries(Term.Kind.VISIT))])

    def defaults(self) -> dict[str, str]:
        return super().defaults() | {"measure": SCORE, "baseline": self._usual_baseline()}

    def _usual_baseline(self) -> str:
        labels = self.entries(Term.Kind.VISIT)
        for key, label in labels:
            if "baseline" in label.casefold():
                return key
        return "before" if any(says_before_surgery(label) for _, label in labels) else "after"

    def clean(self) -> None:
        super().clean()
        label = self.cleaned_data.get("label")
        if label and label == self.cleaned_data.get("baseline"):
            self.add_error("label", "Choose two different visits to see a change.")

    def report(self) -> ChangeFromBaseline:
        data = self.cleaned_data
        question = OutcomesQuestion(
            self.actor, "reference", None, Selection(), self.window, self.subset
        )
        baseline = BASELINES.get(data["baseline"]) or Baseline(self.terms[data["baseline"]].name)
        endpoint = Endpoint(MEASURES.get(data["measure"]) or self.models[data["model"]])
        return ChangeFromBaseline(question, self.figures, *self.groups, baseline, endpoint)
