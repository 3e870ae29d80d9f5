"""FHIR over HTTP: its media types, its headers, and its errors as OperationOutcomes."""

from collections.abc import Iterable, Sequence
from datetime import datetime
from typing import Any

from django.http import HttpRequest
from django.urls import reverse
from django.utils import timezone
from django.utils.http import http_date
from rest_framework.exceptions import NotAcceptable
from rest_framework.negotiation import DefaultContentNegotiation
from rest_framework.parsers import BaseParser
from rest_framework.renderers import BaseRenderer, JSONRenderer
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from bcct_app.api.fhir.terminology import Json
from bcct_app.api.parsing import StrictJSONParser
from bcct_app.api.problems import Fault, Problem

MEDIA_TYPE = "application/fhir+json"

_ISSUE_TYPES = {
    400: "invalid",
    401: "login",
    403: "forbidden",
    404: "not-found",
    405: "not-supported",
    406: "not-supported",
    409: "conflict",
    410: "deleted",
    413: "too-long",
    415: "not-supported",
    422: "processing",
    429: "throttled",
    503: "transient",
    507: "no-store",
}


class _Parser(StrictJSONParser):
    media_type = MEDIA_TYPE


class _Renderer(JSONRenderer):
    media_type = MEDIA_TYPE


class _Negotiation(DefaultContentNegotiation):
    def select_renderer(
        self, request: Request, renderers: Iterable[BaseRenderer], format_suffix: Any = None
    ) -> tuple[BaseRenderer, str]:
        """`_format` overrides the Accept header."""
        # Its plus sign arrives as a space unless the caller has escaped it.
        asked = request.query_params.get("_format", "").partition(";")[0].replace(" ", "+")
        if not asked:
            return super().select_renderer(request, renderers)
        for renderer in renderers:
            if asked in (renderer.format, renderer.media_type):
                return renderer, renderer.media_type
        raise NotAcceptable(f"The only format is {MEDIA_TYPE}.")


class SpeaksFhir(APIView):
    parser_classes: Sequence[type[BaseParser]] = [_Parser, StrictJSONParser]
    renderer_classes = [_Renderer, JSONRenderer]
    content_negotiation_class = _Negotiation

    def setup(self, request: HttpRequest, *args: Any, **kwargs: Any) -> None:
        super().setup(request, *args, **kwargs)
        self.began = timezone.now()  # Before any query, so that it is safe to ask what is newer.

    @property
    def base(self) -> str:
        """The address that references are relative to, with its last slash."""
        return self.request.build_absolute_uri(reverse("fhir_root"))

    def url_of(self, resource: Json) -> str:
        return f"{self.base}{resource['resourceType']}/{resource['id']}"

    def bundle(self, resources: list[Json], total: int | None, links: dict[str, str]) -> Response:
        entries = [
            {"fullUrl": self.url_of(each), "resource": each, "search": {"mode": "match"}}
            for each in resources
        ]
        bundle = {
            "resourceType": "Bundle",
            "timestamp": self.began.isoformat(timespec="microseconds"),
            "type": "searchset",
            **({} if total is None else {"total": total}),
            "link": [{"relation": relation, "url": url} for relation, url in links.items()],
        }
        return Response(bundle | {"entry": entries} if entries else bundle)

    def render_problem(self, problem: Problem) -> Response:
        issues = [
            _issue(problem.status, fault)
            for fault in problem.faults or [Fault(None, problem.detail)]
        ]
        outcome = {"resourceType": "OperationOutcome", "issue": issues}
        return Response(outcome, problem.status, headers=problem.headers)


def version_headers(resource: Json) -> dict[str, str]:
    if not (meta := resource.get("meta")):
        return {}
    updated = datetime.fromisoformat(meta["lastUpdated"])
    return {"ETag": f'W/"{meta["versionId"]}"', "Last-Modified": http_date(updated.timestamp())}


def _issue(status: int, fault: Fault) -> Json:
    issue: Json = {
        "severity": "error",
        "code": _ISSUE_TYPES.get(status, "exception"),
        "diagnostics": ": ".join(filter(None, fault)),
    }
    # Other faults name a search parameter, which is no FHIRPath.
    if fault.field and fault.field.startswith("Observation"):
        issue["expression"] = [fault.field]
    return issue
