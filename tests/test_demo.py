from collections import Counter
from statistics import median

from bcct_app import demo
from bcct_app.clinical.harris import GRADES
from bcct_app.grading.grader import Grader


def test_the_synthetic_cohort_is_seeded_and_plausible(db):
    rule = Grader.active().models[0].rule
    rows = list(demo.cohort(rule))
    assert rows == list(demo.cohort(rule))
    assert max(Counter(row["patient_id"] for row in rows).values()) == 3
    assert all(row["unr"] <= row["bra"] <= 10.1 and row["lbc"] <= 10.1 for row in rows)
    medians = [median(row["lbc"] for row in rows if row["grade"] == grade) for grade in GRADES]
    assert medians == sorted(medians)
    assert medians[0] < 1.2 < 3 < medians[-1]
