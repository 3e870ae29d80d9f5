from collections.abc import Sequence
from dataclasses import replace
from urllib.parse import urlencode

from django.core.exceptions import ValidationError
from django.db import transaction
from django.http import QueryDict
from django.shortcuts import get_object_or_404
from rest_framework.parsers import BaseParser, FormParser
from rest_framework.request import Request
from rest_framework.response import Response

from bcct_app.accounts.keys.models import ApiKey, Scope
from bcct_app.api.base import KeyedView
from bcct_app.api.fhir import capability, identities, links, parameters, resources, terminology
from bcct_app.api.fhir.posting import read_observation, record_observation
from bcct_app.api.fhir.protocol import SpeaksFhir, version_headers
from bcct_app.api.fhir.search import FORMATTING, search
from bcct_app.api.fhir.terminology import Json
from bcct_app.api.problems import Problem, problem_from
from bcct_app.core.models import Conflict
from bcct_app.grading.grader import Grader
from bcct_app.grading.models import ModelVersion
from bcct_app.patients import lookalikes, sync
from bcct_app.patients.models import Assessment, Patient, Removal


class FhirView(SpeaksFhir, KeyedView):
    def one(self, resource: Json, version: str | None = None) -> Response:
        if version and version != resource.get("meta", {}).get("versionId"):
            raise Problem(404, f"Only the current version is served: {self.url_of(resource)}")
        return Response(resource, headers=version_headers(resource))

    def patients(self, patients: list[Patient]) -> list[Json]:
        self.audit_patients(*patients)
        return [resources.patient(patient) for patient in patients]

    def observations(self, assessments: list[Assessment]) -> list[Json]:
        self.audit_assessments(*assessments)
        grader = Grader.active()
        return [resources.observation(assessment, grader) for assessment in assessments]

    def observation(self, id: str) -> Json:
        found = Assessment.objects.visible_to(self.key).for_grading().filter(identities.has_id(id))
        if not found:
            raise _missing(self.key, "assessment", id)
        return self.observations(list(found))[0]


class ReadPatient(FhirView):
    def get(self, request: Request, id: str, version: str | None = None) -> Response:
        if not (patient := identities.patient_with_id(self.key, id)):
            raise _missing(self.key, "patient", id)
        (resource,) = self.patients([patient])
        if resource["id"] != id:
            resource = resources.merged_patient(id, into=patient)
        return self.one(resource, version)


class ReadObservation(FhirView):
    def get(self, request: Request, id: str, version: str | None = None) -> Response:
        return self.one(self.observation(id), version)


class ReadDevice(FhirView):
    def get(self, request: Request, id: str) -> Response:
        model = get_object_or_404(ModelVersion, identities.has_id(id))
        if not model.has_rule:
            raise Problem(404, model.cannot_grade_because)
        return self.one(resources.device(model))


class Search(FhirView):
    """By GET, or by a POST to `_search`, which keeps identifiers out of a proxy's log."""

    parser_classes: Sequence[type[BaseParser]] = [FormParser]
    write_scope = Scope.READ

    def get(self, request: Request, kind: str) -> Response:
        query = request.query_params
        return self._answer(kind, links.unsealed(query), is_private=links.SEALED in query)

    def post(self, request: Request, kind: str) -> Response:
        query = request.query_params.copy()
        query.update(request.data)
        return self._answer(kind, links.unsealed(query), is_private=True)

    def _answer(self, kind: str, query: QueryDict, *, is_private: bool) -> Response:
        if kind == "Patient":
            page = search(
                Patient.objects.visible_to(self.key), query, parameters.of_patient(self.key)
            )
            found = self.patients(page.rows)
        else:
            searchable = parameters.of_observation(self.key, self.base)
            page = search(Assessment.objects.visible_to(self.key).for_grading(), query, searchable)
            found = self.observations(page.rows)
        shown = links.sealed(query) if is_private else query
        onward = links.of_page(f"{self.base}{kind}", shown, page.next_cursor)
        response = self.bundle(found, page.total, onward)
        if warning := self._warning_of_namesakes(kind, query):
            response["Warning"] = warning
        return response

    def _warning_of_namesakes(self, kind: str, query: QueryDict) -> str:
        """In a header, since a client may take any entry of the Bundle for a match."""
        found = lookalikes.namesakes(self.key, parameters.identifiers_sought(kind, query))
        patients = sorted({each.patient.public_id for each in found.values()})
        self.audit_ids(patients)
        return ", ".join(
            f'299 - "No patient has that identifier. It may mean Patient/{id}."' for id in patients
        )


class Patients(Search):
    http_method_names = ["get", "head"]


class Observations(Search):
    """Here a POST creates."""

    parser_classes = SpeaksFhir.parser_classes
    write_scope = Scope.WRITE

    def post(self, request: Request, kind: str) -> Response:
        if "If-None-Exist" in request.headers or request.query_params.keys() - FORMATTING:
            raise Problem(
                400, "Leave out the condition: the same assessment is never stored twice anyway."
            )
        sent = request.data
        try:
            with transaction.atomic():
                posted = read_observation(self.key, sent, self.base)
                doubts = posted.doubts + self.doubts_about(posted.values)
                assessment, is_new = record_observation(actor=self.key, posted=posted)
        except ValidationError as error:
            problem = problem_from(error)
            raise problem if isinstance(error, Conflict) else replace(problem, status=422) from None
        resource = self.observation(str(assessment.public_id))
        for doubt in doubts:
            resource.setdefault("note", []).append(resources.note(doubt))
        location = f"{self.url_of(resource)}/_history/{resource['meta']['versionId']}"
        headers = version_headers(resource) | {"Location": location}
        return Response(resource, 201 if is_new else 200, headers=headers)


class Unknown(FhirView):
    def check_permissions(self, request: Request) -> None:
        if request.method == "POST" and not self.kwargs.get("rest"):
            way_out = f"Post each Observation by itself to {self.base}Observation"
            raise Problem(404, f"BCCT takes no batch or transaction. {way_out}")
        raise Problem(404, f"There is nothing at this address. See {self.base}metadata")


class PublicView(SpeaksFhir):
    """Clients fetch these before they send a key, and they are the same in every installation."""

    http_method_names = ["get", "head"]
    authentication_classes = []
    permission_classes = []

    def handle_exception(self, exc: Exception) -> Response:
        return self.render_problem(problem_from(exc))


class Metadata(PublicView):
    def get(self, request: Request) -> Response:
        return Response(capability.statement(self.base))


class ReadCodeSystem(PublicView):
    def get(self, request: Request) -> Response:
        return Response(terminology.code_system())


class CodeSystems(PublicView):
    """The way from a coding's system to its definition."""

    def get(self, request: Request) -> Response:
        urls = request.query_params.getlist("url")
        matches = all(terminology.BCCT in parameters.split(each, ",") for each in urls)
        found = [terminology.code_system()] if matches else []
        used = urlencode({"url": urls}, doseq=True)
        return self.bundle(found, len(found), {"self": f"{self.base}CodeSystem?{used}"})


def _missing(key: ApiKey, kind: str, id: str) -> Problem:
    if removal := sync.removals(key).filter(identities.has_id(id), kind=kind).first():
        if removal.cause == Removal.Cause.LEFT_CENTRE:
            return Problem(410, f"This {kind} has left your centres.")
        return Problem(410, f"This {kind} has been deleted.")
    return Problem(404, f"No {kind} has that id. If it is an identifier, search for it instead.")
