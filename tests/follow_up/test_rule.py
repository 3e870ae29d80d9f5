import random
from collections import Counter
from datetime import date, timedelta

import pytest
from django.core.exceptions import ValidationError

from bcct_app.follow_up import time_points
from bcct_app.follow_up.rule import Case, Plan, Start, State, add_months, status
from tests.follow_up import naive

USUAL = Plan((12, 36, 60), Start.RADIOTHERAPY, 3)
HER = Case(surgery_date=date(2020, 2, 10), radiotherapy_end=date(2020, 5, 20))


def on(today, case=HER, plan=USUAL):
    state, point = status(plan, case, date.fromisoformat(today))
    return state, point and point.months


def seen(day):
    return HER._replace(last_seen=date.fromisoformat(day))


@pytest.mark.parametrize(
    ("today", "state", "months"),
    [
        ("2021-05-19", "not_yet_due", 12),  # In the window, but her grade would be Early.
        ("2021-05-20", "due", 12),
        ("2021-08-20", "due", 12),
        ("2021-08-21", "overdue", 12),
        ("2023-02-19", "overdue", 12),
        ("2023-02-20", "due", 36),
        ("2023-08-21", "overdue", 36),
        ("2025-02-20", "due", 60),
        ("2026-08-20", "overdue", 60),
        ("2026-08-21", "lapsed", 60),
    ],
)
def test_a_patient_who_never_comes_is_listed_for_one_time_point_at_a_time(today, state, months):
    assert on(today) == (state, months)


def test_a_visit_counts_from_the_first_day_of_the_window():
    assert on("2021-09-01", seen("2021-02-19")) == ("overdue", 12)
    assert on("2021-09-01", seen("2021-02-20")) == ("not_yet_due", 36)


def test_a_late_visit_makes_up_for_those_missed_but_not_for_the_next():
    assert on("2024-06-01", seen("2024-05-01")) == ("not_yet_due", 60)
    assert on("2040-01-01", seen("2030-01-01")) == ("done", None)


def test_a_schedule_from_surgery_is_followed_to_the_letter():
    protocol = USUAL._replace(start=Start.SURGERY)
    assert on("2020-11-10", plan=protocol) == ("due", 12)
    assert on("2020-11-10", HER._replace(surgery_date=None), protocol)[0] == "no_surgery_date"


def test_one_visit_cannot_meet_two_close_time_points():
    close = Plan((3, 6), Start.RADIOTHERAPY, 6)
    assert on("2020-08-21", seen("2020-08-20"), close) == ("not_yet_due", 6)
    assert on("2020-08-21", seen("2020-05-21"), close) == ("due", 3)


def test_months_end_early_rather_than_spill_over():
    assert add_months(date(2023, 8, 31), 6) == date(2024, 2, 29)
    assert add_months(date(2024, 2, 29), 12) == date(2025, 2, 28)
    assert add_months(date(2024, 1, 31), -2) == date(2023, 11, 30)


def test_the_usual_schedule_first_calls_her_on_the_day_that_her_grade_is_no_longer_early():
    for number in range(4 * 365 + 1):
        treated_on = date(2020, 1, 1) + timedelta(days=number)
        point = status(USUAL, Case(treated_on), treated_on).point
        assert not naive.is_early(treated_on, point.due_from)
        assert naive.is_early(treated_on, point.due_from - timedelta(days=1))


def test_the_rule_agrees_with_a_naive_one_on_random_histories():
    chance, met = random.Random(2005), Counter()
    for _ in range(2000):
        today = naive.some_day(chance)
        her = naive.history(chance, today)
        plan = Plan(*naive.plan(chance)) if chance.random() < 0.97 else None
        case = Case(
            surgery_date=her["surgery"],
            radiotherapy_end=her["radiotherapy"],
            treated_side=her["side"],
            had_mastectomy="mastectomy" in her["operations"],
            had_other_breast_surgery="other_breast" in her["operations"],
            has_ended=her["ended"],
            last_seen=max(her["visits"], default=None),
        )
        found = on(today.isoformat(), case, plan)
        assert found == naive.state(plan, her, today), (plan, her, today)
        met[found[0]] += 1
    assert min(met[state] for state in State) > 30


@pytest.mark.parametrize(
    ("text", "months", "words"),
    [
        ("1, 3 and 5 years", [12, 36, 60], "1, 3 and 5 years"),
        ("6m 1Y 2y.", [6, 12, 24], "6 months, 1 and 2 years"),
        ("12, 18 & 24 months", [12, 18, 24], "1 year, 18 months and 2 years"),
        ("1 month; 10 yrs", [1, 120], "1 month and 10 years"),
        ("1,3,5 years", [12, 36, 60], "1, 3 and 5 years"),
        ("6 mths, 1,5,10 years", [6, 12, 60, 120], "6 months, 1, 5 and 10 years"),
        ("1/3/5 yrs", [12, 36, 60], "1, 3 and 5 years"),
    ],
)
def test_time_points_are_read_as_people_write_them(text, months, words):
    assert time_points.parse(text) == months
    assert time_points.in_words(months) == words
    assert time_points.parse(words) == months


@pytest.mark.parametrize(
    ("text", "fault"),
    [
        ("1, 3, 5", "needs months or years"),
        ("and", "needs months or years"),
        ("1.5 years", "“1.5” looks like a fraction"),
        ("6 months, 1,5 years", "“1,5” looks like a fraction"),
        ("1, 2,5, 10 years", "“2,5” looks like a fraction"),
        ("1-5 years", "“-” is not understood"),
        ("6 weeks", "“weeks” is not understood"),
        ("years 1", "“years” is not understood"),
        ("² years", "“²” is not understood"),
        ("6, 1 and 3 years", "the earliest first"),
        ("12 months and 1 year", "each time point once"),
        ("0 months", "from 1 month to 30 years"),
        ("12, 36 and 60 years", "from 1 month to 30 years"),
        (" ".join(map(str, range(1, 32))) + " months", "at most 30"),
    ],
)
def test_time_points_that_could_be_misread_are_refused(text, fault):
    with pytest.raises(ValidationError, match=fault):
        time_points.parse(text)
