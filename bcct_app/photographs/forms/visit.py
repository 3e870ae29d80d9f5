"""The marking forms, for a picture that the page holds until the marking is saved with it."""

import io
from collections.abc import Callable, Iterator
from typing import Any

from django import forms
from django.db import transaction
from django.http import HttpRequest
from django.utils import formats, timezone

from bcct_app.accounts.requests import UserRequest
from bcct_app.clinical import landmarks
from bcct_app.clinical.measures import SCORES
from bcct_app.core.pages import posted
from bcct_app.imaging.pixels import Pixels
from bcct_app.patients import fields
from bcct_app.patients.forms.assessment import Saved
from bcct_app.patients.models import Assessment, Patient, Visit
from bcct_app.photographs import files, framing, pictures, storing
from bcct_app.photographs.forms.marking import (
    EditMarkingForm,
    MarkingForm,
    NewMarkingForm,
    TracingForm,
)
from bcct_app.photographs.forms.photographs import edge_field
from bcct_app.photographs.pictures import Crop, Picture


class UnstoredTracingForm(TracingForm):
    picture = forms.FileField()

    def clean_picture(self) -> Pixels:
        return pictures.pixels(self.cleaned_data["picture"])


class PictureForm(MarkingForm):
    """A preview comes with the copy that is being marked, and a save with the original."""

    patient: Patient
    to_store: Picture | None = None
    neck_share = framing.NECK_SHARE  # For the page to shade what will be cut.

    def take_picture(self, request: HttpRequest) -> None:
        self.file = request.FILES.get("picture")
        self.is_preview = "preview" in request.GET
        self.fields |= {edge: edge_field(edge) for edge in Crop._fields}

    @property
    def is_analysed(self) -> bool:
        return True

    @property
    def edges(self) -> list[forms.BoundField]:
        return [self[edge] for edge in Crop._fields]

    def clean(self) -> None:
        if not self.is_preview:
            with self.catching_errors():
                self._cut()
        super().clean()

    def _save_with_picture(self, save_marking: Callable[[], Saved | None]) -> Saved | None:
        """The photograph and its marking, or neither."""
        assert self.to_store
        occasion = fields.pick({**self.initial, **self.values}, fields.OCCASION)
        with self.catching_errors(), files.atomic() as write:
            photograph = storing.add_marked(
                actor=self.actor,
                patient=self.patient,
                day=occasion["assessed_on"],
                label=occasion["visit"],
                picture=self.to_store,
                write=write,
            )
            self.values["landmarks"]["photograph"] = str(photograph.public_id)
            if "patient_id" in self.values:  # She may have been renamed before she was locked.
                self.values["patient_id"] = photograph.visit.patient.identifier
            saved = save_marking()
            transaction.set_rollback(saved is None)
            return saved
        return None

    def _cut(self) -> None:
        if self.file is None:
            raise forms.ValidationError("The picture did not arrive. Take or choose it again.")
        try:
            marking = landmarks.clean_marking(self.cleaned_data.get("landmarks"))
        except landmarks.BadMarking:
            return  # It is reported with the other values' faults.
        frame = Crop(*(self.cleaned_data.get(edge) or 0 for edge in Crop._fields))
        self.to_store, self.cleaned_data["landmarks"] = framing.cut(self.file, marking, frame)

    def _pixels(self) -> Pixels | None:
        if self.to_store:
            return Pixels.read(io.BytesIO(self.to_store.content))
        if self.file and self.is_preview:
            with self.catching_errors():
                return pictures.pixels(self.file)
        return None


class VisitForm(PictureForm, NewMarkingForm):
    """For today, and for the `visit` that she has today, if any."""

    opened_on = forms.DateField(widget=forms.HiddenInput, required=False)

    def __init__(self, request: UserRequest, patient: Patient, visit: Visit | None) -> None:
        initial: dict[str, Any] = {
            "opened_on": timezone.localdate(),
            "assessed_on": timezone.localdate(),
            "visit": visit.label if visit else "",
            "operator": request.user.username,
        }
        super().__init__(posted(request), actor=request.user, initial=initial, patient=patient)
        self.take_picture(request)
        self.fields["assessed_on"].help_text = "Change it for a picture from another day."
        self._drop("centre")
        # Once sent, a grade is judged against the visit as it is by then, and never just dropped.
        if visit and not self.is_bound and (visit.grade or visit.has_been_predicted):
            self._drop("grade")

    def save(self) -> Saved | None:
        return self._save_with_picture(super().save)

    def _queries(self) -> Iterator[str]:
        yield from super()._queries()
        day = self.values.get("assessed_on")
        if day and day == self.cleaned_data.get("opened_on") and day != timezone.localdate():
            yield (
                f"The visit is dated {formats.date_format(day)}, when this page was opened. "
                "If the picture was taken since, change the date."
            )


class RetakeForm(PictureForm, EditMarkingForm):
    """For a visit that this person has measured already."""

    def __init__(self, request: UserRequest, assessment: Assessment) -> None:
        super().__init__(
            posted(request), actor=request.user, assessment=assessment, photograph=None
        )
        self.take_picture(request)
        self.initial["landmarks"] = None  # Any that it has belong to another picture.
        self.initial.setdefault("reason", "Photographed again.")

    def save(self) -> Saved | None:
        return self._save_with_picture(super().save)

    def _queries(self) -> Iterator[str]:
        yield from super()._queries()
        assessment = self.assessment
        if assessment.visit.date != timezone.localdate():
            yield (
                f"This replaces the measures of {assessment.visit.title}, which is not today. "
                "For a new visit, choose Cancel and photograph her again."
            )
        if not assessment.landmarks and assessment.measures.keys() - SCORES:
            yield (
                "This replaces the measures that were typed for this visit. "
                "Scar and colour scores stay, unless you have changed them."
            )
