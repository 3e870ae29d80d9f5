"""A report's figures about the whole cohort: the model beside its rivals on the same patients."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from bcct_app.clinical.harris import GRADES
from bcct_app.clinical.measures import SCORES
from bcct_app.cohorts.cohort import Cohort, Sample
from bcct_app.cohorts.inclusion import Inclusion
from bcct_app.cohorts.rows import Row
from bcct_app.grading.grader import Grader
from bcct_app.grading.models import ModelVersion
from bcct_app.patients.models import Source
from bcct_app.training.agreement import agreement, gain
from bcct_app.training.familiarity import familiarity
from bcct_app.training.shapes import ActiveFigures, RunFigures


@dataclass(frozen=True)
class Rival:
    """The grades that a list of models gives a cohort's assessments, where it can."""

    models: list[ModelVersion]  # Those that graded any.
    graded: np.ndarray
    ranks: np.ndarray  # Of the assessments that it graded.

    @classmethod
    def of(cls, grader: Grader, rows: Sequence[Row]) -> Self:
        results = [grader.grade(row.inputs) for row in rows]
        return cls(
            models=list(dict.fromkeys(result.model for result in results if result)),
            graded=np.array([result is not None for result in results]),
            ranks=np.array([result.grade.rank for result in results if result]),
        )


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
        "active": against(Rival.of(active, inclusion.rows), tests, predicted),
    }


def against(rival: Rival, tests: Sample, predicted: np.ndarray) -> ActiveFigures | None:
    if not rival.models:
        return None
    shared, ours = tests.take(rival.graded), predicted[rival.graded]
    return {
        **agreement(shared, rival.ranks),
        "models": [model.name for model in rival.models],
        **familiarity(rival.models, shared.patients, shared.patients_by_grade),
        "gain": gain(shared, ours, rival.ranks),
        "this_model": None if rival.graded.all() else agreement(shared, ours),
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
