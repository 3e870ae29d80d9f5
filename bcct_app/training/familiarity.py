"""Whether a model has seen the patients that it is judged on."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

from bcct_app.grading.models import ModelVersion, Origin
from bcct_app.training.models import Case
from bcct_app.training.shapes import Familiarity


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
