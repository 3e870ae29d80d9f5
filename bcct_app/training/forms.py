from collections.abc import Iterable
from dataclasses import fields
from functools import cached_property
from typing import Any

from django import forms
from django.core.exceptions import ValidationError
from django.db.models import Count, Q
from django.forms.boundfield import BoundWidget

from bcct_app.audit.trail import Actor
from bcct_app.clinical.harris import GRADES
from bcct_app.clinical.measures import MEASURES, RATIOS, SCORES, Family
from bcct_app.cohorts.inclusion import Inclusion
from bcct_app.cohorts.selection import Selection
from bcct_app.core.forms import DateField, Form, NumberField
from bcct_app.patients import lookalikes
from bcct_app.patients.fields import ENROLMENT, LISTED, NO_STUDY_CHOICE
from bcct_app.patients.models import Assessment, Patient, Source, Term
from bcct_app.training.comparison import SHARE_TO_KEEP
from bcct_app.training.plan import ENOUGH_TO_TRAIN_AFRESH, FEWEST_TO_ADAPT, Costs, Method, Plan

PAPERS_MEASURES = ("lbc", *SCORES)
MAIN_METHODS = (Method.FOUR_GRADE, Method.OSVM, Method.CSVME)
METHOD_LABELS = {
    Method.FOUR_GRADE: "Four-grade oSVM, recommended: gives each grade as often as it occurs",
    Method.OSVM: "oSVM: the published method, which may never give a rare grade",
    Method.CSVME: "CSVME: an ensemble of oSVMs, which takes minutes",
    Method.AUTOMATIC: "Automatic: an oSVM that picks its settings, and the best of your measures",
    Method.FIXED_MARGIN: "Fixed margin: Shashua and Levin's method",
    Method.HERBRICH: "Herbrich: learns from pairs of patients",
    Method.MULTICLASS: "Multiclass: for comparison only",
    Method.PAIRWISE: "Pairwise: for comparison only",
}
FILTERS = (*LISTED, "visit", "since", "until", "include_early")
OWN_COSTS = {f"cost_{grade}": grade for grade in GRADES}


class SelectionForm(Form):
    sources = forms.MultipleChoiceField(
        label="Whose reference grades count",
        help_text="One clinician's grade is less reliable than a panel's.",
        choices=Source.choices,
        initial=list(Selection().sources),
        widget=forms.CheckboxSelectMultiple,
        error_messages={"required": "Choose whose reference grades count."},
    )
    surgeon = forms.ChoiceField(label="Surgeon", required=False)
    technique = forms.ChoiceField(label="Technique", required=False)
    arm = forms.ChoiceField(label="Trial arm", required=False)
    study = forms.ChoiceField(label="Study", required=False)
    centre = forms.ChoiceField(label="Centre", required=False)
    visit = forms.ChoiceField(label="Visit label", required=False)
    since = DateField(label="Visits from", required=False)
    until = DateField(label="Visits up to", required=False)
    include_early = forms.BooleanField(
        label="Include visits under 12 months after treatment", required=False
    )

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        terms = list(Term.objects.all())
        self.unused: set[str] = set()  # Filters that this unit has no need to see.
        for kind in Term.Kind.values:
            names = [(term.name, term.name) for term in terms if term.kind == kind]
            if kind in ENROLMENT and not names and not self[kind].value():
                self.unused.add(kind)
            if kind == "study":
                names.insert(0, NO_STUDY_CHOICE)
            self._choice(kind).choices = [("", "Any"), *names]

    @property
    def selection(self) -> Selection:
        return Selection(**{each.name: self.cleaned_data[each.name] for each in fields(Selection)})

    @property
    def filters(self) -> list[forms.BoundField]:
        return [self[name] for name in FILTERS if name not in self.unused]

    @property
    def has_filters(self) -> bool:
        return any(field.value() for field in self.filters)

    def _choice(self, name: str) -> forms.ChoiceField:
        field = self.fields[name]
        assert isinstance(field, forms.ChoiceField)
        return field


