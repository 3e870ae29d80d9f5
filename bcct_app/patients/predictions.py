"""The grade that an assessment gets. Nothing here saves: see `actions/regrading.py`."""

from bcct_app.core.rows import PLAIN, Rows
from bcct_app.grading.grader import Grader, Result
from bcct_app.patients.models import Assessment, Prediction


def result_for(assessment: Assessment, grader: Grader) -> Result | None:
    """The grade that this assessment would get now."""
    if assessment.withdrawn_at:
        return None
    return grader.grade_visit(assessment.visit.standing, assessment.inputs)


def predict(assessment: Assessment, grader: Grader, rows: Rows = PLAIN) -> None:
    """Give an unsaved assessment its prediction, if it can have one."""
    if result := result_for(assessment, grader):
        assessment.prediction = rows.build(Prediction, assessment=assessment, **vars(result))
