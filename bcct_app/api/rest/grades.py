"""A grade as every reply gives it: with its model and warnings, or with why there is none."""

from typing import Any

from rest_framework import serializers

from bcct_app.api.rest.flat import GRADE_NAMES
from bcct_app.clinical.eligibility import Standing
from bcct_app.grading.grader import Result
from bcct_app.patients.presenters import Outcome


class PredictionSerializer(serializers.Serializer):
    predicted_grade = serializers.ChoiceField(GRADE_NAMES)
    score = serializers.FloatField(help_text="On a threshold, it takes the better grade.")
    thresholds = serializers.ListField(child=serializers.FloatField())
    model = serializers.CharField(help_text="The first active model that had all its measures.")
    inputs = serializers.DictField(child=serializers.FloatField(), help_text="The measures used.")
    borderline = serializers.BooleanField(help_text="Whether the score is close to a threshold.")


class Remarked(serializers.Serializer):
    standing = serializers.ChoiceField(
        [each.value for each in Standing],
        help_text="What the record says of the visit. Only `standard` and `early` are graded.",
    )
    warnings = serializers.ListField(
        child=serializers.CharField(), help_text="Sentences to show beside the grade."
    )


class Graded(Remarked):
    prediction = PredictionSerializer(allow_null=True)
    why_no_grade = serializers.CharField(allow_null=True)


def graded(outcome: Outcome) -> dict[str, Any]:
    """The fields of `Graded`."""
    assessment, explanation = outcome.assessment, outcome.explanation
    model = explanation and explanation.result.model
    caveats = [f"{model.title}: {model.caveat}."] if model and model.caveat else []
    return {
        "prediction": _prediction(explanation.result) if explanation else None,
        "why_no_grade": None if explanation else outcome.why_ungraded,
        "standing": assessment.visit.standing,
        "warnings": [*caveats, *outcome.marking_queries, *outcome.warnings],
    }


def _prediction(result: Result) -> dict[str, Any]:
    rule = result.model.rule
    return {
        "predicted_grade": result.grade,
        "score": result.score,
        "thresholds": rule.thresholds,
        "model": result.model.name,
        "inputs": result.inputs,
        "borderline": rule.is_borderline(result.score),
    }
