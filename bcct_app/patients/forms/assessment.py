"""The forms that record an assessment."""

from collections.abc import Iterator
from functools import cached_property
from typing import Any, NamedTuple
from uuid import UUID

from django import forms

from bcct_app.audit.trail import Actor
from bcct_app.clinical.harris import GRADE_CHOICES
from bcct_app.clinical.measures import MEASURES, SCORES, Family
from bcct_app.patients import fields, lookalikes, preview, sync
from bcct_app.patients.actions import assessments
from bcct_app.patients.fields import FlatRecord, Values
from bcct_app.patients.forms import inputs
from bcct_app.patients.forms.confirmation import ConfirmingForm
from bcct_app.patients.models import Assessment, Patient, Source, Variable
from bcct_app.patients.presenters import Outcome

USUAL_LENGTHS = ("lbc", "bra", "unr")
NO_GRADE = "none"


class Saved(NamedTuple):
    assessment: Assessment
    message: str


class AssessmentForm(ConfirmingForm):
    patient_id = inputs.identifier_field("A study or hospital number, never a name.")
    assessed_on = inputs.date_field("assessed_on", "Leave it empty if it is not known.")
    visit = inputs.listed_field("visit", "Optional, such as “year 1”.")
    operator = forms.CharField(
        label=fields.LABELS["operator"],
        help_text="Each person may measure a visit once.",
        required=False,
    )
    grade = forms.ChoiceField(
        label="Your own grade",
        help_text="Optional. Give it before the measures: it is fixed once you have seen "
        "the model's grade, so that it stays your own.",
        choices=[*GRADE_CHOICES, ("", "Not giving one")],
        widget=forms.RadioSelect,
        required=False,
    )
    patient_opinion = forms.ChoiceField(
        label=fields.LABELS["patient_opinion"],
        help_text="Optional. It never affects a grade or a model.",
        choices=[*GRADE_CHOICES, ("", "Not asked")],
        widget=forms.RadioSelect,
        required=False,
    )
    notes = forms.CharField(
        label="Notes",
        help_text="Optional. Do not name anyone.",
        widget=forms.Textarea({"rows": 2}),
        required=False,
    )

    # What its page was opened for, if anything.
    assessment: Assessment | None = None
    patient: Patient | None = None

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.fields |= {name: inputs.measure_field(each) for name, each in MEASURES.items()}
        self.add_variables(Variable.Level.VISIT)

    @property
    def faults_in_the_way(self) -> list[str]:
        """A wrong value is not a missing one: grading without it could pick another model."""
        errors = fields.pick(self.errors, (*MEASURES, "assessed_on"))
        return [message for messages in errors.values() for message in messages]

    @cached_property
    def outcome(self) -> Outcome | None:
        if not self.is_bound or self.faults_in_the_way:
            return None
        return Outcome(preview.draft(self.actor, self._values_once_saved(), self.assessment))

    @property
    def panel_note(self) -> str:
        """It names the visit, since the form's copy stays while the date or label is changed."""
        visit = preview.stored_visit(self.actor, self.values if self.is_bound else self.initial)
        if self.outcome:
            visit = self.outcome.assessment.visit
        if not visit or not visit.panel_scores:
            return ""
        means = ", ".join(
            f"{MEASURES[name].label} {MEASURES[name].format(mean)}"
            for name, mean in visit.panel_scores.items()
        )
        return (
            f"{visit.title}: the grade uses a panel's scores ({means}) in place of those entered "
            "here, which are only kept on record."
        )

    @property
    def usual_lengths(self) -> list[forms.BoundField]:
        return [self[name] for name in USUAL_LENGTHS]

    @property
    def scores(self) -> list[forms.BoundField]:
        return [self[name] for name in SCORES]

    @property
    def other_measures(self) -> Iterator[dict[str, Any]]:
        """Each family's remaining fields, folded away unless one is in use."""
        others = [each for each in MEASURES.values() if each.name not in USUAL_LENGTHS + SCORES]
        for family in Family:
            if members := [self[each.name] for each in others if each.family is family]:
                in_use = any(not fields.is_empty(member.value()) for member in members)
                title = "More asymmetry measures" if family is Family.ASYMMETRY else family
                yield {"title": title, "fields": members, "open": in_use}

    @property
    def has_variables_in_use(self) -> bool:
        """Otherwise they are folded away."""
        return any(not fields.is_empty(field.value()) for field in self.variable_fields)

    def _values_once_saved(self) -> Values:
        return self.values

    def _queries(self) -> Iterator[str]:
        changed = fields.filled({n: v for n, v in self.values.items() if v != self.initial.get(n)})
        for name, value in fields.pick(changed, MEASURES).items():
            if query := MEASURES[name].query(value):
                yield query
        if namesake := lookalikes.namesake(self.actor, changed.get("patient_id", "")):
            yield namesake.query_of_new_patient


