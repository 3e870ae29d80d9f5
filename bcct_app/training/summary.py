"""A fitted model's JSON: its numbers, and figures about the whole cohort. It holds no patient."""

import math
from typing import Any

import numpy as np

from bcct_app.clinical.harris import GRADES
from bcct_app.cohorts.cohort import Cohort
from bcct_app.grading import versions
from bcct_app.grading.models import ModelVersion
from bcct_app.training import calibration
from bcct_app.training.fitting import Fit
from bcct_app.training.shapes import Agreement
from bcct_app.training.validation import HeldOut


def definition(
    whole: Fit, cohort: Cohort, held_out: HeldOut, agreement: Agreement, **about: Any
) -> dict[str, Any]:
    """`about` adds to the summary: `synthetic`, `credit`, `cohorts`."""
    trained = cohort.tests.take(cohort.trained_on).only(whole.features)
    given = set(whole.predict(trained).tolist())
    summary = {
        "patients": len(np.unique(trained.patients)),
        "patients_by_grade": trained.patients_by_grade,
        **main_figures(agreement),
        "commonest_share": cohort.tests.commonest_share,
        "never_given": [GRADES[rank].value for rank in sorted({*trained.ranks.tolist()} - given)],
        "ranges": [_rounded_outwards(column.min(), column.max()) for column in trained.X.T],
        **about,
    }
    if calibration.is_possible(whole, trained):
        evidence = calibration.evidence(whole, cohort, held_out)
        summary["calibration"] = calibration.calibrate(whole, *evidence)
    return numbers(whole) | {"summary": summary}


def numbers(whole: Fit) -> dict[str, Any]:
    """A definition whose summary is empty."""
    result = versions.definition(
        kind=whole.kind,
        features=whole.features,
        parameters=whole.parameters,
        rule=whole.rule,
        summary={},
    )
    if whole.rule is None:
        grades = [GRADES[rank].value for rank in whole.ranks]
        result["functions"] = {"weights": whole.weights, "cuts": whole.cuts, "grades": grades}
    return result


def inherit(summary: dict[str, Any], base: ModelVersion) -> None:
    """An adapted model's weights still come from its base's patients."""
    if credit := base.summary.get("credit"):
        summary["credit"] = credit
    if ranges := base.summary.get("ranges"):
        pairs = zip(summary["ranges"], ranges, strict=True)
        summary["ranges"] = [[min(*own, *theirs), max(*own, *theirs)] for own, theirs in pairs]


def main_figures(agreement: Agreement) -> dict[str, Any]:
    return {
        "accuracy": agreement["accuracy"],
        "two_way_accuracy": agreement["two_way_accuracy"],
        "mae": agreement["mae"],
        "weighted_kappa": agreement["weighted_kappa"],
        "recall": agreement["recall"],
    }


def _rounded_outwards(low: float, high: float) -> list[float]:
    """The extremes are two patients' own measurements, so only round numbers are kept."""
    if high <= 0:
        return [0, 0]
    step = 10.0 ** math.floor(math.log10(high))
    step /= 2 if high > 2 * step else 5
    return [round(math.floor(low / step) * step, 12), round(math.ceil(high / step) * step, 12)]
