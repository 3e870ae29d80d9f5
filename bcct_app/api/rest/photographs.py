"""Adding a photograph, reading its proposal, and storing the confirmed marking."""

from typing import Any
from uuid import UUID

from django.conf import settings
from django.db import transaction
from django.http import FileResponse
from django.shortcuts import get_object_or_404
from django.urls import reverse
from drf_spectacular.types import OpenApiTypes
from rest_framework import serializers
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response

from bcct_app.accounts.keys.models import Scope
from bcct_app.api.problems import Problem
from bcct_app.api.rest import assessments, flat
from bcct_app.api.rest.inputs import Closed, File, naming_faults
from bcct_app.api.rest.openapi import operation
from bcct_app.api.rest.views import RestView
from bcct_app.clinical import landmarks
from bcct_app.clinical.landmarks import Marking, Origin
from bcct_app.clinical.measures import SCORES
from bcct_app.patients import fields, lookalikes
from bcct_app.patients.models import Patient
from bcct_app.photographs import consent, pictures, proposals, storing, viewing
from bcct_app.photographs.models import Photograph, Purpose, View

_CONSENTS = {"": [], "care": [Purpose.CARE], "review": [Purpose.CARE, Purpose.REVIEW]}
_MARKING_FIELDS = ("landmarks", "operator", *SCORES, "notes")

ConfirmedMarking = flat.sent("ConfirmedMarking", _MARKING_FIELDS, needed=_MARKING_FIELDS[:2])
Occasion: Any = flat.shown(fields.OCCASION)


class NewPhotograph(Closed):
    file = File(help_text="JPEG, PNG or HEIC. Leave out her face before you send it.")
    patient_id = serializers.CharField()
    assessed_on = serializers.DateField(required=False, allow_null=True)
    visit = serializers.CharField(default="", allow_blank=True)
    centre = serializers.CharField(default="", allow_blank=True, help_text="Hers, if she is new.")
    view = serializers.ChoiceField(View.values, default=View.FRONT.value)
    consent = serializers.ChoiceField(
        list(_CONSENTS),
        default="",
        help_text="What she has consented to, unless it is on record. `review` includes care.",
    )


class PhotographSerializer(Occasion):
    id = serializers.UUIDField()
    view = serializers.ChoiceField(View.values)
    width = serializers.IntegerField(help_text="Upright, as it is stored and as it is marked.")
    height = serializers.IntegerField()
    warnings = serializers.ListField(child=serializers.CharField())


class KnownPoints(Closed):
    landmarks = flat.JsonObject(help_text="Any of a marking's points. They are kept as given.")


class ProposalSerializer(serializers.Serializer):
    landmarks = flat.JsonObject(help_text="A point that was not found is left out.")
    doubts = serializers.ListField(
        child=serializers.CharField(), help_text="Sentences to show to the person who confirms it."
    )
    caveat = serializers.CharField()


class Base(RestView):
    read_scope = write_scope = Scope.PHOTOGRAPHS

    def find(self, public_id: UUID) -> Photograph:
        photograph = get_object_or_404(Photograph.objects.visible_to(self.key), public_id=public_id)
        if not consent.is_given(photograph.visit.patient, Purpose.CARE):
            raise Problem(403, "She does not consent to photographs being used in her care.")
        self.audit_patients(photograph.visit.patient)
        return photograph

    def find_frontal(self, public_id: UUID) -> Photograph:
        photograph = self.find(public_id)
        if not photograph.is_measured_view:
            raise Problem(409, f"Only the view {View.FRONT} is measured.")
        return photograph


class PhotographsView(Base):
    parser_classes = [MultiPartParser]
    most_bytes = pictures.MOST_MEGABYTES * 2**20 + RestView.most_bytes

    @operation("add_a_photograph", {201: PhotographSerializer}, body=NewPhotograph)
    def post(self, request: Request) -> Response:
        """Stores it upright and without metadata, and creates the patient and the visit if they are
        new. It needs her consent to care. The same picture sent twice is stored once."""
        given = NewPhotograph.validated(request.data)
        occasion = fields.clean(fields.pick(given, fields.OCCASION))
        centre = fields.clean({"centre": given["centre"]})["centre"]
        view, consents = View(given["view"]), _CONSENTS[given["consent"]]
        with naming_faults("file"):
            picture = pictures.prepare(given["file"])
        doubts = self.doubts_about(occasion)
        with transaction.atomic():
            self._refuse_to_override(occasion["patient_id"], consents)
            visit = storing.add_photographs(
                actor=self.key,
                values=occasion,
                pictures={view: picture},
                consents=consents,
                centre=centre,
            )
        photograph = storing.copies(visit, view, picture).get()
        self.audit_patients(visit.patient)
        address = reverse("api_photograph", args=[photograph.public_id])
        return Response(_shown(photograph, doubts), 201, headers={"Location": address})

    def _refuse_to_override(self, identifier: str, consents: list[Purpose]) -> None:
        """What the page would ask a person to confirm, a system cannot do."""
        if namesake := lookalikes.namesake(self.key, identifier):
            raise Problem(409, f"No patient has that identifier. {namesake.hint}")
        patients = Patient.objects.visible_to(self.key).select_for_update()
        patient = patients.filter(identifier=identifier).first()
        if patient and any(consent.is_refused(patient, each) for each in [Purpose.CARE, *consents]):
            raise Problem(
                409,
                "Her record shows that she refused or withdrew that consent. If she now gives it, "
                "a clinician has to record that on her page.",
            )
        if not consents and not (patient and consent.is_given(patient, Purpose.CARE)):
            fault = "No consent of hers is on record. If she has given it, send care or review."
            raise serializers.ValidationError({"consent": fault})


