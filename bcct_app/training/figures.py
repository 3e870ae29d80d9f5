"""A report's figures about the whole cohort: the model beside its rivals on the same patients."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from bcct_app.clinical.harris import GRADES
from bcct_app.clinical.measures import SCORES
from bcct_app.cohorts.cohort import Cohort, Sample
from bcct_app.cohorts.inclusion import Inclusion
from bcct_app.cohorts.rows import Row
from bcct_app.grading.grader import Grader
from bcct_app.grading.models import ModelVersion, Origin
from bcct_app.patients.models import Source
from bcct_app.training.agreement import agreement, gain
from bcct_app.training.models import Case
from bcct_app.training.shapes import ActiveFigures, Familiarity, RunFigures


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


def familiarity(
    models: Sequence[ModelVersion],
    patients: Iterable[int],
    by_grade: Mapping[str, int],
    may_lack: float = 0,
) -> Familiarity:
    """Whether these models were trained on these patients, which would flatter them.

    A model from elsewhere cannot name its patients, but it does say how many had each grade.
    These may lack that share of them, and still seem to be the same women.
    """
    lineage = list(_with_their_bases(models))
    cases = Case.objects.unscoped().filter(run__model__in=lineage, trained_on=True)
    seen = cases.values_list("assessment__visit__patient_id", flat=True).distinct()
    summaries = [model.summary for model in lineage if model.origin != Origin.TRAINED]
    cohorts = [cohort for each in summaries for cohort in (each, *each.get("cohorts", ()))]
    return {
        "trained_on": len(set(seen).intersection(patients)),
        "seems_trained_on": any(_seems_same(each, by_grade, may_lack) for each in cohorts),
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


def _seems_same(summary: Mapping[str, Any], by_grade: Mapping[str, int], may_lack: float) -> bool:
    theirs = summary.get("patients_by_grade")
    if not theirs or theirs.keys() != by_grade.keys():
        return False
    lacking = [theirs[grade] - by_grade[grade] for grade in theirs]
    return min(lacking) >= 0 and sum(lacking) <= may_lack * sum(theirs.values())


def _with_their_bases(models: Iterable[ModelVersion]) -> Iterator[ModelVersion]:
    """An adapted model keeps the weights that other patients gave its base."""
    for model in models:
        yield model
        if model.base:
            yield from _with_their_bases([model.base])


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
