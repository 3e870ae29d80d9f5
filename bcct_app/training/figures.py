"""A report's figures about the whole cohort: the model beside its rivals on the same patients."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence

import numpy as np

from bcct_app.clinical.harris import GRADES
from bcct_app.clinical.measures import SCORES
from bcct_app.cohorts.cohort import Cohort, Sample
from bcct_app.cohorts.inclusion import Inclusion
from bcct_app.grading.grader import Grader
from bcct_app.grading.models import ModelVersion, Origin
from bcct_app.patients.models import Source
from bcct_app.training.agreement import agreement, gain
from bcct_app.training.models import Case
from bcct_app.training.shapes import ActiveFigures, Familiarity, RunFigures


def figures(
    inclusion: Inclusion, cohort: Cohort, predicted: np.ndarray, active: Grader
) -> RunFigures:
    """`predicted` is the rank given to each assessment."""
    tests, kept = cohort.tests, cohort.trained_on
    commonest = np.full_like(predicted, tests.totals.argmax())
    return {
        "patients": inclusion.patients,
        "assessments": len(inclusion.rows),
        "excluded": len(inclusion.excluded),
        "obstacles": inclusion.obstacles,
        "same_raters": _same_raters(inclusion),
        "model": agreement(tests, predicted),
        "without_excluded": None if kept.all() else agreement(tests.take(kept), predicted[kept]),
        "commonest": {
            **agreement(tests, commonest, is_constant=True),
            "grade": GRADES[commonest[0]].value,
            "gain": gain(tests, predicted, commonest),
        },
        "active": _active(inclusion, tests, predicted, active),
    }


def familiarity(
    models: Sequence[ModelVersion], patients: Iterable[int], by_grade: Mapping[str, int]
) -> Familiarity:
    """Whether these models were trained on these patients, which would flatter them.

    A model from elsewhere cannot name its patients, but it does say how many had each grade.
    """
    cases = Case.objects.unscoped().filter(run__model__in=models, trained_on=True)
    seen = cases.values_list("assessment__visit__patient_id", flat=True).distinct()
    return {
        "trained_on": len(set(seen).intersection(patients)),
        "seems_trained_on": any(
            model.summary.get("patients_by_grade") == by_grade
            for model in models
            if model.origin != Origin.TRAINED
        ),
    }


def _active(
    inclusion: Inclusion, tests: Sample, predicted: np.ndarray, active: Grader
) -> ActiveFigures | None:
    """The grades that the active list gives, where it can."""
    results = [active.grade(row.inputs) for row in inclusion.rows]
    graded = np.array([result is not None for result in results])
    if not graded.any():
        return None
    shared = tests.take(graded)
    theirs = np.array([result.grade.rank for result in results if result])
    models = list(dict.fromkeys(result.model for result in results if result))
    return {
        **agreement(shared, theirs),
        "models": [model.name for model in models],
        **familiarity(models, shared.patients, shared.patients_by_grade),
        "gain": gain(shared, predicted[graded], theirs),
        "this_model": None if graded.all() else agreement(shared, predicted[graded]),
    }


def _same_raters(inclusion: Inclusion) -> dict[str, int]:
    """By source, the patients whose scar or colour may come from whoever gave their grade."""
    if not set(SCORES) & set(inclusion.features):
        return {}
    suspects = {
        (row.patient, row.source)
        for row in inclusion.rows
        if row.has_panel_scores == (row.source == Source.PANEL)
    }
    return dict(Counter(source for _, source in suspects))
