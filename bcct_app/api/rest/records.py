"""What patients and assessments have in common, and the list of those that are gone."""

from collections.abc import Sequence
from typing import Any

from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from bcct_app.api.rest.openapi import operation, page_of
from bcct_app.api.rest.views import RestView, Synced
from bcct_app.core.models import Record
from bcct_app.patients import fields, sync
from bcct_app.patients.models import Removal


class Revised(serializers.Serializer):
    id = serializers.UUIDField()
    revision = serializers.IntegerField(help_text="In double quotes, it is the ETag.")
    created_at = serializers.DateTimeField()
    updated_at = serializers.DateTimeField()


def revised(record: Record) -> dict[str, Any]:
    """The fields of `Revised`."""
    return {
        "id": record.public_id,
        "revision": record.revision,
        "created_at": record.created_at,
        "updated_at": record.updated_at,
    }


class ByPatient(Synced):
    patient_id = serializers.CharField(required=False, help_text="Her identifier, exactly.")

    def validate_patient_id(self, identifier: str) -> str:
        return fields.clean({"patient_id": identifier})["patient_id"]


def warnings_field(help_text: str) -> serializers.ListField:
    return serializers.ListField(child=serializers.CharField(), help_text=help_text)


def page_by_patient(shape: type[serializers.Serializer]) -> Any:
    help_text = "Whom `patient_id` may mean, if it is nobody's identifier."
    return page_of(shape, warnings=warnings_field(help_text))


class RemovalSerializer(serializers.Serializer):
    id = serializers.UUIDField(source="public_id", help_text="Of the record that is gone.")
    kind = serializers.ChoiceField(["patient", "assessment"])
    cause = serializers.ChoiceField(Removal.Cause.values)
    merged_into = serializers.UUIDField(allow_null=True, help_text="Who has her records now.")
    updated_at = serializers.DateTimeField()


class RemovalsView(RestView):
    filters = Synced

    @operation("list_removals", {200: page_of(RemovalSerializer)})
    def get(self, request: Request) -> Response:
        """Patients and assessments that no longer exist, or that have left the centres to which
        this key is limited. Delete your copies of them."""
        return self.page(sync.removals(self.key), self._show)

    def _show(self, removals: Sequence[Removal]) -> Any:
        self.audit_ids(each.merged_into or each.public_id for each in removals)
        return RemovalSerializer(removals, many=True).data
