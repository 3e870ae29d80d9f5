"""The patients behind a figure, each with the visit that she is counted at."""

from collections.abc import Iterator, Sequence

from bcct_app.outcomes.counting import REASONS, Result
from bcct_app.outcomes.question import OutcomesQuestion
from bcct_app.outcomes.reading import Occasion
from bcct_app.patients.models import Patient, Visit
from bcct_app.reports.blocks import Cell, Link, Table


def table(question: OutcomesQuestion, results: Sequence[Result]) -> Table:
    patients = Patient.objects.visible_to(question.asked_by).in_bulk(
        [result.patient.pk for result in results]
    )
    is_paired = any(result.earlier for result in results)
    has_opinions = any(result.opinion for result in results)

    def cells(result: Result) -> Iterator[Cell]:
        her, visit = result.patient, result.visit
        yield Link(her.identifier, patients[her.pk].get_absolute_url())
        if result.earlier:
            yield from (title(result.earlier), result.earlier.grade or "")
        yield title(visit) if visit else ""
        yield result.grade or f"Missing, with {REASONS[result.missing]}"
        if question.predicted_by:
            yield (visit and visit.reference) or ""
        if has_opinions:
            yield result.opinion or ""
        yield operations(result)

    header = ["Patient"]
    header += ["First visit", "First grade", "Second visit"] if is_paired else ["Visit"]
    if question.predicted_by:
        header.append("Predicted grade")
    header.append("Reference grade")
    if has_opinions:
        header.append("Her own opinion")
    header.append("Later operation")
    rows = [list(cells(result)) for result in results if result.patient.pk in patients]
    return Table("In order of identifier", header, rows, is_numeric=False)


def operations(result: Result) -> str:
    done = []
    if result.was_revised:
        done.append("revision")
    if result.had_mastectomy:
        done.append("mastectomy")
    return " and ".join(done).capitalize()


def title(visit: Occasion) -> str:
    months = "" if visit.months is None else f" (month {visit.months})"
    return Visit(date=visit.date, label=visit.label).title + months
