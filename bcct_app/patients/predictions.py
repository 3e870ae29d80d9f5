"""Keeping each assessment's current prediction in step with its record."""

from collections.abc import Collection, Iterable

from django.db.models import F

from bcct_app.core.bulk import unsaved
from bcct_app.grading.grader import Grader, Result
from bcct_app.patients.models import Assessment, AssessmentQuerySet, Patient, Prediction
from bcct_app.patients.sync import stamp


def result_for(assessment: Assessment, grader: Grader) -> Result | None:
    """The grade that this assessment would get now."""
    if assessment.withdrawn_at:
        return None
    return grader.grade_visit(assessment.visit.standing, assessment.inputs)


def point_to(assessment: Assessment, result: Result | None) -> Prediction | None:
    """Make `result` the assessment's current prediction. Neither is saved."""
    prediction = None
    if result:
        prediction = unsaved(
            Prediction,
            assessment=assessment,
            model=result.model,
            inputs=result.inputs,
            score=result.score,
            grade=result.grade,
        )
    assessment.prediction = prediction
    return prediction


def regrade_all(assessments: Iterable[Assessment], grader: Grader) -> list[Assessment]:
    """Add a prediction to each, unless it would repeat the last. Returns those that changed."""
    changed = []
    for assessment in assessments:
        result = result_for(assessment, grader)
        if result != (assessment.prediction.result if assessment.prediction else None):
            point_to(assessment, result)
            changed.append(assessment)
    Prediction.objects.bulk_create(each.prediction for each in changed if each.prediction)
    Assessment.objects.bulk_update(changed, ["prediction"], batch_size=200)
    return changed


def record_changed(patient: Patient, assessments: AssessmentQuerySet | None = None) -> None:
    """Call after a change to a patient's record. Name the assessments if it touches only some."""
    if assessments is None:
        assessments = Assessment.objects.filter(visit__patient=patient)
    records_changed([patient], assessments)


def records_changed(patients: Collection[Patient], assessments: AssessmentQuerySet) -> None:
    regrade_all(assessments.for_grading(), Grader.active())
    now = stamp()
    assessments.update(revision=F("revision") + 1, updated_at=now)
    Patient.objects.filter(pk__in=[each.pk for each in patients]).update(updated_at=now)
