"""The agreement as files."""

import math
from collections.abc import Callable, Iterator
from typing import Any

from django.conf import settings

from bcct_app.audit import trail
from bcct_app.clinical.agreement import Estimate
from bcct_app.clinical.measures import MEASURES
from bcct_app.reports.blocks import Section
from bcct_app.studies.agreement.comparisons import Comparison
from bcct_app.studies.agreement.report import Report
from bcct_app.tables import csv_lines

Rows = Iterator[list[Any]]

# Beyond this, the plots take too long to draw. Each comparison has a PDF of its own too.
MOST_IN_ONE_PDF = 6


def statistics(report: Report) -> Rows:
    """Unrounded, with an empty cell for what is undefined."""
    yield ["comparison", "pairs", "statistic", "of", "cases", "value", "low", "high"]
    model = report.readings.model
    graded_by = f"grade by {model.name}" if model else "grade"
    for comparison in report.comparisons.values():
        for pairs, part in (("all", comparison), ("no_shared_proposal", comparison.independent)):
            for *about, estimate in _figures(part, graded_by) if part else ():
                values = [None if math.isnan(value) else value for value in estimate[:3]]
                yield [comparison.title, pairs, *about, *values]


def readings(report: Report) -> Rows:
    results, model = report.readings.results, report.readings.model
    names = [name for name in MEASURES if any(name in each.measures for each in results)]
    header = ["patient_id", "assessed_on", "visit", "case", "observer", "repeat", "measured"]
    header += ["from_proposal", "seconds", "adjudicated", "model", "predicted_grade"]
    yield [*header, *names]
    for each in results:
        visit = each.case.visit
        row: list[Any] = [visit.patient.identifier, visit.date, visit.label]
        row += [str(each.case.public_id), each.observer.name]
        row += map(_yes, (each.is_repeat, each.is_measured, each.is_from_proposal))
        row += [each.seconds, _yes(each.case.adjudicated_at is not None)]
        row += [model.name if model and each.grade else None, each.grade]
        yield [*row, *map(each.measures.get, names)]


def _whole_pdf(report: Report) -> bytes:
    *sections, method = report.sections()
    if len(report.others) <= MOST_IN_ONE_PDF:
        for comparison in report.others:
            answer, *findings, _ = report.sections_of(comparison)
            sections += [Section(answer.name, comparison.title, answer.blocks), *findings]
    return _pdf(report, report.title, [*sections, method])


def _pdf(report: Report, title: str, sections: list[Section]) -> bytes:
    from bcct_app.reports import pdf

    footer = "Demonstration: synthetic data" if settings.DEMO else "BCCT: observer agreement"
    return pdf.render(title=f"{report.queue}: {title}", sections=sections, footer=footer)


def _csv(rows: Callable[[Report], Rows]) -> Callable[[Report], bytes]:
    return lambda report: "".join(csv_lines(rows(report))).encode("utf-8-sig")  # For Excel.


FILES = {
    "report.pdf": _whole_pdf,
    "statistics.csv": _csv(statistics),
    "readings.csv": _csv(readings),
}


def export(*, actor: trail.Actor, report: Report, name: str) -> bytes:
    """One of FILES."""
    content = FILES[name](report)
    _audit(actor, report, name)
    return content


def export_comparison(*, actor: trail.Actor, report: Report, comparison: Comparison) -> bytes:
    content = _pdf(report, comparison.title, report.sections_of(comparison))
    _audit(actor, report, "comparison.pdf")
    return content


def _audit(actor: trail.Actor, report: Report, name: str) -> None:
    rows = report.readings.results if name == "readings.csv" else []
    trail.record_read(
        actor=actor,
        action="observer_agreement.exported",
        subject=report.queue,
        after={"file": name},
        read=[each.case.visit.patient.public_id for each in rows],
    )


def _figures(comparison: Comparison, graded_by: str) -> Iterator[tuple[str, str, int, Estimate]]:
    for name, count in comparison.pairs._asdict().items():
        yield f"pairs_{name}", "markings", len(comparison.rows), Estimate(count)
    for measure, cases, icc, limits in comparison.measures:
        yield "icc", measure.name, cases, icc
        if limits:
            yield "bias", measure.name, cases, limits.bias
            yield "lower_limit", measure.name, cases, Estimate(limits.lower)
            yield "upper_limit", measure.name, cases, Estimate(limits.upper)
    grades = comparison.grades
    yield "pairs_total", graded_by, grades.cases, Estimate(grades.pairs)
    yield "pairs_same", graded_by, grades.cases, Estimate(grades.same)
    yield "kappa", graded_by, grades.cases, grades.kappa
    yield "weighted_kappa", graded_by, grades.cases, grades.weighted_kappa


def _yes(fact: bool) -> str:
    return "yes" if fact else "no"
