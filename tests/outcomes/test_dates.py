"""A year or a range of dates: who counts, who is missing, and where the choice is carried."""

import html
import re
from datetime import date

import pytest

from bcct_app.outcomes.forms import BaselineForm, ComparisonForm
from tests.factories import register
from tests.outcomes.cases import counted, operate, pdf_text, prose, report, seen, table

pytestmark = pytest.mark.django_db


def test_dates_of_surgery_include_both_ends_and_keep_the_missing():
    days = {"A": (2017, 12, 31), "B": (2018, 1, 1), "C": (2018, 12, 31), "D": (2019, 1, 1)}
    for name, day in days.items():
        seen(name, 36, "good", surgery_date=date(*day))
    register("never came", surgery_date=date(2018, 6, 1))
    seen("undated", 36, "good", surgery_date=None)
    expected = {"B": "good", "C": "good", "never came": "no_visit"}
    assert counted(year="operated-2018") == expected
    assert counted(operated_from="2018-01-01", operated_to="2018-12-31") == expected
    assert counted(operated_to="2018-01-01").keys() == {"A", "B"}
    assert counted(year="operated-2018", operated_from="2018-07-01").keys() == {"C"}
    made = report(year="operated-2018")
    assert "1 left out, with no date of surgery" in made.answer().flags
    assert "Operated on in 2018" in made.in_force


def test_dates_of_visits_take_those_seen_then_at_the_visit_made_then():
    seen("twice", 12, "excellent")
    seen("twice", 36, "poor")
    seen("last day", None, "good", assessed_on=date(2019, 12, 31))
    seen("next day", None, "good", assessed_on=date(2020, 1, 1))
    seen("ungraded", 13)
    seen("undated", None, "good")
    register("never came", surgery_date=date(2018, 6, 1))
    expected = {"twice": "excellent", "last day": "good", "ungraded": "no_grade"}
    assert counted(year="seen-2019") == expected
    flags = report(year="seen-2019").answer().flags
    assert {"Only those who were seen", "1 left out, with an undated visit"} <= {*flags}


def test_one_seen_then_for_another_stage_of_follow_up_is_not_missing():
    seen("first year", 12, "good")
    seen("fifth year", 12, "good", surgery_date=date(2014, 1, 1))
    seen("unplaced", 12, "good", surgery_date=None)
    assert counted(year="seen-2019", end=23) == {"first year": "good", "unplaced": "undated"}


def test_an_operation_after_the_dates_of_visits_does_not_count(trial):
    seen("late", 12, "good")
    operate("late", "revision", 24)
    again = report(year="seen-2019").behind("all.reoperated").results
    assert {each.patient.identifier for each in again} == {"B3", "B5"}


def test_the_dates_hold_in_each_period_and_for_the_later_of_two_visits(trial):
    made = report(year="seen-2021")
    rows = table(made, "time", "Grades")
    assert {name: cells[:3] for name, cells in rows.items()} == {"36 to 59 months": ["3", "0", "3"]}
    assert len(made.behind("change.both")) == 3
    assert report(year="seen-2019").behind("change.both") is None


def test_the_dates_hold_in_a_comparison_and_in_a_change_from_baseline(trial):
    compared = report(ComparisonForm, year="seen-2021")
    assert table(compared, "flow", "Patients")["Enrolled"] == ["2", "1"]
    seen("B1", 1, lbc=0.2)
    seen("B4", 1, lbc=0.2)
    made = report(BaselineForm, measure="lbc", year="seen-2021")
    assert table(made, "flow", "Patients")["Measured at both"] == ["1", "0"]
    assert made.answer().words.startswith("Nobody in Control is measured")
    assert "visit in the window in 2021" in prose(made, "method")


def test_the_dates_go_into_every_link_list_and_download(trial, data_manager):
    query = {"by": "arm", "seen_from": "2021-01-10", "seen_to": "2021-03-01"}
    page = data_manager.get("/outcomes/", query).text
    links = [html.unescape(each) for each in re.findall(r'href="(/outcomes/[^"]*\?[^"]+)"', page)]
    assert len(links) > 20
    assert all("seen_from=2021-01-10&seen_to=2021-03-01" in link for link in links)
    words = "from 10 Jan 2021 to 1 Mar 2021 inclusive"
    listed = data_manager.get("/outcomes/patients/", query | {"figure": "all"})
    assert [str(row[0]) for row in listed.context["table"].rows] == ["B1", "B2", "C3"]
    assert words in listed.text
    assert len(data_manager.get(listed.context["export"]).getvalue().splitlines()) == 4
    text = pdf_text(data_manager.get("/outcomes/report.pdf", query | {"section": "arm"}).getvalue())
    assert words in text.partition("How patients are counted")[2]


@pytest.mark.parametrize(
    ("query", "message"),
    [
        ("seen_from=2020-01-02&seen_to=2020-01-01", "The last day is before the first"),
        ("operated_from=2020-02-30", "Operated on from must be a date"),
        ("year=seen-2019&seen_from=2020-01-01", "outside that year"),
        ("year=seen-0000", "no longer exists"),
    ],
)
def test_wrong_dates_are_named_and_the_choices_are_unfolded(trial, clinician, query, message):
    response = clinician.get(f"/outcomes/?{query}")
    assert message in response.text
    assert '<details class="more" open>' in response.text
    assert not response.context["sections"]


def test_a_bookmarked_year_with_nobody_in_it_says_so(trial, clinician):
    assert "No patient fits" in clinician.get("/outcomes/?year=operated-1999&by=surgeon").text
