"""A panel's closed rounds as files."""

import math
from collections.abc import Callable, Iterator
from typing import Any

from django.conf import settings

from bcct_app.audit import trail
from bcct_app.clinical.change import Change
from bcct_app.panels import document, endpoint
from bcct_app.panels.models import Case, Panel, State
from bcct_app.panels.report import Comparison, Report
from bcct_app.panels.results import CaseResult
from bcct_app.tables import csv_lines

Rows = Iterator[list[Any]]

_CASE = ["patient_id", "assessed_on", "visit", "case"]


def ratings(actor: trail.Actor, report: Report) -> Rows:
    """A row for each rating, which another panel can import as it stands."""
    names = {rater.pk: rater.name for rater in report.raters}
    yield [*_CASE, "round", "rater", *report.panel.scale.questions]
    for result in _visible_cases(actor, report):
        for number, by_rater in result.answers.items():
            for rater, answers in by_rater.items():
                yield [*_case(result.case), number, names[rater], *answers.values()]


def cases(actor: trail.Actor, report: Report) -> Rows:
    if report.panel.is_change:
        yield from _pairs(actor, report)
        return
    yield [*_CASE, "grade", "agreed_in_round", "scar", "colour", "score_scale"]
    for each in _visible_cases(actor, report):
        means = [score and score.mean for score in (each.scar, each.colour)]
        yield [*_case(each.case), each.grade, each.agreed_in, *means, "0-3"]


def statistics(actor: trail.Actor, report: Report) -> Rows:
    """Unrounded, with an empty cell for what is undefined."""
    yield ["statistic", "of", "question", "round", "cases", "value", "low", "high"]
    scale = report.panel.scale
    for each in report.rounds:
        yield [
            "cases_agreed",
            "panel",
            scale.main,
            each.number,
            each.asked,
            each.agreed,
            None,
            None,
        ]
        for question in scale.questions:
            figures = report.agreement(question, each.number)
            for name in figures._fields[1:]:
                estimate = _defined(*getattr(figures, name)[:3])
                yield [name, "panel", question, each.number, figures.cases, *estimate]
    for rater, comparison in report.against_the_others:
        yield from _compared(f"rater: {rater.name}", comparison, scale.main)
    for model in report.models:
        name = f"model: {model.model.name}"
        yield from _compared(name, model.against_panel)
        for rater, own, its in model.beside_raters:
            yield from _compared(f"rater: {rater.name}, beside {name}", own)
            yield from _compared(f"{name}, beside rater: {rater.name}", its)
    if report.panel.is_change and report.panel.state == State.FINISHED:
        yield from _by_arm(report)


def _pairs(actor: trail.Actor, report: Report) -> Rows:
    own = ["baseline_date", "change", "any_change", "agreed_in_round", "left_out"]
    yield [*_CASE, "study", "centre", "arm", *own]
    visible = set(report.panel.cases.visible_to(actor))
    for result, left_out in endpoint.standings(report):
        case, change = result.case, result.change
        if case.baseline and case in visible:
            patient = case.visit.patient
            groups = [str(term or "") for term in (patient.study, patient.centre, patient.arm)]
            any_change = int(change is not Change.NONE) if change else None
            found = [case.baseline.date, change, any_change, result.agreed_in, left_out]
            yield [*_case(case), *groups, *found]


def _by_arm(report: Report) -> Rows:
    for occasion in endpoint.occasions(endpoint.standings(report)):
        where = f"study: {occasion.study}; visit: {occasion.label}"
        for arm in occasion.arms:
            about = [f"{where}; arm: {arm.name}", "change", None, arm.judged]
            yield ["any_change", *about, *_defined(*arm.any_change[:3])]
        for first, second, difference in occasion.differences():
            whose = f"{where}; arm: {first.name}, less arm: {second.name}"
            about = [whose, "change", None, first.judged + second.judged]
            yield ["any_change_difference", *about, *_defined(*difference[:3])]


def _pdf(actor: trail.Actor, report: Report) -> bytes:
    from bcct_app.reports import pdf

    footer = "Demonstration: synthetic data" if settings.DEMO else "BCCT: a Delphi panel's report"
    return pdf.render(title=report.panel.name, sections=document.sections(report), footer=footer)


def _csv(rows: Callable[[trail.Actor, Report], Rows]) -> Callable[[trail.Actor, Report], bytes]:
    # Without the byte order mark, Excel garbles accents.
    return lambda actor, report: "".join(csv_lines(rows(actor, report))).encode("utf-8-sig")


FILES = {
    "report.pdf": _pdf,
    "statistics.csv": _csv(statistics),
    "cases.csv": _csv(cases),
    "ratings.csv": _csv(ratings),
}
NAMING_PATIENTS = ("cases.csv", "ratings.csv")


def export(*, actor: trail.Actor, panel: Panel, name: str) -> bytes:
    """One of FILES, for a panel with a closed round."""
    report = Report(panel)
    content = FILES[name](actor, report)
    trail.record_read(
        actor=actor,
        action="panel.exported",
        subject=panel,
        after={"file": name},
        read=[case.visit.patient.public_id for case in _cases_in(name, actor, report)],
    )
    return content


def _cases_in(name: str, actor: trail.Actor, report: Report) -> list[Case]:
    """Those that have a row in this file."""
    if name not in NAMING_PATIENTS:
        return []
    results = _visible_cases(actor, report)
    if name == "ratings.csv":
        return [each.case for each in results if any(each.answers.values())]
    return [each.case for each in results]


def _visible_cases(actor: trail.Actor, report: Report) -> list[CaseResult]:
    visible = set(report.panel.cases.visible_to(actor))
    return [result for result in report.cases if result.case in visible]


def _case(case: Case) -> list[Any]:
    return [case.visit.patient.identifier, case.visit.date, case.visit.label, case.number]


def _compared(whose: str, comparison: Comparison, question: str = "grade") -> Rows:
    about = [whose, question, 1, comparison.cases]
    yield ["same_grade", *about, comparison.same, None, None]
    yield ["grades_harsher", *about, *_defined(comparison.lean), None, None]
    yield ["weighted_kappa", *about, *_defined(*comparison.weighted_kappa[:3])]


def _defined(*values: float) -> list[float | None]:
    return [None if math.isnan(value) else value for value in values]
