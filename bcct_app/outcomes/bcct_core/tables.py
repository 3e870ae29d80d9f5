"""The comparison's tables."""

import math
from collections import Counter
from collections.abc import Mapping

from bcct_app.clinical.harris import GRADES
from bcct_app.cohorts.inclusion import OBSTACLES
from bcct_app.outcomes.bcct_core.figures import AgainstReference
from bcct_app.outcomes.report.groups import percent, signed
from bcct_app.reports.blocks import Cell, Table
from bcct_app.training.report import wording
from bcct_app.training.shapes import Accuracy, Agreement, Estimate

REASONS = {
    "withdrawn": "Withdrawn",
    "undated": "With no date of surgery or of the visit, to place in the chosen dates",
    "not_gradable": f"Of {OBSTACLES['not_gradable']}",
    "measures": "With no grade of ours, for lack of the measures that a model needs",
    "no_grade": "With no reference grade",
    "source": "With only a clinician's own grade",
}


def grade_by_grade(caption: str, down: str, agreement: Agreement) -> Table:
    """`down` says whose grades the rows are."""
    matrix = agreement["confusion"]
    is_whole = all(math.isclose(cell, round(cell), abs_tol=1e-6) for row in matrix for cell in row)

    def cells(weights: list[float]) -> list[str]:
        return [_patients(weight, is_whole) for weight in (*weights, sum(weights))]

    rows: list[list[Cell]] = []
    for grade, weights in zip(GRADES, matrix, strict=True):
        rows.append([grade.label, *cells(weights)])
    rows.append(["All", *cells([sum(column) for column in zip(*matrix, strict=True)])])
    return Table(caption, [down, *GRADES, "All"], rows, widths=(2, 1, 1, 1, 1, 1))


def agreements(columns: Mapping[str, Agreement]) -> Table:
    each = columns.values()
    rows = [
        ["Same grade", *(share(one["accuracy"]) for one in each)],
        [
            "Excellent or Good versus Fair or Poor",
            *(share(one["two_way_accuracy"]) for one in each),
        ],
        ["Weighted kappa", *(wording.decimal(one["weighted_kappa"]) for one in each)],
    ]
    return Table("Agreement (95% intervals)", ["Figure", *columns], rows)


def leads(figures: AgainstReference) -> Table:
    exact = figures.exact_lead
    in_points = Estimate(
        value=_points(exact["value"]), low=_points(exact["low"]), high=_points(exact["high"])
    )
    rows = [
        ["Same grade, in percentage points", _lead(in_points, 1)],
        ["Weighted kappa", _lead(figures.kappa_lead, 2)],
    ]
    return Table("Ours less BCCT.core's (95% intervals)", ["Figure", "Difference"], rows)


def reasons(caption: str, counts: Counter[str]) -> Table:
    rows = [[text, f"{counts[key]:,}"] for key, text in REASONS.items() if counts[key]]
    return Table(caption, ["Reason", "Assessments"], rows, widths=(4, 1))


def share(accuracy: Accuracy) -> str:
    value, low, high = accuracy["value"], accuracy["low"], accuracy["high"]
    return wording.with_range(percent(value), percent(low), percent(high))


def _lead(estimate: Estimate, decimals: int) -> str:
    value, low, high = estimate["value"], estimate["low"], estimate["high"]
    if value is None:
        return wording.UNDEFINED
    if low is None or high is None:
        return f"{signed(value, decimals)} (no interval)"
    return wording.with_range(*(signed(each, decimals) for each in (value, low, high)))


def _points(share: float | None) -> float | None:
    return None if share is None else 100 * share


def _patients(weight: float, is_whole: bool) -> str:
    if is_whole or not weight:
        return f"{round(weight):,}"
    return "<0.1" if weight < 0.05 else f"{weight:,.1f}"