class PhotographView(Base):
    @operation("read_about_a_photograph", {200: PhotographSerializer})
    def get(self, request: Request, id: UUID) -> Response:
        """Whose it is, and its size."""
        return Response(_shown(self.find(id), []))


class PictureView(Base):
    @operation("fetch_a_picture", {(200, "image/*"): OpenApiTypes.BINARY})
    def get(self, request: Request, id: UUID) -> FileResponse:
        """As it is stored. Show the points on this, which may be turned from what was sent."""
        return viewing.respond(actor=self.key, photograph=self.find(id), purpose=Purpose.CARE)

    def perform_content_negotiation(self, request: Request, force: bool = False) -> Any:
        return super().perform_content_negotiation(request, force=True)  # For Accept: image/jpeg.


class ProposalView(Base):
    @property
    def post_stores(self) -> bool:
        return False

    @operation("read_a_proposal", {200: ProposalSerializer})
    def get(self, request: Request, id: UUID) -> Response:
        """Points for a person to check on the picture. They are no assessment."""
        return self._propose(self.find_frontal(id), {})

    @operation("complete_a_proposal", {200: ProposalSerializer}, body=KnownPoints)
    def post(self, request: Request, id: UUID) -> Response:
        """Proposes what these points lack, and stores nothing. To trace a side again, send its
        nipple without its contour."""
        photograph = self.find_frontal(id)
        with naming_faults("landmarks"):
            known = landmarks.clean_part(KnownPoints.validated(request.data)["landmarks"])
        _require_marked_on(photograph, known)
        return self._propose(photograph, known)

    def _propose(self, photograph: Photograph, known: Marking) -> Response:
        if not settings.PROPOSALS:
            raise Problem(409, proposals.TURNED_OFF)
        proposal = proposals.carry_on(photograph, known, {})
        size = [photograph.width, photograph.height]
        return Response(
            {
                "landmarks": proposal["landmarks"] | {"image_size": size},
                "doubts": [doubt["sentence"] for doubt in proposal["doubts"]],
                "caveat": proposals.CAVEAT,
            }
        )


class MarkingView(Base, assessments.Base):
    @operation(
        "store_a_confirmed_marking",
        dict.fromkeys((200, 201), assessments.AssessmentSerializer),
        body=ConfirmedMarking,
        has_etag=True,
    )
    def post(self, request: Request, id: UUID) -> Response:
        """Makes an assessment of the photograph's visit, with the colours within its outlines.
        `operator` names the person who confirmed the points. They count as a confirmed proposal,
        unless their `origin` is `hand`. The answers are those of storing an assessment."""
        from bcct_app.photographs.analysis import colours_of

        photograph = self.find_frontal(id)
        blanks = dict.fromkeys(("landmarks", "operator"))
        values = fields.clean({**blanks, **flat.parse_dates(request.data)}, allowed=_MARKING_FIELDS)
        if missing := [name for name in blanks if not values[name]]:
            fault = "Send the points, and the name of the person who has confirmed them."
            raise serializers.ValidationError(dict.fromkeys(missing, fault))
        _require_marked_on(photograph, values["landmarks"])
        origin = Origin.PROPOSAL if settings.PROPOSALS else Origin.HAND
        marking = {"origin": origin, **values["landmarks"], "photograph": str(photograph.public_id)}
        colours = colours_of(photograph, marking)
        values |= _occasion(photograph) | colours.measures | {"landmarks": marking}
        return self.store(values, colours.withheld)


def _require_marked_on(photograph: Photograph, marking: Marking) -> None:
    own_id, size = str(photograph.public_id), (photograph.width, photograph.height)
    fits = landmarks.is_of_size(marking, size) and landmarks.lies_within(marking, size)
    if marking.get("photograph", own_id) != own_id or not fits:
        fault = (
            "These points lie off this photograph, or name another photograph or size. "
            f"Give them in the pixels of this one, which is {size[0]} by {size[1]}."
        )
        raise serializers.ValidationError({"landmarks": fault})


def _occasion(photograph: Photograph) -> dict[str, Any]:
    visit = photograph.visit
    return {"patient_id": visit.patient.identifier, **fields.visit_values(visit)}


def _shown(photograph: Photograph, warnings: list[str]) -> dict[str, Any]:
    return {
        "id": photograph.public_id,
        **flat.written(_occasion(photograph)),
        "view": photograph.view,
        "width": photograph.width,
        "height": photograph.height,
        "warnings": warnings,
    }
