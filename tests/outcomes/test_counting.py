import pytest
from django.utils import timezone

from bcct_app.patients.models import Source, Visit
from tests.factories import model, withdraw
from tests.outcomes.cases import counted, month, operate, report, seen, term
from tests.panels import factories as panels

pytestmark = pytest.mark.django_db


def test_a_patient_counts_once_at_her_latest_graded_visit_in_the_window():
    for months, grade in ((36, "fair"), (12, "excellent"), (18, "good"), (48, "")):
        for operator in "ab":
            seen("A", months, grade, operator=operator)
    assert counted() == {"A": "fair"}
    assert counted(start=12, end=18) == {"A": "good"}
    assert counted(start=12, end=17) == {"A": "excellent"}
    assert counted(start=19, end=35) == {"A": "outside"}
    assert counted(start=37) == {"A": "no_grade"}


def test_everyone_without_a_grade_is_counted_with_her_reason():
    seen("before", 0, "good")
    seen("both", 14, "good", treated_side="both")
    seen("early", 14, "good", radiotherapy_end=month(3))
    seen("own", 14, "good", source=Source.CLINICIAN)
    seen("removed", 14, "good")
    operate("removed", "mastectomy", 13)
    withdraw(seen("withdrawn", 14, "good"))
    expected = {
        "before": "not_gradable",
        "both": "not_gradable",
        "early": "early",
        "own": "source",
        "removed": "mastectomy",
        "withdrawn": "no_visit",
    }
    assert counted() == expected
    assert counted(early="on", clinicians="on") == expected | {"early": "good", "own": "good"}


def test_a_visit_counts_while_one_assessment_stands_or_if_it_never_had_one():
    withdraw(seen("A", 14, "good", operator="a"))
    her = seen("A", 14, "good", operator="b").visit.patient
    withdraw(seen("A", 24, "poor"))
    assert counted() == {"A": "good"}
    Visit.objects.create(patient=her, date=month(36), grade="fair", grade_source=Source.PANEL)
    assert counted() == {"A": "fair"}


def test_a_panels_grade_outlasts_the_withdrawal_of_the_measures():
    seen("A", 14, "good")
    rated = panels.visit("A", assessed_on=month(24))
    panels.rated_and_finished(rated, "PPPP")
    withdraw(rated.assessments.get())
    assert counted() == {"A": "poor"}
    assert counted(grades="predicted", start=24) == {"A": "measures"}


def test_the_order_and_the_time_of_undated_visits_are_never_guessed():
    seen("one", None, "good", visit="year 1")
    seen("two", None, "poor", visit="year 3")
    seen("two", None, "good", visit="year 1")
    seen("mixed", 14, "fair")
    seen("mixed", None, "poor", visit="year 3")
    seen("no surgery", 14, "good", surgery_date=None)
    assert counted() == {"one": "good", "two": "unordered", "mixed": "fair", "no surgery": "good"}
    assert counted(start=12) == dict.fromkeys(counted(), "undated") | {"mixed": "fair"}
    assert counted(label=term("year 3"))["two"] == "poor"


def test_a_patient_whose_window_has_not_opened_is_told_from_one_who_was_lost():
    today = timezone.localdate()
    seen("new", None, surgery_date=today, assessed_on=today)
    seen("lost", 3)
    assert counted(start=12) == {"new": "not_due", "lost": "outside"}


def test_an_operation_counts_until_the_end_of_the_window_and_leaves_an_earlier_grade():
    seen("A", 12, "good")
    operate("A", "mastectomy", 24)
    assert counted() == {"A": "good"}
    assert [report(end=end).results[0].had_mastectomy for end in (23, 24, "")] == [
        False,
        True,
        True,
    ]
    assert counted(start=36) == {"A": "mastectomy"}


def test_one_model_grades_the_mean_of_the_operators_who_have_all_its_measures():
    chosen = model({"lbc": 1.0, "scar": 1.0})  # Cut at 1, 2 and 3, and never active.
    seen("A", 14, operator="a", lbc=0.5, scar=0)
    seen("A", 14, operator="b", lbc=3.5, scar=1)
    seen("A", 14, operator="c", lbc=9, scar=None)
    withdraw(seen("A", 14, operator="d", lbc=9))
    seen("gap", 14, "good", scar=None)
    panel = seen("panel", 14, lbc=0.5, scar=0).visit
    Visit.objects.filter(pk=panel.pk).update(panel_scar=3)
    choices = {"grades": "predicted", "model": chosen.name}
    assert counted(**choices) == {"A": "fair", "gap": "measures", "panel": "poor"}
    assert report(**choices).results[0].visit.scoring[:3] == ({"lbc": 2, "scar": 0.5}, 2, 2.5)
