"""The report's tables."""

import math
import statistics
from collections.abc import Iterable, Sequence

from django.urls import reverse

from bcct_app.clinical.agreement import Estimate
from bcct_app.clinical.harris import GRADES
from bcct_app.clinical.measures import MEASURES, Measure
from bcct_app.grading.models import ModelVersion
from bcct_app.reports.blocks import Cell, Link, Table
from bcct_app.studies.adjudication import Docket
from bcct_app.studies.agreement.comparisons import Comparison, MeasureFigures
from bcct_app.studies.agreement.disagreements import decimals
from bcct_app.studies.agreement.readings import QueueReadings, Result, grade_by
from bcct_app.studies.models import Queue

UNDEFINED = "Undefined"
ICC_DECIMALS = 3  # Good observers differ only in the third.


def measures(comparison: Comparison, caption: str) -> Table:
    header = ["Measure", "Cases", "ICC"]
    if comparison.has_two_sides:
        header += ["Bias", "Limits of agreement"]
    rows = [_measure_row(figures) for figures in comparison.measures]
    return Table(caption, header, rows, widths=(3, 2, 6, 6, 5)[: len(header)])


def grade_by_grade(comparison: Comparison) -> Table:
    down, across = comparison.ranks.T
    rows = []
    for grade in GRADES:
        counts = [((down == grade.rank) & (across == other.rank)).sum() for other in GRADES]
        rows.append([grade.label, *(f"{count:,}" for count in counts)])
    first, second = comparison.sides
    return Table(f"Cases, by grade: {first} down, {second} across", [first, *GRADES], rows)


def overview(queue: Queue, comparisons: Sequence[Comparison], caption: str) -> Table:
    """A row for each, which leads to its own page."""
    rows: list[list[Cell]] = []
    for each in comparisons:
        address = reverse("queue_comparison", args=[queue.public_id, each.name])
        rows.append(
            [
                Link(each.title, address),
                f"{len(each.rows):,}",
                f"{each.pairs.from_one_proposal:,}",
                _icc_range(each.measures),
                interval(each.grades.weighted_kappa),
            ]
        )
    header = ["Comparison", "Cases", "From one proposal", "Range of the ICCs", "Weighted kappa"]
    return Table(caption, header, rows, widths=(7, 2, 3, 4, 5))


def observers(readings: QueueReadings) -> Table:
    rows = []
    for observer in readings.observers:
        first, repeats = readings.of(observer), readings.of(observer, repeats=True)
        counts = [
            len(first),
            sum(not each.is_measured for each in first),
            sum(each.is_from_proposal for each in first),
            len(repeats),
            _changed_their_mind(first, repeats),
        ]
        seconds = median_seconds([*first, *repeats])
        name = f"{observer} (left)" if observer.left_at else observer.name
        time = "None" if seconds is None else f"{seconds:,.0f}"
        rows.append([name, *(f"{count:,}" for count in counts), time])
    header = ["Observer", "First readings", "Cannot be measured", "From a proposal", "Repeats"]
    header += ["Measured only once of twice", "Median seconds"]
    return Table("Each observer's work", header, rows)


def unmeasured(queue: Queue, cases: Iterable[Sequence[Result]]) -> Table:
    rows: list[list[Cell]] = []
    for results in cases:
        case = results[0].case
        address = reverse("adjudicate", args=[queue.public_id, case.public_id])
        could = ", ".join(each.observer.name for each in results if each.is_measured)
        could_not = ", ".join(each.observer.name for each in results if not each.is_measured)
        patient = Link(case.visit.patient.identifier, address)
        rows.append([patient, case.visit.title, could or "Nobody", could_not])
    header = ["Patient", "Visit", "Measured by", "Could not be measured by"]
    return Table("First readings", header, rows, is_numeric=False)


def markings(docket: Docket, model: ModelVersion | None) -> Table:
    """One case's markings side by side."""
    marked = [each for each in docket.candidates if each.landmarks]
    rows: list[list[Cell]] = []
    if model and docket.visit.standing.is_graded:
        grades = [grade_by(model, each.measures) or "None" for each in marked]
        rows.append(["Grade", *grades])
    for name, measure in MEASURES.items():
        values = [each.measures.get(name) for each in marked]
        if any(value is not None for value in values):
            cells = ["" if each is None else number(each, decimals(measure)) for each in values]
            rows.append([label(measure), *cells])
    return Table("As they were marked", ["Measure", *(each.name for each in marked)], rows)


def median_seconds(results: Sequence[Result]) -> float | None:
    """For a marking. A break between opening and saving hardly moves a median."""
    times = [each.seconds for each in results if each.is_measured and each.seconds is not None]
    return statistics.median(times) if times else None


def _icc_range(figures: Sequence[MeasureFigures]) -> str:
    values = [each.icc.value for each in figures if not math.isnan(each.icc.value)]
    if not values:
        return UNDEFINED
    ends = [number(end, ICC_DECIMALS) for end in (min(values), max(values))]
    return " to ".join(dict.fromkeys(ends))


def interval(estimate: Estimate, places: int = 2) -> str:
    """Readings that never differ say nothing of an interval's width."""
    value, low, high = (number(each, places) for each in estimate[:3])
    return f"{value} ({low} to {high})" if estimate.high - estimate.low > 1e-9 else value


def label(measure: Measure) -> str:
    return f"{measure.label}, {measure.unit}" if measure.unit else measure.label


def number(value: float, places: int) -> str:
    return UNDEFINED if math.isnan(value) else f"{value:z.{places}f}".replace("-", "−")


def _measure_row(figures: MeasureFigures) -> list[str]:
    measure, cases, icc, limits = figures
    row = [label(measure), f"{cases:,}", interval(icc, ICC_DECIMALS)]
    if limits:
        places = decimals(measure)
        ends = f"{number(limits.lower, places)} to {number(limits.upper, places)}"
        row += [interval(limits.bias, places), UNDEFINED if math.isnan(limits.lower) else ends]
    return row


def _changed_their_mind(first: Sequence[Result], repeats: Sequence[Result]) -> int:
    before = {each.case: each.is_measured for each in first}
    return sum(before.get(each.case, each.is_measured) != each.is_measured for each in repeats)
