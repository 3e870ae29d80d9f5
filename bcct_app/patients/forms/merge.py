"""The form that compares two records of one woman, and then merges them."""

from functools import cached_property
from typing import Any

from django import forms

from bcct_app.audit.trail import Actor
from bcct_app.core.forms import Form
from bcct_app.patients import clashes, fields, lookalikes, preview
from bcct_app.patients.clashes import Clash
from bcct_app.patients.forms import inputs
from bcct_app.patients.models import Patient, Visit

SEPARATE = "separate"


class MergeForm(Form):
    into = forms.CharField(label="Identifier of the record to keep")
    reason = inputs.reason_field()

    def __init__(self, data: Any, *, actor: Actor, duplicate: Patient) -> None:
        super().__init__(data)
        self.actor, self.duplicate = actor, duplicate

    def clean_into(self) -> Patient:
        try:
            values = fields.clean({"patient_id": self.cleaned_data["into"]})
        except forms.ValidationError as fault:
            raise forms.ValidationError(fault.messages) from fault
        patient = preview.stored_patient(self.actor, values)
        if patient == self.duplicate:
            raise forms.ValidationError("That is this record. Name the other one.")
        if patient:
            return patient
        namesake = lookalikes.namesake(self.actor, values["patient_id"], self.duplicate)
        way_out = namesake.hint if namesake else "Check it in the list."
        raise forms.ValidationError(f"No patient has that identifier. {way_out}")


class SameVisitsForm(Form):
    """Asks of each visit that is like one of the kept record's whether they are the same."""

    def __init__(self, data: Any, *, duplicate: Patient, into: Patient) -> None:
        super().__init__(data)
        self.duplicate, self.into = duplicate, into
        self.similar: dict[Visit, list[Visit]] = {}
        kept = list(into.visits_by_date)
        for visit in duplicate.visits_by_date:
            if similar := lookalikes.similar_visits(kept, visit.date, visit.label):
                self.similar[visit] = similar
                self.fields[_name(visit)] = self._question(visit, similar)

    @property
    def same_visits(self) -> dict[Visit, Visit]:
        same = {}
        for visit, similar in self.similar.items():
            for other in similar:
                if self.cleaned_data[_name(visit)] == str(other.public_id):
                    same[visit] = other
        return same

    @cached_property
    def clashes(self) -> list[Clash]:
        """These stop the merge, whatever the answers."""
        return list(clashes.between_patients(self.duplicate, self.into))

    @property
    def clashes_if_same(self) -> list[Clash]:
        found: list[Clash] = []
        for visit, similar in self.similar.items():
            for other in similar:
                found += clashes.between_visits(visit, other)
        return found

    def _question(self, visit: Visit, similar: list[Visit]) -> forms.ChoiceField:
        choices = [
            (str(other.public_id), f"The same visit as “{other.title}” of {self.into.identifier}")
            for other in similar
        ]
        return forms.ChoiceField(
            label=f"What is “{visit.title}” of {self.duplicate.identifier}?",
            choices=[*choices, (SEPARATE, "A separate visit")],
            widget=forms.RadioSelect,
            error_messages={"required": f"Say whether “{visit.title}” is a separate visit."},
        )


def _name(visit: Visit) -> str:
    return f"visit_{visit.public_id.hex}"
