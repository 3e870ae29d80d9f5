"""The patients behind a figure, as a statistician's rows."""

from collections.abc import Iterator, Sequence
from typing import Any

from django.conf import settings

from bcct_app.grading.rule import rounded_score
from bcct_app.outcomes.counting import Result
from bcct_app.outcomes.question import OutcomesQuestion
from bcct_app.patients.fields import ENROLMENT


def patient_rows(question: OutcomesQuestion, results: Sequence[Result]) -> Iterator[list[Any]]:
    columns = ["patient_id", "surgeon", "technique", "arm"]
    columns += ["surgery_date", "counted_grade", "why_missing"]
    columns += ["revision", "mastectomy", "assessed_on", "visit", "months_since_surgery"]
    columns += ["reference_grade", "grade_source"]
    if question.model:
        columns += ["model", "assessments", *question.model.features, "score", "predicted_grade"]
    if any(result.earlier for result in results):
        columns += ["first_assessed_on", "first_visit", "first_grade"]
    columns += ["synthetic_data", *ENROLMENT]  # A new one goes last.
    yield columns
    for result in sorted(results, key=lambda each: each.patient.identifier):
        values = flat_values(result) | {"model": question.model and question.model.name}
        yield [*map(values.get, columns)]


def flat_values(result: Result) -> dict[str, Any]:
    her = result.patient
    values: dict[str, Any] = {
        "patient_id": her.identifier,
        **{kind: term and term.name for kind, term in her.listed.items()},
        "surgery_date": her.surgery_date,
        "counted_grade": result.grade,
        "why_missing": result.missing,
        "revision": yes_or_no(result.was_revised),
        "mastectomy": yes_or_no(result.had_mastectomy),
        "synthetic_data": yes_or_no(settings.DEMO),
    }
    if visit := result.visit:
        values |= {
            "assessed_on": visit.date,
            "visit": visit.label,
            "months_since_surgery": visit.months,
            "reference_grade": visit.reference,
            "grade_source": visit.reference and visit.source,
        }
    if visit and (scoring := visit.scoring):
        values |= {
            **scoring.inputs,
            "assessments": scoring.assessments,
            "score": rounded_score(scoring.score),
            "predicted_grade": scoring.grade,
        }
    if first := result.earlier:
        values |= {
            "first_assessed_on": first.date,
            "first_visit": first.label,
            "first_grade": first.grade,
        }
    return values


def yes_or_no(fact: bool) -> str:
    return "yes" if fact else "no"
