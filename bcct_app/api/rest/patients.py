from collections.abc import Sequence
from typing import Any
from uuid import UUID

from django.db.models import QuerySet
from django.urls import reverse
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from bcct_app.api.rest import flat, variables
from bcct_app.api.rest.inputs import Closed
from bcct_app.api.rest.openapi import operation
from bcct_app.api.rest.records import ByPatient, Revised, page_by_patient, revised, warnings_field
from bcct_app.api.rest.views import RestView, etag, find
from bcct_app.clinical.eligibility import Procedure
from bcct_app.patients import fields
from bcct_app.patients.actions import later_operations, records
from bcct_app.patients.models import Patient, Variable

EXAMPLE = {"patient_id": "P001", "treated_side": "left", "surgery_date": "2022-11-02"}

NewPatient = flat.sent(
    "NewPatient", fields.OF_PATIENT, needed=["patient_id"], variables=variables.sent_field()
)
Correction = flat.sent(
    "PatientCorrection",
    fields.OF_PATIENT,
    variables=variables.sent_field(),
    reason=serializers.CharField(required=False, help_text="Needed unless only blanks are filled."),
)
Values: Any = flat.shown(fields.OF_PATIENT)


class LaterOperation(Closed):
    procedure = serializers.ChoiceField([each.value for each in Procedure])
    date = serializers.DateField()


class PatientSerializer(Revised, Values):
    variables = variables.shown_field()
    operations = LaterOperation(many=True)
    warnings = warnings_field("Of a write: that she may have another record.")


class Base(RestView):
    @property
    def rows(self) -> QuerySet[Patient]:
        return Patient.objects.visible_to(self.key).prefetch_related(*fields.LISTED, "operations")

    def show(self, rows: Sequence[Patient]) -> list[dict[str, Any]]:
        self.audit_patients(*rows)
        return [*map(_shown, rows)]

    def reply(self, public_id: UUID, status: int = 200, warnings: Sequence[str] = ()) -> Response:
        patient = find(self.key, self.rows, public_id)
        body = self.show([patient])[0] | {"warnings": warnings}
        return Response(body, status, headers={"ETag": etag(patient)})


class PatientsView(Base):
    filters = ByPatient

    @operation("list_patients", {200: page_by_patient(PatientSerializer)})
    def get(self, request: Request) -> Response:
        """In the order in which they were stored."""
        identifier = self.query.get("patient_id")
        rows = self.rows.filter(identifier=identifier) if identifier else self.rows
        return self.page_for_identifier(rows, self.show)

    @operation(
        "store_a_patient",
        dict.fromkeys((200, 201), PatientSerializer),
        body=NewPatient,
        example=EXAMPLE,
        has_etag=True,
    )
    def post(self, request: Request) -> Response:
        """If she is known, it fills the blanks in her record and answers 200. A value that
        contradicts a stored one answers 409."""
        values = _values(request)
        doubts = self.doubts_about(fields.pick(values, ["patient_id"]))
        with variables.naming_faults():
            patient, is_new = records.register_patient(actor=self.key, values=values)
        response = self.reply(patient.public_id, 201 if is_new else 200, doubts)
        response["Location"] = reverse("api_patient", args=[patient.public_id])
        return response


class PatientView(Base):
    @operation("read_a_patient", {200: PatientSerializer}, has_etag=True)
    def get(self, request: Request, id: UUID) -> Response:
        """Her treatment, variables and later operations."""
        return self.reply(id)

    @operation(
        "correct_a_patient",
        {200: PatientSerializer},
        body=Correction,
        example={"treated_side": "right", "reason": "Checked against her notes"},
        has_etag=True,
        if_match=True,
    )
    def patch(self, request: Request, id: UUID) -> Response:
        """Sets the fields sent, where null clears one, and grades her assessments again."""
        patient, values = find(self.key, Patient.objects.visible_to(self.key), id), _values(request)
        reason = values.pop("reason", None) or ""
        revision = self.revision_meant(patient)
        doubts = self.doubts_about(fields.pick(values, ["patient_id"]), renaming=patient)
        with variables.naming_faults():
            records.correct_patient(
                actor=self.key, patient=patient, revision=revision, values=values, reason=reason
            )
        return self.reply(id, warnings=doubts)


class OperationsView(Base):
    @operation("add_a_later_operation", {201: PatientSerializer}, body=LaterOperation)
    def post(self, request: Request, id: UUID) -> Response:
        """Visits after a mastectomy, or after surgery to the other breast, lose their grades."""
        patient = find(self.key, Patient.objects.visible_to(self.key), id)
        later_operations.add_operation(
            actor=self.key, patient=patient, **LaterOperation.validated(request.data)
        )
        return self.reply(id, 201)


def _values(request: Request) -> fields.FlatRecord:
    return variables.flatten(flat.parse_dates(request.data), Variable.Level.PATIENT)


def _shown(patient: Patient) -> dict[str, Any]:
    operations = [{"procedure": o.procedure, "date": o.date} for o in patient.operations.all()]
    values = variables.nest(flat.written(fields.patient_values(patient)))
    return revised(patient) | values | {"operations": operations, "warnings": []}