class TrainingForm(SelectionForm):
    method = forms.ChoiceField(
        label="Method",
        choices=[(method.value, label) for method, label in METHOD_LABELS.items()],
        initial=Method.FOUR_GRADE.value,
        widget=forms.RadioSelect,
    )
    features = forms.MultipleChoiceField(
        label="Measures",
        help_text="The model can grade only an assessment that has all of these.",
        widget=forms.CheckboxSelectMultiple,
        error_messages={"required": "Choose at least one measure."},
    )
    exclude = forms.CharField(
        label="Patients to exclude",
        help_text="One identifier on each line. They are left out of training, but still tested.",
        widget=forms.Textarea(attrs={"rows": 3}),
        required=False,
    )
    costs = forms.ChoiceField(
        label="Class costs",
        help_text="Counting rare grades more finds more of them, at some cost in accuracy.",
        choices=Costs.choices,
        initial=Costs.EQUAL.value,
        widget=forms.RadioSelect,
    )
    C = NumberField(
        label="C",
        help_text="How closely to fit these patients. Left empty, it is 10 "
        "(0.1 for the four-grade oSVM, 1 for CSVME).",
        required=False,
    )
    h = NumberField(
        label="h", help_text="For oSVM. A small h draws the thresholds together.", initial=100
    )
    s = forms.TypedChoiceField(
        label="s",
        help_text="For oSVM: how many grades on each side place a threshold.",
        choices=[("", "All"), (1, "1"), (2, "2")],
        coerce=int,
        empty_value=None,
        required=False,
    )
    refine_thresholds = forms.BooleanField(
        label="Refine the thresholds",
        help_text="For oSVM: place each one again once the weights are known.",
        required=False,
    )

    def __init__(self, *args: Any, actor: Actor, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.actor = actor
        # Only a measure that some graded patient has can be trained on.
        counts = _graded_patients_by_measure(actor) or dict.fromkeys(PAPERS_MEASURES, 0)
        recorded = list(counts)
        self.measures = [MEASURES[name] for name in recorded]
        self._choice("features").choices = list(_by_family(recorded))
        self.fields["features"].initial = _usual_measures(counts)
        for name, grade in OWN_COSTS.items():
            self.fields[name] = NumberField(label=f"{grade.label} cost", required=False)

    @staticmethod
    def initial_for(plan: Plan, excluded: Iterable[Patient]) -> dict[str, Any]:
        """The form as it was filled in for an earlier run."""
        initial = vars(plan) | vars(plan.selection)
        initial["exclude"] = "\n".join(sorted(patient.identifier for patient in excluded))
        if not isinstance(costs := plan.costs, str):
            initial["costs"] = Costs.EQUAL.value
            initial |= {name: costs[grade] for name, grade in OWN_COSTS.items()}
        return initial

    def clean_exclude(self) -> list[Patient]:
        wanted = {line.strip() for line in self.cleaned_data["exclude"].splitlines()} - {""}
        patients = list(Patient.objects.visible_to(self.actor).filter(identifier__in=wanted))
        if unknown := sorted(wanted - {patient.identifier for patient in patients}):
            namesake = lookalikes.namesake(self.actor, unknown[0])
            way_out = namesake.hint if namesake else "Put one identifier on each line."
            raise ValidationError(f"No patient has the identifier {unknown[0]}. {way_out}")
        return patients

    def clean(self) -> None:
        if self.errors:
            return
        data = self.cleaned_data
        own = {grade.value: data[name] for name, grade in OWN_COSTS.items()}
        self.plan = Plan(
            selection=self.selection,
            costs=data["costs"] if set(own.values()) == {None} else own,
            **{name: data[name] for name in ("features", "method", "C", "h", "s")},
            refine_thresholds=data["refine_thresholds"],
        )

    @cached_property
    def inclusion(self) -> Inclusion | None:
        """Who qualifies, as the form now stands."""
        if not self.is_bound:
            shown = {field.name: field.value() for field in self if field.value() is not None}
            return TrainingForm(shown, actor=self.actor).inclusion
        if not self.is_valid() and not hasattr(self, "plan"):
            return None
        excluded = [patient.pk for patient in self.cleaned_data["exclude"]]
        return Inclusion.take(self.plan.selection, self.plan.features, excluded)

    @property
    def suits_adapting(self) -> bool:
        patients = self.inclusion.training_patients if self.inclusion else 0
        return FEWEST_TO_ADAPT <= patients < ENOUGH_TO_TRAIN_AFRESH

    @property
    def main_methods(self) -> list[BoundWidget]:
        return self["method"].subwidgets[: len(MAIN_METHODS)]

    @property
    def other_methods(self) -> list[BoundWidget]:
        return self["method"].subwidgets[len(MAIN_METHODS) :]

    @property
    def own_costs(self) -> list[forms.BoundField]:
        return [self[name] for name in OWN_COSTS]

    @property
    def has_filters(self) -> bool:
        return super().has_filters or bool(self["exclude"].value())

    @property
    def has_settings(self) -> bool:
        if self["method"].value() not in MAIN_METHODS:
            return True
        names = ("costs", "C", "h", "s", "refine_thresholds", *OWN_COSTS)
        return any(
            self[name].errors
            or str(self[name].value() or "") != str(self.fields[name].initial or "")
            for name in names
        )


class ModelFileForm(Form):
    file = forms.FileField(
        label="Model file",
        help_text="A JSON file exported from a model's page.",
        widget=forms.FileInput(attrs={"accept": ".json,application/json"}),
    )


def _graded_patients_by_measure(actor: Actor) -> dict[str, int]:
    """Of the measures that anyone has."""
    present = {name: Q(**{f"{name}__isnull": False}) for name in MEASURES}
    for name in SCORES:
        present[name] |= Q(**{f"visit__panel_{name}__isnull": False})
    counts = (
        Assessment.objects.visible_to(actor)
        .live()
        .exclude(visit__grade="")
        .aggregate(
            **{
                f"with_{n}": Count("visit__patient", distinct=True, filter=present[n])
                for n in MEASURES
            }
        )
    )
    return {name: count for name in MEASURES if (count := counts[f"with_{name}"])}


def _usual_measures(counts: dict[str, int]) -> list[str]:
    """The ratios or else LBC, with scar and colour, as far as most of the patients have them."""
    most = max(counts, key=counts.__getitem__)

    def common(names: Iterable[str], share: float) -> list[str]:
        return [name for name in names if name in counts and counts[name] >= share * counts[most]]

    asymmetry = common(RATIOS.values(), SHARE_TO_KEEP) or common(["lbc"], 0.5)
    return [*asymmetry, *common(SCORES, 0.5)] or [most]


def _by_family(names: list[str]) -> Iterable[tuple[str, list[tuple[str, str]]]]:
    for family in Family:
        if own := [(n, MEASURES[n].label) for n in names if MEASURES[n].family is family]:
            yield family.value, own
