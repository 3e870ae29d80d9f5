from collections.abc import Callable, Sequence
from typing import Any
from uuid import UUID

from django.urls import reverse
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from bcct_app.api.problems import problem_from
from bcct_app.api.rest import flat, variables
from bcct_app.api.rest.grades import Graded, graded
from bcct_app.api.rest.inputs import Reason
from bcct_app.api.rest.openapi import operation
from bcct_app.api.rest.records import ByPatient, Revised, page_by_patient, revised
from bcct_app.api.rest.views import RestView, etag, find
from bcct_app.grading.grader import Grader
from bcct_app.patients import fields, leaving
from bcct_app.patients.actions import assessments, moving
from bcct_app.patients.models import Assessment, AssessmentQuerySet, Source, Variable
from bcct_app.patients.presenters import Outcome, correction_notes

EXAMPLE = {"patient_id": "P001", "assessed_on": "2024-03-14", "lbc": 1.2, "scar": 1, "colour": 1}
# A system's reference grades count as a file's do.
SOURCE = Source.IMPORT

NewAssessment = flat.sent(
    "NewAssessment", fields.OF_BOTH, needed=["patient_id"], variables=variables.sent_field()
)
Correction = flat.sent(
    "AssessmentCorrection",
    fields.OF_ASSESSMENT,
    variables=variables.sent_field(),
    reason=Reason().get_fields()["reason"],
)
Values: Any = flat.shown(fields.OF_BOTH)


class AssessmentSerializer(Revised, Graded, Values):
    patient = serializers.UUIDField(help_text="The `id` of her record.")
    variables = variables.shown_field()
    withdrawn_at = serializers.DateTimeField(allow_null=True)
    grade_source = serializers.ChoiceField(Source.values, allow_null=True)
    panel_scar = serializers.FloatField(allow_null=True, help_text="Used instead of `scar`.")
    panel_colour = serializers.FloatField(allow_null=True, help_text="Used instead of `colour`.")


class Filters(ByPatient):
    patient = serializers.UUIDField(required=False, help_text="The `id` of her record.")
    assessed_from = serializers.DateField(required=False, help_text="On or after this day.")
    assessed_until = serializers.DateField(required=False, help_text="On or before this day.")
    grade = serializers.ChoiceField(
        flat.GRADE_NAMES, required=False, help_text="The reference grade."
    )
    predicted_grade = serializers.ChoiceField(flat.GRADE_NAMES, required=False)
    withdrawn = serializers.BooleanField(
        required=False, help_text="Without it, withdrawn ones are listed only with `updated_since`."
    )


_LOOKUPS = {
    "patient_id": "visit__patient__identifier",
    "patient": "visit__patient__public_id",
    "assessed_from": "visit__date__gte",
    "assessed_until": "visit__date__lte",
    "grade": "visit__grade",
    "predicted_grade": "prediction__grade",
}


class Base(RestView):
    @property
    def rows(self) -> AssessmentQuerySet:
        listed = (f"visit__patient__{name}" for name in fields.LISTED)
        return Assessment.objects.visible_to(self.key).for_grading().prefetch_related(*listed)

    def show(self, rows: Sequence[Assessment]) -> list[dict[str, Any]]:
        self.audit_assessments(*rows)
        grader = Grader.active()
        return [_shown(each, grader) for each in rows]

    def reply(self, public_id: UUID, status: int = 200) -> Response:
        assessment = find(self.key, self.rows, public_id)
        return Response(self.show([assessment])[0], status, headers={"ETag": etag(assessment)})

    def store(self, values: fields.Values, doubts: Sequence[str]) -> Response:
        try:
            assessment, is_new = assessments.record_assessment(
                actor=self.key, values=values, grade_source=SOURCE
            )
        except assessments.AlreadyStored as clash:
            problem = problem_from(clash)
            problem.headers = {"Location": _address(clash.assessment)}
            raise problem from clash
        response = self.reply(assessment.public_id, 201 if is_new else 200)
        response["Location"] = _address(assessment)
        response.data["warnings"] += doubts
        return response

    def change(self, write: Callable[..., Any], public_id: UUID, **arguments: Any) -> Response:
        assessment = find(self.key, Assessment.objects.visible_to(self.key), public_id)
        revision = self.revision_meant(assessment)
        write(actor=self.key, assessment=assessment, revision=revision, **arguments)
        return self.reply(public_id)


