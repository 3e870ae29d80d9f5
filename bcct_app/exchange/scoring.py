"""Grading a file's rows without storing anything."""

from dataclasses import dataclass, replace
from datetime import date
from itertools import product
from typing import NamedTuple

from bcct_app.audit.trail import Actor
from bcct_app.clinical.cautions import contradictions
from bcct_app.clinical.eligibility import MAY_BE_TOO_LATE, Standing
from bcct_app.clinical.measures import MEASURES, labels
from bcct_app.exchange import coded_times
from bcct_app.exchange.lookalikes import warn_of_lookalikes
from bcct_app.exchange.standing import once_stored, unrecorded
from bcct_app.grading import disagreement
from bcct_app.grading.grader import Grader, Result
from bcct_app.patients import fields
from bcct_app.patients.entries import Stored, in_chunks, visit_key
from bcct_app.patients.fields import Values
from bcct_app.patients.models import model_inputs
from bcct_app.spreadsheets import QUESTIONS, Reading, Refused, Survey, read_rows
from bcct_app.spreadsheets.agreement import assessments, by_patient
from bcct_app.spreadsheets.columns import is_roster
from bcct_app.spreadsheets.results import Remarks


class Score(NamedTuple):
    row: int
    patient_id: str
    result: Result | None
    visit: str


@dataclass(frozen=True)
class Scores:
    rows: list[Score]
    remarks: Remarks


def score(actor: Actor, survey: Survey) -> Scores:
    """An open question is asked only if its answer would change a result."""
    survey.require_columns()
    if is_roster(survey.columns):
        raise Refused("No column was recognised as a measure, such as lbc, so nothing is graded.")
    names = [question.name for question in survey.open_questions]
    if "grade_coding" in names:
        # Nothing is graded from a reference grade, so its numbers need not be understood.
        names.remove("grade_coding")
        columns = [c for c in survey.columns if c.name not in fields.GRADED]
        survey = replace(survey, columns=columns)

    grader = Grader.active()
    outcomes = {
        answers: _grade(
            actor,
            read_rows(survey, survey.answers | dict(zip(names, answers, strict=True))),
            grader,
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
    scores.remarks.refuse_faults()
    return scores


def _grade(actor: Actor, reading: Reading, grader: Grader) -> Scores:
    scores, reading = [], coded_times.with_dates(actor, reading)
    warn_of_lookalikes(actor, reading.rows, reading.remarks)
    for chunk in in_chunks(by_patient([*reading.rows, *reading.bare_rows])):
        stored = Stored(actor, chunk)
        for identifier, rows in chunk.items():
            for numbers, values in assessments(rows, reading.treatments.get(identifier, {})):
                result, warnings = _result(values, stored, grader)
                visit = values.get("visit", "")
                scores += [Score(number, identifier, result, visit) for number in numbers]
                for warning in warnings:
                    reading.remarks.warn(warning, *numbers)
    return Scores(sorted(scores, key=lambda score: score.row), reading.remarks)


def _result(values: Values, stored: Stored, grader: Grader) -> tuple[Result | None, list[str]]:
    """With its warnings. The values are set in her record, as they would be if imported."""
    patient = stored.patients.get(values["patient_id"])
    standing = unrecorded(values, patient) or once_stored(values, patient)
    if not standing.is_graded:
        return None, [f"No grade. {standing.explanation}"]
    warnings = [standing.explanation] if standing is Standing.EARLY else []
    if "assessed_on" not in values:
        at_the_latest = once_stored({**values, "assessed_on": date.max, "visit": ""}, patient)
        if not at_the_latest.is_graded:
            warnings.append(MAY_BE_TOO_LATE)

    assessment = stored.live(values)
    if not assessment and stored.withdrawn(values):
        warnings.append("This assessment is on record as withdrawn.")

    given = fields.pick(values, MEASURES)
    recorded = assessment.measures if assessment else {}
    for ratio in fields.outdated_ratios(given, recorded):
        del recorded[ratio]
    panel = visit.panel_scores if (visit := stored.visits.get(visit_key(values))) else {}
    if panel:
        warnings.append("The panel's scar and colour scores for this visit are used.")
    measures = model_inputs(recorded | given, panel)
    if not (result := grader.grade(measures)):
        return None, [*warnings, f"No active model fits. {grader.why_not(measures)}"]
    if added := [name for name in result.inputs if name not in given | panel]:
        warnings.append(f"The grade also rests on this assessment's stored {labels(added)}.")
    if any(contradictions(result.grade, measures)):
        warnings.append("The grade may be too kind: LBC, scar or colour is typical of a worse one.")
    if disagreement.dissenters(result, grader.results(measures)):
        warnings.append("Another active model puts it across the line between Good and Fair.")
    return result, warnings
