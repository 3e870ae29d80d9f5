import pytest

from bcct_app.clinical.harris import GRADES
from bcct_app.grading import versions
from bcct_app.grading.chances import chances
from bcct_app.grading.grader import Grader
from bcct_app.grading.presenters import Explanation
from bcct_app.grading.rule import Rule
from tests.factories import ACTOR, assess
from tests.training import cohorts

RULE = Rule({"lbc": 1.0}, (1, 2, 3))


def stated(counts, score):
    summary = {
        "patients": sum(counts),
        "patients_by_grade": dict(zip(GRADES, counts, strict=True)),
        "calibration": {"slope": 2, "cutpoints": [2, 4, 6]},
    }
    return list(map(str, chances(RULE, summary, score)))


@pytest.mark.parametrize(
    ("each", "expected"),
    [
        # The exact chances at a score of 1.5 are 26.9%, 46.2%, 22.2% and 4.7%.
        (10, ["About 20%", "About 40%", "About 20%", "Under 20%"]),
        (25, ["About 30%", "About 50%", "About 20%", "Under 10%"]),
        (100, ["About 25%", "About 45%", "About 20%", "About 5%"]),
    ],
)
def test_chances_are_rounded_no_finer_than_the_cohort_supports(each, expected):
    assert stated([each] * 4, 1.5) == expected


def test_a_chance_is_never_certain_and_is_withheld_for_a_rare_grade():
    assert stated([9, 50, 50, 10], 1e6) == [
        "Too few patients to say (9)",
        "Under 10%",
        "Under 10%",
        "Over 90%",
    ]


@pytest.mark.django_db
def test_a_small_cohort_gives_no_chances():
    cohorts.store(cohorts.synthetic_rows((0, 12, 12, 0)))
    model = cohorts.train().model
    assert chances(model.rule, model.summary, 2) == []


def test_the_result_page_shows_the_record_the_chances_and_an_unfamiliar_measure(clinician):
    cohorts.store(cohorts.synthetic_rows((0, 20, 15, 5), noise=0.3))
    versions.activate(actor=ACTOR, version=cohorts.train().model)

    page = clinician.get(assess(lbc=9).get_absolute_url()).text

    assert "Trained on 40 patients, this model agreed with this unit" in page
    assert "Too few patients to say (5)" in page
    assert "LBC of 9.0 cm is outside what this model was trained on" in page
    familiar = Explanation(Grader.active().grade({"lbc": 2}), {"lbc": 2})
    assert familiar.warnings == [
        "This model never gives Excellent: it was trained on no such result."
    ]