class NewAssessmentForm(AssessmentForm):
    clash: Assessment | None = None

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        if len(self.actor.limited_to) > 1:
            self.fields["centre"] = inputs.own_centre_field(self.actor, "Only if she is new.")

    def clean(self) -> None:
        super().clean()
        if (grade := self.values.get("grade")) and self._comes_too_late(grade):
            fault = "The model's grade for this visit has already been shown."
            self.add_error("grade", f"{fault} Choose “Not giving one”.")

    def save(self) -> Saved | None:
        with self.catching_errors():
            try:
                assessment, is_new = assessments.record_assessment(
                    actor=self.actor, values=self.values, grade_source=Source.CLINICIAN
                )
            except assessments.AlreadyStored as error:
                self.clash = error.assessment
                raise
            return Saved(assessment, "Assessment saved." if is_new else "This was already saved.")
        return None

    @property
    def grade_when_seen(self) -> str:
        """The clinician's own grade as it stood when the preview first showed the model's."""
        if earlier := self.data.get("grade_when_seen"):
            return earlier
        outcome = self.outcome
        return (self.values.get("grade") or NO_GRADE) if outcome and outcome.explanation else ""

    def _queries(self) -> Iterator[str]:
        yield from super()._queries()
        yield from lookalikes.visit_queries(self.actor, self.values)

    def _comes_too_late(self, grade: str) -> bool:
        if self.data.get("grade_when_seen", grade) != grade:
            return True
        visit = preview.stored_visit(self.actor, self.values)
        return visit is not None and not visit.grade and visit.has_been_predicted


class HerAssessmentForm(NewAssessmentForm):
    """Opened from her page. Since then her record may have been renamed, merged or erased."""

    def __init__(self, data: Any, *, actor: Actor, initial: FlatRecord, public_id: UUID) -> None:
        self.patient = _successor(actor, public_id)
        self.was_removed = not self.patient or self.patient.public_id != public_id
        identifier = self.patient.identifier if self.patient else ""
        super().__init__(data, actor=actor, initial=initial | {"patient_id": identifier})
        if self.patient and not self.is_bound:
            self.fields.pop("centre", None)

    def clean(self) -> None:
        super().clean()
        if self.was_removed and self._names_a_new_patient:
            fault = "Her record was removed after you opened this form, so it has not been saved."
            if self.patient:
                kept = self.patient.identifier
                fault = (
                    f"Her record was merged into {kept} after you opened this form. "
                    f"Change the identifier to {kept}, and save again."
                )
            self.add_error("patient_id", fault)

    @property
    def _names_a_new_patient(self) -> bool:
        is_named = bool(self.values.get("patient_id"))
        return is_named and preview.stored_patient(self.actor, self.values) is None

    def _queries(self) -> Iterator[str]:
        yield from super()._queries()
        if not self.was_removed and self._names_a_new_patient:
            hers, typed = self.initial["patient_id"], self.values["patient_id"]
            yield f"This form was opened for {hers}, but {typed} would be a new patient."


def _successor(actor: Actor, public_id: UUID) -> Patient | None:
    """The record that has this id, or that it ended in after any merges."""
    removal = sync.removals(actor).filter(public_id=public_id).first()
    if removal and removal.merged_into:
        return _successor(actor, removal.merged_into)
    return Patient.objects.visible_to(actor).filter(public_id=public_id).first()
