"""What a result says of the change since her last visit."""

import html
import re
from datetime import date

import pytest

from bcct_app.grading import versions
from bcct_app.patients.actions.later_operations import add_operation
from tests import factories
from tests.factories import ACTOR, DAY, assess, correct, withdraw
from tests.pages.forms import words

pytestmark = pytest.mark.django_db

LAST_YEAR = date(2023, 3, 3)
SHAPE_ALONE = {"scar": None, "colour": None}  # For porto-lbc-1, cut at 0.637, 2.21 and 4.31.


def change(client, assessment):
    page = client.get(assessment.get_absolute_url()).text
    block = re.search(r'<div id="change">(.*?)</p>', page, re.DOTALL)[1]
    return " ".join(html.unescape(re.sub(r"<[^>]+>", " ", block)).split())


@pytest.mark.parametrize(
    ("then", "now", "said"),
    [
        (1.2, 3.3, "Worse. Was Good."),
        (3.3, 1.2, "Better. Was Fair."),
        (1.0, 1.4, "Worse. Still Good."),
        (1.0, 1.3, "No clear change. Still Good."),
        (2.1, 2.3, "No clear change. Was Good; within measuring error."),
    ],
)
def test_only_more_than_two_operators_differ_by_is_a_change(clinician, then, now, said):
    assess(assessed_on=LAST_YEAR, lbc=then, **SHAPE_ALONE)
    assert change(clinician, assess(lbc=now, **SHAPE_ALONE)) == f"Since 3 Mar 2023 {said}"


@pytest.mark.parametrize(
    ("now", "said"),
    [
        ({"scar": 2}, "Possibly worse. Was Good."),
        ({"scar": 0}, "Possibly better. Was Good."),
        ({"scar": 3}, "Worse. Was Good."),
        ({"lbc": 2.5}, "Worse. Still Good."),
    ],
)
def test_one_step_in_a_score_is_only_a_possible_change(clinician, now, said):
    assess(assessed_on=LAST_YEAR)
    assert change(clinician, assess(**now)).endswith(f"2023 {said}")


def test_the_last_visit_is_the_latest_graded_one_before_this_by_date(clinician):
    this = assess(surgery_date=date(2020, 1, 1))
    assess(assessed_on=date(2019, 1, 1))  # Before surgery.
    assess(assessed_on=date(2025, 1, 1))
    assess(visit="again that day")
    assess(assessed_on=date(2023, 12, 1), lbc=None)  # No model fits it.
    withdraw(assess(assessed_on=date(2024, 1, 1)))
    assess("Another", assessed_on=date(2024, 2, 1))
    assert change(clinician, this) == "Change No earlier graded visit."

    last = assess(assessed_on=LAST_YEAR)
    assess(assessed_on=date(2022, 2, 2))
    assert change(clinician, this).startswith("Since 3 Mar 2023")
    assert f"?earlier={last.visit.public_id}" in clinician.get(this.get_absolute_url()).text

    correct(last, patient_id="Another")
    assert change(clinician, this).startswith("Since 2 Feb 2022")


def test_an_undated_visit_is_neither_before_nor_after(clinician):
    undated, dated = assess(assessed_on=None, visit="year 1"), assess()
    assert change(clinician, undated) == "Change Unknown: this visit has no date."
    assert change(clinician, dated) == "Change Unknown: another visit has no date."
    assess(assessed_on=LAST_YEAR)
    assert "no date, which is left out" in words(clinician.get(dated.get_absolute_url()))


def test_a_change_of_model_is_not_taken_for_a_change_in_her(clinician):
    assess(assessed_on=LAST_YEAR, lbc=2.5, **SHAPE_ALONE)
    this = assess(lbc=2.5, scar=0, colour=0)
    next_year = assess(assessed_on=date(2025, 3, 3), lbc=2.5, **SHAPE_ALONE)
    assert this.prediction.grade == "excellent"
    said = "No clear change in shape. On measures taken both times: both Fair."
    assert change(clinician, this).endswith(said)
    assert change(clinician, next_year).endswith(said)
    assert "so it may hide a change" in words(clinician.get(this.get_absolute_url()))


def test_a_mean_of_operators_that_is_not_the_grade_shown_says_why(clinician):
    assess(assessed_on=LAST_YEAR, lbc=1, **SHAPE_ALONE)
    kinder = assess(lbc=2, operator="a", **SHAPE_ALONE)
    harsher = assess(lbc=3, operator="b", **SHAPE_ALONE)
    assert change(clinician, kinder).endswith("Averaging everyone's measurements: Good, now Fair.")
    assert change(clinician, harsher).endswith("Worse. Was Good.")
    withdraw(harsher)
    assert change(clinician, kinder).endswith("Worse. Still Good.")


def test_a_grade_that_awaits_regrading_is_not_blamed_on_her_measures(clinician):
    assess(assessed_on=LAST_YEAR)
    this = assess()
    factories.model(thresholds=(0.1, 0.2, 0.3), position=0)
    assert change(clinician, this).endswith("If graded again today: both Poor.")


def test_visits_that_no_one_model_fits_are_not_compared(clinician):
    versions.set_active(actor=ACTOR, versions=[factories.model(), factories.model({"bra": 1.0})])
    assess(assessed_on=LAST_YEAR)
    said = change(clinician, assess(lbc=None, bra=5))
    assert said.endswith("Not comparable. No model fits both visits.")


@pytest.mark.parametrize(
    ("day", "is_between"), [(date(2023, 3, 2), False), (LAST_YEAR, True), (DAY, False)]
)
def test_an_operation_between_the_two_is_named(clinician, day, is_between):
    patient = assess(assessed_on=LAST_YEAR).visit.patient
    add_operation(actor=ACTOR, patient=patient, procedure="revision", date=day)
    assert ("Revision in between." in change(clinician, assess())) == is_between
