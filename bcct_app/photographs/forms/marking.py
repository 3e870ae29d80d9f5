"""The entry and correction forms, with a marking in place of the typed asymmetry measures."""

import json
from collections.abc import Iterator
from contextlib import suppress
from typing import TYPE_CHECKING, Any

from django import forms
from django.conf import settings

from bcct_app.audit.trail import Actor
from bcct_app.clinical import landmarks, plausibility
from bcct_app.clinical.measures import COLOURS, MEASURES, RATIOS, SCORES, Measure
from bcct_app.core.forms import Form
from bcct_app.imaging.pixels import Pixels
from bcct_app.patients import fields
from bcct_app.patients.fields import OCCASION
from bcct_app.patients.forms.assessment import AssessmentForm, NewAssessmentForm
from bcct_app.patients.forms.correction import CorrectionForm
from bcct_app.patients.models import Assessment, Patient
from bcct_app.photographs import proposals
from bcct_app.photographs.models import Photograph

if TYPE_CHECKING:
    from bcct_app.imaging.colour import Colours


class LandmarksField(forms.CharField):
    widget = forms.HiddenInput

    def clean(self, value: Any) -> Any:
        try:
            return json.loads(super().clean(value)) or {}
        except (ValueError, RecursionError):
            raise forms.ValidationError("The points could not be read. Mark them again.") from None

    def prepare_value(self, value: Any) -> Any:
        return json.dumps(value) if isinstance(value, dict) else value


class MarkingField(LandmarksField):
    """A whole marking, as the marking page sends it."""

    default_error_messages = {
        "required": "Mark the notch, both nipples and both lowest points first, "
        "and confirm any that were proposed."
    }

    def clean(self, value: Any) -> Any:
        marking = super().clean(value)
        if not isinstance(marking, dict):
            return marking
        # The shared refusal speaks to a programmer. The page sends 0 for what it cannot read.
        length, longest = marking.get("scale_cm", 1), landmarks.LONGEST_SCALE_CM
        if not (isinstance(length, int | float) and 1 <= length <= longest):
            raise forms.ValidationError(
                f"Under Scale, type the distance as a number of centimetres from 1 to {longest}, "
                "such as 20."
            )
        return marking


class TracingForm(Form):
    """The points that stand, and those that a person has dragged on outlines to be traced again."""

    known = LandmarksField()
    through = LandmarksField()

    def clean(self) -> None:
        try:
            self.known_points = landmarks.clean_part(self.cleaned_data.get("known"))
            self.dragged_points = landmarks.clean_dragged(self.cleaned_data.get("through"))
        except landmarks.BadMarking as fault:
            raise forms.ValidationError(str(fault)) from fault


class MarkingForm(AssessmentForm):
    landmarks = MarkingField()

    photograph: Photograph | None = None
    patient: Patient | None = None
    colours: "Colours | None" = None

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self._drop(*MEASURES.keys() - SCORES)

    def clean_landmarks(self) -> Any:
        marking = self.cleaned_data["landmarks"]
        if self.photograph and isinstance(marking, dict):
            marking["photograph"] = str(self.photograph.public_id)
        return marking

    def clean(self) -> None:
        with suppress(landmarks.BadMarking):  # It is reported with the other values' faults.
            marking = landmarks.clean_marking(self.cleaned_data.get("landmarks"))
            if pixels := self._pixels():
                from bcct_app.imaging.colour import measure_colours

                self.colours = measure_colours(pixels, marking)
                # One that is withheld now must not stand from before.
                self.cleaned_data |= dict.fromkeys(COLOURS) | self.colours.measures
        super().clean()

    @property
    def is_analysed(self) -> bool:
        """Whether the server has the picture, to propose points and measure colour on it."""
        return self.photograph is not None

    @property
    def takes_proposal(self) -> bool:
        """A marking that is opened again has been confirmed, so all of it is kept."""
        return settings.PROPOSALS and self.is_analysed and not self.initial.get("landmarks")

    @property
    def proposal(self) -> proposals.Shown | None:
        return proposals.ready(self.photograph) if self.photograph else None

    @property
    def faults_in_the_way(self) -> list[str]:
        return [*map(str, self.errors.get("landmarks", ())), *super().faults_in_the_way]

    @property
    def rows(self) -> Iterator[dict[str, Any]]:
        """Each measure beside its ratio."""
        for name, ratio in RATIOS.items():
            yield {"measure": MEASURES[name], "cells": [self._cell(name), self._cell(ratio)]}

    @property
    def colour_rows(self) -> list[tuple[Measure, str]]:
        measured = self.colours.measures if self.colours else {}
        return [(MEASURES[name], MEASURES[name].format(value)) for name, value in measured.items()]

    def _cell(self, name: str) -> dict[str, Any] | None:
        value = self.values.get(name)
        return None if value is None else {"value": value, "text": MEASURES[name].format(value)}

    def _pixels(self) -> Pixels | None:
        if self.photograph is None:
            return None
        from bcct_app.photographs.analysis import pixels_of

        return pixels_of(self.photograph)

    def _queries(self) -> Iterator[str]:
        marking = self.values.get("landmarks")
        if marking and marking != self.initial.get("landmarks"):
            yield from (
                self.outcome.marking_queries if self.outcome else plausibility.queries(marking)
            )
        yield from super()._queries()

    def _drop(self, *names: str) -> None:
        for name in names:
            self.fields.pop(name, None)

    def _fix(self, *names: str) -> None:
        for name in names:
            self.fields[name].disabled = True


class NewMarkingForm(MarkingForm, NewAssessmentForm):
    """On a stored photograph, whose visit it is; or else on a local one, for any visit."""

    def __init__(
        self,
        data: Any,
        *,
        actor: Actor,
        initial: dict[str, Any],
        patient: Patient | None = None,
        photograph: Photograph | None = None,
    ) -> None:
        super().__init__(data, actor=actor, initial=initial)
        self.patient, self.photograph = patient, photograph
        hint = "Optional. Give it first: it is fixed once you have seen the model's."
        self.fields["grade"].help_text = hint
        if photograph:
            visit = photograph.visit
            self.patient = visit.patient
            self.initial.update(assessed_on=visit.date, visit=visit.label)
            self._fix(*OCCASION)
            if visit.grade or visit.has_been_predicted:
                self._drop("grade")
        if self.patient:
            self.initial["patient_id"] = self.patient.identifier
            self._fix("patient_id")


class EditMarkingForm(MarkingForm, CorrectionForm):
    def __init__(
        self, data: Any, *, actor: Actor, assessment: Assessment, photograph: Photograph | None
    ) -> None:
        super().__init__(data, actor=actor, assessment=assessment)
        self.patient, self.photograph = assessment.visit.patient, photograph
        self._drop(*fields.IDENTITY, *fields.GRADED, "notes", *self.variables)
        marked_on = (assessment.landmarks or {}).get("photograph")
        if photograph and marked_on != str(photograph.public_id):
            self.initial["landmarks"] = None  # Those points belong to another picture.
        if not assessment.landmarks:
            self.initial["reason"] = "Measured on a photograph."
