"""The forms about a patient's own record."""

from collections.abc import Iterator
from typing import Any

from django import forms

from bcct_app.audit.trail import Actor
from bcct_app.clinical.eligibility import Side
from bcct_app.core.forms import DateField, Form
from bcct_app.patients import fields, lookalikes
from bcct_app.patients.forms import inputs
from bcct_app.patients.forms.confirmation import ConfirmingForm
from bcct_app.patients.models import Operation, Patient, Variable


class PatientForm(ConfirmingForm):
    patient_id = inputs.identifier_field()
    treated_side = forms.ChoiceField(
        label=fields.LABELS["treated_side"],
        help_text="The patient's own left or right. With both, there is no Harris grade.",
        choices=[*((side.value, side.capitalize()) for side in Side), ("", "Not known")],
        widget=forms.RadioSelect,
        required=False,
    )
    surgery_date = inputs.date_field("surgery_date")
    radiotherapy_end = inputs.date_field("radiotherapy_end")
    surgeon = inputs.listed_field("surgeon")
    technique = inputs.listed_field("technique")
    centre = inputs.listed_field("centre")
    study = inputs.listed_field("study")
    arm = inputs.listed_field("arm")
    reason = inputs.reason_field(
        "It is needed only to change what is already there.", required=False
    )
    revision = forms.IntegerField(label="Revision", widget=forms.HiddenInput)

    def __init__(self, data: Any, *, actor: Actor, patient: Patient) -> None:
        initial = fields.patient_values(patient) | {"revision": patient.revision}
        super().__init__(data, actor=actor, initial=initial)
        self.patient = patient
        if actor.limited_to:
            self.fields["centre"] = inputs.own_centre_field(actor)
        self.add_variables(Variable.Level.PATIENT)
        self.fields["reason"] = self.fields.pop("reason")  # It comes last.

    def _queries(self) -> Iterator[str]:
        identifier = self.values.get("patient_id", "")
        if namesake := lookalikes.namesake(self.actor, identifier, renaming=self.patient):
            yield namesake.query_of_renaming


class OperationForm(Form):
    procedure = forms.ChoiceField(
        label="Operation", choices=Operation.PROCEDURES, widget=forms.RadioSelect
    )
    date = DateField(label="Date")


class ReasonForm(Form):
    reason = inputs.reason_field()


class RevisionReasonForm(ReasonForm):
    revision = forms.IntegerField(label="Revision", widget=forms.HiddenInput)


class ErasureForm(Form):
    identifier = forms.CharField(label="Her identifier", help_text="Type it to confirm.")

    def __init__(self, data: Any, *, patient: Patient) -> None:
        super().__init__(data)
        self.patient = patient

    def clean_identifier(self) -> None:
        if self.cleaned_data["identifier"] != self.patient.identifier:
            raise forms.ValidationError(
                "That is not this patient's identifier. Nothing was erased."
            )