class AssessmentsView(Base):
    filters = Filters

    @operation("list_assessments", {200: page_by_patient(AssessmentSerializer)})
    def get(self, request: Request) -> Response:
        """In the order in which they were stored."""
        query = self.query
        rows = self.rows.filter(**{_LOOKUPS[n]: query[n] for n in _LOOKUPS if n in query})
        if "withdrawn" in query or "updated_since" not in query:
            rows = rows.filter(withdrawn_at__isnull=not query.get("withdrawn"))
        return self.page_for_identifier(rows, self.show)

    @operation(
        "store_an_assessment",
        dict.fromkeys((200, 201), AssessmentSerializer),
        body=NewAssessment,
        example=EXAMPLE,
        has_etag=True,
    )
    def post(self, request: Request) -> Response:
        """Stores and grades it, and creates the patient if she is new. An assessment is known by
        its patient, date, visit label and operator: if that one is stored just so, the answer is
        200, and if it is stored differently, 409. `Location` leads to it in each case."""
        values = variables.flatten(flat.parse_dates(request.data))
        with variables.naming_faults():
            return self.store(values, self.doubts_about(values))


class AssessmentView(Base):
    @operation("read_an_assessment", {200: AssessmentSerializer}, has_etag=True)
    def get(self, request: Request, id: UUID) -> Response:
        """With its current grade, or why it has none."""
        return self.reply(id)

    @operation(
        "correct_an_assessment",
        {200: AssessmentSerializer},
        body=Correction,
        example={"scar": 2, "reason": "Typed wrongly"},
        has_etag=True,
        if_match=True,
    )
    def patch(self, request: Request, id: UUID) -> Response:
        """Sets the fields sent, where null clears one, and grades it again. A new `patient_id`,
        `assessed_on` or `visit` moves it. Her treatment and her own variables are corrected on the
        patient."""
        values = variables.flatten(flat.parse_dates(request.data), Variable.Level.VISIT)
        reason = values.pop("reason", "")
        before = find(self.key, self.rows, id)
        revision = self.revision_meant(before)
        doubts = self.doubts_about(fields.assessment_values(before) | values, moving=before.visit)
        notes = list(leaving.notes_on_moving(before)) if "patient_id" in values else []
        is_one_of_several = bool(moving.others_on_visit(before))
        with variables.naming_faults():
            after = assessments.correct_assessment(
                actor=self.key,
                assessment=before,
                revision=revision,
                values=values,
                reason=reason,
                grade_source=SOURCE,
            )
        response = self.reply(id)
        response.data["warnings"] += [*doubts, *correction_notes(before, after)]
        if after.visit.patient != before.visit.patient:
            self.audit_patients(before.visit.patient)  # The notes tell of her.
            response.data["warnings"] += notes
        elif is_one_of_several and after.visit != before.visit:
            response.data["warnings"] += leaving.notes_on_visit(before)
        return response


def _stepping(name: str) -> Any:
    return operation(name, {200: AssessmentSerializer}, body=Reason, has_etag=True, if_match=True)


class WithdrawView(Base):
    @_stepping("withdraw_an_assessment")
    def post(self, request: Request, id: UUID) -> Response:
        """It stays on record, but leaves every grade, list, export and model."""
        given = Reason.validated(request.data)
        before = find(self.key, self.rows, id)
        notes = [*leaving.notes_on_visit(before), *leaving.notes_on_treatment(before)]
        response = self.change(assessments.withdraw_assessment, id, **given)
        response.data["warnings"] += notes
        return response


class ReinstateView(Base):
    @_stepping("reinstate_an_assessment")
    def post(self, request: Request, id: UUID) -> Response:
        """Takes back a withdrawal."""
        return self.change(assessments.reinstate_assessment, id, **Reason.validated(request.data))


def _address(assessment: Assessment) -> str:
    return reverse("api_assessment", args=[assessment.public_id])


def _shown(assessment: Assessment, grader: Grader) -> dict[str, Any]:
    visit = assessment.visit
    values = fields.patient_values(visit.patient) | fields.assessment_values(assessment)
    values |= {n: getattr(visit, n) for n in ("grade_source", "panel_scar", "panel_colour")}
    return {
        **revised(assessment),
        "withdrawn_at": assessment.withdrawn_at,
        "patient": visit.patient.public_id,
        **graded(Outcome(assessment, grader)),
        **variables.nest(flat.written(values)),
    }
