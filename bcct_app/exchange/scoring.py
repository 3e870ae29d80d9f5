"""Grading a file's rows without storing anything."""

from dataclasses import dataclass, replace
from itertools import product
from typing import NamedTuple

from bcct_app.clinical.cautions import contradictions
from bcct_app.clinical.eligibility import Standing
from bcct_app.clinical.measures import MEASURES
from bcct_app.exchange.reading import QUESTIONS, Reading, Refused, Row, Survey, read
from bcct_app.exchange.reading.agreement import by_patient
from bcct_app.exchange.reading.results import Remarks, refuse_faults
from bcct_app.exchange.standing import once_stored, unrecorded
from bcct_app.grading.grader import Grader, Result
from bcct_app.patients import fields
from bcct_app.patients.entries import Stored, in_chunks, visit_key
from bcct_app.patients.models import model_inputs


class Score(NamedTuple):
    row: int
    patient_id: str
    result: Result | None


@dataclass(frozen=True)
class Scores:
    rows: list[Score]
    remarks: Remarks


def score(survey: Survey) -> Scores:
    """An open question is asked only if its answer would change a result."""
    survey.require_columns()
    names = [question.name for question in survey.open_questions]
    if "grade_coding" in names:
        # Nothing is graded from a reference grade, so its numbers need not be understood.
        names.remove("grade_coding")
        columns = [c for c in survey.columns if c.name not in fields.JUDGEMENTS]
        survey = replace(survey, columns=columns)

    grader = Grader.active()
    outcomes = {
        answers: _grade(
            read(survey, survey.answers | dict(zip(names, answers, strict=True))), grader
        )
        for answers in product(*(QUESTIONS[name].choices for name in names))
    }
    first, scores = next(iter(outcomes.items()))
    telling = {
        name
        for place, name in enumerate(names)
        for answers, outcome in outcomes.items()
        if outcome.rows != outcomes[*answers[:place], first[place], *answers[place + 1 :]].rows
    }
    if telling:
        raise Refused([str(each) for each in survey.open_questions if each.name in telling])
    refuse_faults(scores.remarks.faults)
    return scores


def _grade(reading: Reading, grader: Grader) -> Scores:
    scores = []
    for chunk in in_chunks(by_patient([*reading.rows, *reading.bare_rows])):
        stored = Stored(chunk)
        for identifier, rows in chunk.items():
            scores += [
                Score(row.number, identifier, _result(row, reading, stored, grader)) for row in rows
            ]
    return Scores(sorted(scores, key=lambda score: score.row), reading.remarks)


def _result(row: Row, reading: Reading, stored: Stored, grader: Grader) -> Result | None:
    """The row is set in what the file and the record say about her, as it would be if imported."""
    values, warn = row.values, reading.remarks.warn
    patient = stored.patients.get(values["patient_id"])
    treated = values | reading.treatments.get(values["patient_id"], {})
    standing = unrecorded(treated, patient) or once_stored(treated, patient)
    if not standing.is_graded:
        warn(f"No grade. {standing.explanation}", row.number)
        return None
    if standing is Standing.EARLY:
        warn(standing.explanation, row.number)

    measures = fields.pick(values, MEASURES)
    if (visit := stored.visits.get(visit_key(values))) and visit.panel_scores:
        measures = model_inputs(measures, visit.panel_scores)
        warn("The panel's scar and colour scores for this visit are used.", row.number)
    result = grader.grade(measures)
    if result is None:
        warn(f"No active model fits. {grader.why_not(measures)}", row.number)
    elif any(contradictions(result.grade, measures)):
        warn(
            "The grade may be too kind: LBC, scar or colour is typical of a worse one.", row.number
        )
    return result
