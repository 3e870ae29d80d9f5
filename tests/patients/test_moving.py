import pytest

from bcct_app.core.models import Conflict
from bcct_app.patients.actions.assessments import correct_assessment
from tests.factories import ACTOR, assess, fresh


def test_a_move_cannot_carry_a_change_of_grade_to_another_visit(db):
    assess(operator="a", grade="good")
    moving, target = assess(operator="b"), assess("P2", grade="poor")
    with pytest.raises(Conflict, match="belongs to the visit"):
        correct_assessment(
            actor=ACTOR,
            assessment=moving,
            revision=moving.revision,
            values={"patient_id": "P2", "grade": ""},
            reason="Wrong patient",
        )
    assert fresh(target).visit.grade == "poor"
