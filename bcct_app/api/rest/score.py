"""Grading without storing."""

from typing import Any

from django.core.exceptions import ValidationError
from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from bcct_app.accounts.keys.models import Scope
from bcct_app.api.problems import Problem
from bcct_app.api.rest import flat
from bcct_app.api.rest.grades import Graded, PredictionSerializer, Remarked, graded
from bcct_app.api.rest.inputs import Closed
from bcct_app.api.rest.openapi import operation
from bcct_app.api.rest.views import RestView
from bcct_app.clinical.measures import MEASURES
from bcct_app.grading.grader import Grader
from bcct_app.patients import fields
from bcct_app.patients.models import Assessment, Patient, Visit
from bcct_app.patients.predictions import predict
from bcct_app.patients.presenters import Outcome

MOST_CASES = 1000
TREATMENT = ("treated_side", "surgery_date", "radiotherapy_end")
FINDINGS = dict.fromkeys((*MEASURES, "landmarks"))
NAMES = FINDINGS | dict.fromkeys(("assessed_on", *TREATMENT))
EXAMPLE = {"lbc": 1.2, "scar": 1, "colour": 1}

Case = flat.sent("Case", NAMES)


@extend_schema_field(Case)
class CaseField(serializers.DictField):
    pass


class Batch(Closed):
    cases = serializers.ListField(child=CaseField(), min_length=1, max_length=MOST_CASES)


class Measured(serializers.Serializer):
    measures = serializers.DictField(
        child=serializers.FloatField(), help_text="Those sent, and those that landmarks gave."
    )


class Score(PredictionSerializer, Remarked, Measured):
    pass


class BatchResult(Graded, Measured):
    pass


class BatchResults(serializers.Serializer):
    results = BatchResult(many=True, help_text="One for each case, in the same order.")


class ScoreView(RestView):
    write_scope = Scope.READ

    @operation("grade_a_case", {200: Score}, body=Case, example=EXAMPLE)
    def post(self, request: Request) -> Response:
        """Stores nothing. Send the dates and the treated side too, if you have them: a visit that
        cannot be graded is then refused, and an early one is marked."""
        result = _grade(request.data, Grader.active())
        prediction, why_not = result.pop("prediction"), result.pop("why_no_grade")
        if not prediction:
            raise Problem(422, why_not)
        return Response(prediction | result)


class BatchView(RestView):
    write_scope = Scope.READ

    @operation("grade_a_batch", {200: BatchResults}, body=Batch, example={"cases": [EXAMPLE]})
    def post(self, request: Request) -> Response:
        """Stores nothing. A faulty case refuses the batch; one with no grade says why."""
        cases = Batch.validated(request.data)["cases"]
        grader, results, faults = Grader.active(), [], {}
        for place, case in enumerate(cases):
            try:
                results.append(_grade(case, grader))
            except ValidationError as error:
                faults[place] = error.message_dict
        if faults:
            raise serializers.ValidationError({"cases": faults})
        return Response({"results": results})


def _grade(case: Any, grader: Grader) -> dict[str, Any]:
    """As an assessment that is never saved, so that it is graded and warned of just as one is."""
    values = fields.filled(fields.clean(flat.parse_dates(case), allowed=NAMES))
    patient = Patient(**fields.pick(values, TREATMENT))
    fields.check_treatment(patient)
    visit = Visit(patient=patient, date=values.get("assessed_on"))
    assessment = Assessment(visit=visit, **fields.pick(values, FINDINGS))
    predict(assessment, grader)
    return graded(Outcome(assessment, grader)) | {"measures": assessment.measures}
