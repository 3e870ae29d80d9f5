"""Describing the routes in OpenAPI."""

from collections.abc import Mapping
from typing import Any, Final

from drf_spectacular import openapi
from drf_spectacular.extensions import OpenApiAuthenticationExtension, OpenApiSerializerExtension
from drf_spectacular.utils import (
    OpenApiExample,
    OpenApiParameter,
    OpenApiResponse,
    extend_schema,
    inline_serializer,
)
from rest_framework import serializers

from bcct_app.accounts.keys.models import Scope
from bcct_app.api import idempotency
from bcct_app.api.authentication import BearerKeyAuthentication
from bcct_app.api.rest.inputs import Closed

_ERRORS = {
    400: "A value is impossible, or a field or parameter is unknown.",
    401: "The key is missing, unknown, expired or revoked.",
    403: "The key's scope does not allow it, or she does not consent.",
    404: "There is no such record.",
    409: "It clashes with what is stored, or a backup has been restored since that time.",
    410: "The record, or the reply to this Idempotency-Key, is gone.",
    412: "The record has changed since that ETag.",
    413: "The body is too large.",
    415: "The body is not of a type that this route takes.",
    422: "There is no grade to give, or the Idempotency-Key was used for a different call.",
    428: "If-Match is missing.",
    429: "The key has made too many calls this minute.",
    503: "The database is busy with a long task. Nothing was saved.",
    507: "The server's disk is full.",
}
_HEADER: Final = OpenApiParameter.HEADER
_IF_MATCH = OpenApiParameter(
    "If-Match", str, _HEADER, required=True, description="The ETag that you read, or `*`."
)
_IDEMPOTENCY_KEY = OpenApiParameter(
    idempotency.HEADER,
    {"type": "string", "minLength": 1, "maxLength": idempotency.LONGEST},
    _HEADER,
    description="Any text that is new for each call. A retry with the same one is not done again.",
)


class Fault(serializers.Serializer):
    field = serializers.CharField(allow_null=True, help_text="A path, such as `cases.2.lbc`.")
    detail = serializers.CharField()


class Problem(serializers.Serializer):
    """RFC 9457 problem details."""

    type = serializers.CharField()
    title = serializers.CharField()
    status = serializers.IntegerField()
    detail = serializers.CharField(help_text="The cause, and the way out.")
    errors = Fault(many=True)  # type: ignore[assignment]


def operation(
    name: str,
    replies: Mapping[Any, Any],
    *,
    body: Any = None,
    example: Any = None,
    has_etag: bool = False,
    if_match: bool = False,
) -> Any:
    """Describe a view's method, beside its docstring. `AutoSchema` adds what all share."""
    parameters = []
    if if_match:
        parameters.append(_IF_MATCH)
    if has_etag:
        parameters.append(OpenApiParameter("ETag", str, _HEADER, response=list(replies)))
    return extend_schema(
        operation_id=name,
        summary=name.replace("_", " ").capitalize(),
        request=body,
        responses={
            status: OpenApiResponse(shape, _SUCCESSES.get(status, "Done."))
            for status, shape in replies.items()
        },
        parameters=parameters,
        examples=[OpenApiExample("Example", example, request_only=True)] if example else None,
    )


_SUCCESSES = {201: "Created.", 202: "Started: follow the job."}


def page_of(shape: type[serializers.Serializer], **more: serializers.Field) -> Any:
    as_of = "When the first page was read. Send it as `updated_since` next time."
    return inline_serializer(
        f"{shape.__name__.removesuffix('Serializer')}Page",
        {
            "results": shape(many=True),
            "next": serializers.URLField(allow_null=True, help_text="The next page, if any."),
            "as_of": serializers.DateTimeField(help_text=as_of),
            **more,
        },
    )


class AutoSchema(openapi.AutoSchema):
    """Adds what `RestView` does for every route: its filters, headers and errors."""

    view: Any

    def get_override_parameters(self) -> list[Any]:
        if self.method == "GET":
            return [self.view.filters] if self.view.filters is not Closed else []
        return [_IDEMPOTENCY_KEY] if self.view.post_stores else []

    def get_operation(self, *args: Any, **kwargs: Any) -> Any:
        described = super().get_operation(*args, **kwargs)
        if not described:
            return None
        names = {parameter["name"] for parameter in described.get("parameters", ())}
        statuses = {400, 401, 429, 507}
        statuses |= {404, 410} if "{" in self.path else set()
        statuses |= {413, 415, 422} if self.method != "GET" else set()
        statuses |= {403, 409, 410, 503} if self._scope != Scope.READ else set()
        statuses |= {409} if "cursor" in names else set()
        statuses |= {412, 428} if _IF_MATCH.name in names else set()
        problem = {"schema": self.resolve_serializer(Problem(), "response").ref}
        for status in sorted(statuses):
            described["responses"][str(status)] = {
                "description": _ERRORS[status],
                "content": {"application/problem+json": problem},
            }
        wait = {"description": "Seconds to wait.", "schema": {"type": "integer"}}
        for status in statuses & {429, 503}:
            described["responses"][str(status)]["headers"] = {"Retry-After": wait}
        if self._scope != Scope.READ:
            described["description"] += f"\n\nNeeds a key of scope `{self._scope}`."
        if "requestBody" in described:
            described["requestBody"]["required"] = True
            form = described["requestBody"]["content"].get("multipart/form-data")
            if form and self.path.endswith("/imports/"):
                form["encoding"] = {"column": {"explode": True}}  # Not joined by commas.
        return described

    @property
    def _scope(self) -> Scope:
        return self.view.read_scope if self.method == "GET" else self.view.write_scope


class ClosedExtension(OpenApiSerializerExtension):
    target_class = Closed
    match_subclasses = True

    def map_serializer(self, auto_schema: Any, direction: Any) -> dict[str, Any]:
        mapped = auto_schema._map_serializer(self.target, direction, bypass_extensions=True)
        if not type(self.target).__doc__:
            mapped.pop("description", None)  # It would be the base class's.
        return mapped | {"additionalProperties": False}


class KeyExtension(OpenApiAuthenticationExtension):
    target_class = BearerKeyAuthentication
    name = "key"

    def get_security_definition(self, auto_schema: Any) -> dict[str, str]:
        return {"type": "http", "scheme": "bearer", "description": "An API key."}


def only_rest(endpoints: list[Any]) -> list[Any]:
    """FHIR describes itself, in its CapabilityStatement."""
    return [endpoint for endpoint in endpoints if endpoint[0].startswith("/api/")]
