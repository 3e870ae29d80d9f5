"""What the routes of the REST API share: closed queries, revisions and pages."""

import re
from collections.abc import Callable, Sequence
from datetime import datetime
from typing import Any, ClassVar, TypeVar
from uuid import UUID

from django.core import signing
from django.db.models import Model, QuerySet
from django.http import Http404
from django.utils import timezone
from rest_framework import serializers
from rest_framework.permissions import SAFE_METHODS
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.utils.urls import replace_query_param

from bcct_app.api.base import KeyedView
from bcct_app.api.problems import Problem
from bcct_app.api.rest.inputs import Closed, Moment
from bcct_app.audit.trail import Actor
from bcct_app.core.models import Record
from bcct_app.patients import lookalikes, sync

PAGE_SIZE, LARGEST_PAGE = 100, 500

# A proxy that compresses a reply marks its ETag as weak, or adds the coding: "3-gzip".
_ETAG = re.compile(r'(W/)?"(?P<revision>[0-9]+)([-;]+(gzip|br|zstd|deflate))*"')

Row = TypeVar("Row", bound=Model)


class Paged(Closed):
    limit = serializers.IntegerField(min_value=1, max_value=LARGEST_PAGE, default=PAGE_SIZE)
    cursor = serializers.CharField(required=False, help_text="Follow `next`, which holds it.")

    def validate_cursor(self, cursor: str) -> Any:
        try:
            return _signer().unsign_object(cursor)
        except signing.BadSignature:
            raise serializers.ValidationError("Use the address in `next` as it is.") from None


class Synced(Paged):
    updated_since = Moment(
        required=False,
        help_text="Only what has changed since this time. Send the `as_of` of your last look.",
    )


class RestView(KeyedView):
    filters: ClassVar[type[Closed]] = Closed  # What the query of a GET may hold.

    def initial(self, request: Request, *args: Any, **kwargs: Any) -> None:
        super().initial(request, *args, **kwargs)
        filters = self.filters if request.method in SAFE_METHODS else Closed
        has_query = filters is not Closed or request.query_params
        self.query = filters.validated(request.query_params) if has_query else {}

    def page(self, rows: QuerySet[Row], show: Callable[[Sequence[Row]], Any]) -> Response:
        """In order of creation, which no change alters, so that no row can slip between pages."""
        now = timezone.now().isoformat().replace("+00:00", "Z")
        last, as_of = self.query.get("cursor", (0, now))
        if last:
            sync.require_continuity(datetime.fromisoformat(as_of))
        if moment := self.query.get("updated_since"):
            rows = rows.filter(sync.since(moment))
        limit = self.query["limit"]
        found = list(rows.filter(pk__gt=last).order_by("pk")[: limit + 1])
        following = None
        if len(found) > limit:
            cursor = cursor_after(found[limit - 1], as_of)
            following = replace_query_param(self.request.build_absolute_uri(), "cursor", cursor)
        return Response({"results": show(found[:limit]), "next": following, "as_of": as_of})

    def page_for_identifier(
        self, rows: QuerySet[Row], show: Callable[[Sequence[Row]], Any]
    ) -> Response:
        """A page that says whom its `patient_id` may mean, if that is nobody's identifier."""
        response = self.page(rows, show)
        response.data["warnings"] = []
        identifier = self.query.get("patient_id")
        if identifier and (namesake := lookalikes.namesake(self.key, identifier)):
            self.audit_patients(namesake.patient)
            response.data["warnings"].append(f"No patient has that identifier. {namesake.hint}")
        return response

    def revision_meant(self, record: Record) -> int:
        """The revision that If-Match names. The write function compares it, under its lock."""
        tags = [tag.strip() for tag in self.request.headers.get("If-Match", "").split(",")]
        if tags == [""]:
            raise Problem(428, "Send the record's ETag as If-Match, so that no update is lost.")
        revisions = [tag["revision"] for tag in map(_ETAG.fullmatch, tags) if tag]
        if "*" not in tags and str(record.revision) not in revisions:
            raise Problem(412, "The record has changed since that ETag. Read it again.")
        return record.revision


def cursor_after(row: Model, as_of: str) -> str:
    return _signer().sign_object([row.pk, as_of])


def many(shape: type[serializers.Serializer]) -> Callable[[Sequence[Any]], Any]:
    return lambda rows: shape(rows, many=True).data


def etag(record: Record) -> str:
    return f'"{record.revision}"'


def find(actor: Actor, records: QuerySet[Row], public_id: UUID) -> Row:
    """A patient or an assessment, or what became of it."""
    if record := records.filter(public_id=public_id).first():
        return record
    kind = records.model._meta.model_name
    if removal := sync.removals(actor).filter(public_id=public_id, kind=str(kind)).first():
        into = f" into {removal.merged_into}" if removal.merged_into else ""
        raise Problem(410, f"This {kind} is gone: {removal.get_cause_display().lower()}{into}.")
    raise Http404


def _signer() -> signing.Signer:
    return signing.Signer(salt="api.cursor")
