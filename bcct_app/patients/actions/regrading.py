"""Keeping each stored assessment's current prediction in step with its record and the models."""

from collections.abc import Mapping
from datetime import datetime

from django.db.models import F, OuterRef, Subquery

from bcct_app.grading.grader import Grader, Result
from bcct_app.patients.models import Assessment, AssessmentQuerySet, Patient, Prediction
from bcct_app.patients.predictions import result_for
from bcct_app.patients.sync import stamp

Results = Mapping[int, Result | None]  # By the assessment's key.


def regrade(assessments: AssessmentQuerySet, grader: Grader, now: datetime) -> None:
    """After a change to their record. A prediction is added unless it would repeat the last."""
    results = {}
    for assessment in assessments.for_grading():
        result = result_for(assessment, grader)
        current = assessment.prediction.result if assessment.prediction else None
        if result != current:
            results[assessment.pk] = result
    _store_predictions(results, now)
    assessments.update(revision=F("revision") + 1, updated_at=now)


def replace_predictions(results: Results) -> None:
    """After a change of models. The caller has graded these under their patients' locks."""
    now = stamp()
    _store_predictions(results, now)
    assessments = Assessment.objects.unscoped().filter(pk__in=results)
    assessments.update(revision=F("revision") + 1, updated_at=now)
    patients = Patient.objects.unscoped().filter(pk__in=assessments.values("visit__patient"))
    patients.update(updated_at=now)


def _store_predictions(results: Results, now: datetime) -> None:
    predictions = Prediction.objects.unscoped()
    predictions.bulk_create(
        Prediction(assessment_id=key, created_at=now, **vars(result))
        for key, result in results.items()
        if result
    )
    # One that has no result finds no prediction of this moment, and so is left with none.
    newest = predictions.filter(assessment=OuterRef("pk"), created_at=now).values("pk")
    Assessment.objects.unscoped().filter(pk__in=results).update(prediction=Subquery(newest))
