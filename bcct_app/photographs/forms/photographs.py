"""The forms that add photographs, correct their visit and record consent."""

from collections.abc import Iterator
from typing import Any

from django import forms
from django.utils import formats, timezone

from bcct_app.audit.trail import Actor
from bcct_app.core.forms import Form
from bcct_app.imaging.pixels import LONGEST_SIDE
from bcct_app.patients import fields, lookalikes, preview
from bcct_app.patients.forms import inputs
from bcct_app.patients.forms.assessment import AssessmentForm
from bcct_app.patients.forms.confirmation import ConfirmingForm
from bcct_app.patients.models import Patient, Visit
from bcct_app.photographs import consent, pictures
from bcct_app.photographs.models import Purpose, View
from bcct_app.photographs.pictures import Crop, Picture

_CONSENTS = {
    Purpose.CARE: "She consents to photographs being kept and seen in this unit, for her care",
    Purpose.REVIEW: "She consents to their review by people outside the unit, such as a panel",
}
_USES = {Purpose.CARE: "photographs in her care", Purpose.REVIEW: "outside review"}
# Endings as well, since Windows may know no type for HEIC.
_ACCEPTED = "image/jpeg,image/png,image/heic,image/heif,.heic,.heif,.hif"


def edge_field(edge: str) -> forms.FloatField:
    """The percentage that a crop cuts from one edge."""
    fault = f"The crop's {edge} edge must be from 0 to 100 per cent."
    return forms.FloatField(
        label=edge.capitalize(),
        min_value=0,
        max_value=100,
        required=False,
        widget=forms.NumberInput({"data-edge": edge, "step": "any"}),
        error_messages=dict.fromkeys(("min_value", "max_value"), fault),
    )


class PreviewForm(forms.Form):
    to_mark = forms.BooleanField(required=False)
    file = forms.FileField(error_messages={"empty": "This file is empty. Copy it again."})

    def clean_file(self) -> Picture:
        # One to mark has all the detail that the analysis of a stored photograph would use.
        side = LONGEST_SIDE if self.cleaned_data["to_mark"] else pictures.PREVIEW_SIDE
        return pictures.preview(self.cleaned_data["file"], side)


class UploadForm(ConfirmingForm):
    patient_id = AssessmentForm.base_fields["patient_id"]
    assessed_on = inputs.date_field("assessed_on", "The day they were taken, if it is known.")
    visit = AssessmentForm.base_fields["visit"]

    def __init__(self, *args: Any, patient: Patient | None, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.pictures: dict[View, Picture] = {}
        self.withdrawals: list[Purpose] = []
        self.fields["patient_id"].disabled = patient is not None
        if patient is None and len(self.actor.limited_to) > 1:
            self.fields["centre"] = inputs.own_centre_field(self.actor, "Only for a new patient.")
        for purpose, label in _CONSENTS.items():
            # Never ticked in advance: a page left open must not give a consent since withdrawn.
            if not (patient and consent.is_given(patient, purpose)):
                self.fields[purpose] = forms.BooleanField(label=label, required=False)
        for view in View:
            widget = forms.FileInput({"accept": _ACCEPTED})
            self.fields[view] = forms.FileField(label=view.label, required=False, widget=widget)
            for edge in Crop._fields:
                self.fields[f"{view}_{edge}"] = edge_field(edge)

    def clean(self) -> None:
        for view in View:
            if file := self.cleaned_data.get(view):
                edges = (self.cleaned_data.get(f"{view}_{edge}") or 0 for edge in Crop._fields)
                try:
                    self.pictures[view] = pictures.prepare(file, Crop(*edges))
                except forms.ValidationError as fault:
                    self.add_error(view, f"{view.label}: {fault.message}")
        super().clean()  # After the slow work, so that her consent is read just before the write.
        if namesake := lookalikes.namesake(self.actor, self.values.get("patient_id", "")):
            way_out = "Type it that way, or first grade her as a new one."
            self.add_error("patient_id", f"{namesake.query_of_new_patient} {way_out}")

    @property
    def consents(self) -> list[Purpose]:
        return [purpose for purpose in Purpose if self.cleaned_data.get(purpose)]

    @property
    def consent_fields(self) -> list[forms.BoundField]:
        return [self[purpose] for purpose in Purpose if purpose in self.fields]

    @property
    def slots(self) -> Iterator[dict[str, Any]]:
        for view in View:
            yield {"file": self[view], "edges": [self[f"{view}_{edge}"] for edge in Crop._fields]}

    def _queries(self) -> Iterator[str]:
        yield from lookalikes.visit_queries(self.actor, self.values)
        patient = preview.stored_patient(self.actor, self.values)
        for purpose in Purpose:
            recorded = patient and purpose in self.fields and consent.decision(patient, purpose)
            if not recorded or recorded.given == self.cleaned_data[purpose]:
                continue
            day = formats.date_format(timezone.localdate(recorded.created_at))
            shown = f"her consent to {_USES[purpose]} ({day})"
            if not recorded.given:
                yield (
                    f"Her record shows that she refused or withdrew {shown}, but that box is "
                    "ticked. Untick it, or confirm that she now consents, for her earlier "
                    "photographs too."
                )
            elif purpose is Purpose.CARE:
                fault = "Tick the box if it stands: without it no photograph can be stored."
                self.add_error(purpose, f"Her record shows {shown}. {fault}")
            else:
                yield (
                    f"Her record shows {shown}, but that box is not ticked. Tick it, or confirm "
                    "that she has withdrawn this consent, for all her photographs."
                )
                self.withdrawals.append(purpose)


class RedatingForm(ConfirmingForm):
    assessed_on = inputs.date_field("assessed_on", "Leave it empty if it is not known.")
    visit = AssessmentForm.base_fields["visit"]
    reason = inputs.reason_field()
    revision = forms.IntegerField(label="Revision", widget=forms.HiddenInput)

    def __init__(self, data: Any, *, actor: Actor, moving: Visit) -> None:
        initial = fields.visit_values(moving) | {"revision": moving.revision}
        super().__init__(data, actor=actor, initial=initial)
        self.moving = moving

    def _queries(self) -> Iterator[str]:
        if self.errors.keys() & fields.visit_values(self.moving):
            return
        values = self.values | {"patient_id": self.moving.patient.identifier}
        yield from lookalikes.visit_queries(self.actor, values, self.moving)
        if (other := preview.stored_visit(self.actor, values)) and other != self.moving:
            yield f"She already has that visit ({other.title}). The two become one, for good."


class ConsentForm(Form):
    """One decision, so that saving it cannot undo another that someone has just recorded."""

    purpose = forms.TypedChoiceField(choices=Purpose.choices, coerce=Purpose)
    given = forms.TypedChoiceField(
        choices=[("yes", "Yes"), ("no", "No")], coerce=lambda answer: answer == "yes"
    )


class FirstConsentForm(Form):
    """Asked before her first photograph. A box left empty records nothing."""

    given = ConsentForm.base_fields["given"]
    review = forms.BooleanField(
        label="She also consents to review by people outside the unit, such as a panel",
        required=False,
    )
