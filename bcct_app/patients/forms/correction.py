"""The forms that correct an assessment, and move it to another patient."""

from collections.abc import Iterator
from typing import Any

from django import forms
from django.core.exceptions import NON_FIELD_ERRORS

from bcct_app.audit.trail import Actor
from bcct_app.clinical import landmarks
from bcct_app.clinical.harris import GRADE_CHOICES
from bcct_app.clinical.measures import RATIOS
from bcct_app.patients import clashes, fields, leaving, lookalikes, preview
from bcct_app.patients.actions import assessments, moving
from bcct_app.patients.fields import Values
from bcct_app.patients.forms import inputs
from bcct_app.patients.forms.assessment import AssessmentForm, Saved
from bcct_app.patients.models import Assessment, Patient, Source
from bcct_app.patients.presenters import correction_notes, given_with


class CorrectionForm(AssessmentForm):
    assessment: Assessment
    bcct_core_grade = forms.ChoiceField(
        label=fields.LABELS["bcct_core_grade"],
        help_text="Change it only if it was recorded wrongly.",
        choices=[*GRADE_CHOICES, ("", "None")],
        widget=forms.RadioSelect,
        required=False,
    )
    reason = inputs.reason_field()
    revision = forms.IntegerField(label="Revision", widget=forms.HiddenInput)

    def __init__(self, data: Any, *, actor: Actor, assessment: Assessment) -> None:
        initial = fields.assessment_values(assessment) | {"revision": assessment.revision}
        super().__init__(data, actor=actor, initial=initial)
        self.assessment = assessment
        self.fields["patient_id"].help_text = "Change it to move the assessment."
        # A slip in a grade can be mended, but none is added now that the model's has been seen.
        if assessment.visit.grade_source in (Source.CLINICIAN, Source.IMPORT):
            self.fields["grade"].label = fields.LABELS["grade"]
            self.fields["grade"].help_text = "Change it only if it was recorded wrongly."
            self.fields["grade"].widget.choices = [*GRADE_CHOICES, ("", "None")]
        else:
            del self.fields["grade"]
        if not assessment.bcct_core_grade:
            del self.fields["bcct_core_grade"]
        for name in landmarks.DERIVED:
            self.fields[name].disabled = bool(assessment.landmarks)

    @property
    def notes_on_grade(self) -> list[str]:
        if not self.outcome:
            return []
        return correction_notes(self.assessment, self.outcome.assessment)

    def save(self) -> Saved | None:
        with self.catching_errors():
            corrected = assessments.correct_assessment(
                actor=self.actor,
                assessment=self.assessment,
                values=self._given_values(),
                revision=self.cleaned_data["revision"],
                reason=self.cleaned_data["reason"],
                confirmed=self.queries,
            )
            if corrected.revision == self.assessment.revision:
                return Saved(corrected, "Nothing was changed.")
            notes = correction_notes(self.assessment, corrected)
            return Saved(corrected, " ".join([self._what_was_saved(corrected), *notes]))
        return None

    def _what_was_saved(self, corrected: Assessment) -> str:
        patient = corrected.visit.patient
        if patient == self.assessment.visit.patient:
            return "Correction saved."
        return f"The assessment has moved to {patient.identifier}."

    def _given_values(self) -> Values:
        """A ratio that was only left as it stood must not outlive the length that it came from."""
        if "landmarks" in self.values:
            return self.values
        untouched = [
            name for name in RATIOS.values() if self.values.get(name) == self.initial[name]
        ]
        return fields.pick(self.values, self.values.keys() - untouched)

    def _values_once_saved(self) -> Values:
        """A correction keeps whatever its form does not show."""
        stored, given = fields.assessment_values(self.assessment), self._given_values()
        outdated = fields.outdated_ratios(given, stored) + fields.outdated_colours(given, stored)
        return {**stored, **given, **dict.fromkeys(outdated)}

    def _queries(self) -> Iterator[str]:
        yield from super()._queries()
        values = self._values_once_saved()
        former, identifier = self.assessment.visit.patient.identifier, values["patient_id"]
        takes_visit = moving.takes_visit_along(self.assessment, identifier)
        its_visit = self.assessment.visit if takes_visit else None
        yield from lookalikes.visit_queries(self.actor, values, its_visit)
        if identifier == former:
            if (
                not takes_visit
                and preview.stored_visit(self.actor, values) != self.assessment.visit
            ):
                yield from leaving.notes_on_visit(self.assessment)
            return
        patient = preview.stored_patient(self.actor, values)
        if patient:
            yield (
                f"This moves the assessment from {former} to {identifier}. If they are one woman, "
                "merge the records instead."
            )
        else:
            yield (
                f"This moves the assessment from {former} to {identifier}, a new patient with no "
                f"treatment or consent on record. If {former} was only mistyped, edit the "
                "identifier on her page instead."
            )
            yield from self._centre_of_new(identifier)
        if takes_visit:
            yield (
                "The visit goes too, with any photographs, reference grade and panel's ratings. "
                f"If those really are of {former}, withdraw this assessment and enter it again."
            )
        elif given := given_with(self.assessment):
            yield f"What came with it goes too, unless that visit has its own: {given}."
        yield from leaving.notes_on_moving(self.assessment)
        yield from moving.move_queries(self.assessment, patient or Patient(identifier=identifier))

    def _centre_of_new(self, identifier: str) -> Iterator[str]:
        centre = self.assessment.visit.patient.centre
        if len(self.actor.limited_to) > 1:
            yield f"{identifier} will be a patient of {centre}. You can change that on her page."
        elif centre and not self.actor.limited_to:
            yield (
                f"{identifier} will have no centre, so nobody who is limited to {centre} will see "
                "this assessment. You can give her one on her page."
            )


class MoveForm(CorrectionForm):
    """For an assessment that is right in all but its patient."""

    def __init__(self, data: Any, *, actor: Actor, assessment: Assessment) -> None:
        super().__init__(data, actor=actor, assessment=assessment)
        self.clashes: list[clashes.Clash] = []
        self.fields = {name: self.fields[name] for name in (*fields.OCCASION, "reason", "revision")}
        self.fields["patient_id"].label = "The right patient's identifier"
        self.fields["patient_id"].help_text = ""
        self.initial.update(patient_id="", reason="Entered on the wrong patient.")

    def clean_patient_id(self) -> str:
        identifier = self.cleaned_data["patient_id"]
        if identifier == self.assessment.visit.patient.identifier:
            raise forms.ValidationError("It is on that patient now. Give the one it belongs to.")
        return identifier

    def clean(self) -> None:
        super().clean()
        target = preview.stored_visit(self.actor, self.values)
        if target and moving.takes_visit_along(self.assessment, target.patient.identifier):
            self.clashes = list(clashes.between_visits(self.assessment.visit, target))
        if self.clashes:
            self.queries = []  # There is nothing to confirm yet.
            self.errors.pop(NON_FIELD_ERRORS, None)
            self.add_error(None, "She has that visit already, and the two disagree. See below.")
