from datetime import date, timedelta

from hypothesis import given, settings
from hypothesis import strategies as st

from bcct_app.backups.thinning import Backup, surplus

START = date(2026, 1, 1)
quickly = settings(max_examples=30, deadline=None, database=None)


def live_through(nights):
    """What is left after each (date, is_good), thinning after every good one as the worker does."""
    kept = []
    for number, (night, is_good) in enumerate(nights):
        kept.append(Backup(str(number), night, is_good))
        if is_good:
            unwanted = surplus(kept)
            kept = [backup for backup in kept if backup not in unwanted]
    return kept


def every_night(count, first=START):
    return [(first + timedelta(days=day), True) for day in range(count)]


def test_a_year_leaves_seven_nights_four_mondays_and_the_firsts_of_six_months():
    assert [f"{backup.night:%d %b}" for backup in live_through(every_night(354))] == [
        *("01 Jul", "01 Aug", "01 Sep", "01 Oct", "01 Nov"),
        *("16 Nov", "23 Nov", "30 Nov", "01 Dec", "07 Dec"),
        *(f"{day} Dec" for day in range(14, 21)),
    ]


@quickly
@given(st.dates(date(2020, 1, 1), date(2040, 1, 1)), st.integers(1, 260))
def test_nightly_backups_reach_back_months_and_never_180_days(first, count):
    kept = live_through(every_night(count, first))
    ages = [(kept[-1].night - backup.night).days for backup in reversed(kept)]
    assert ages[:7] == list(range(min(count, 7)))
    assert min(count - 1, 148) <= ages[-1] < 180
    assert len(kept) <= 7 + 4 + 6
    assert not surplus(kept)


@quickly
@given(st.lists(st.tuples(st.integers(-400, 400), st.booleans()), max_size=60))
def test_whatever_the_clock_does_the_last_seven_good_ones_stay(history):
    nights = [(START + timedelta(days=day), is_good) for day, is_good in history]
    good = [str(number) for number, (_, is_good) in enumerate(nights) if is_good]
    assert set(good[-7:]) <= {backup.name for backup in live_through(nights)}


@quickly
@given(st.integers(200, 260), st.integers(1, 6), st.sampled_from([-20_000, -400, 400, 20_000]))
def test_a_clock_that_is_wrong_for_under_a_week_costs_no_month(count, wrong_nights, error):
    history = every_night(count)
    today = history[-1][0]
    leap = every_night(wrong_nights, today + timedelta(days=error))
    monthly = {night for night, _ in history[-140:] if night.day == 1}
    assert monthly <= {backup.night for backup in live_through(history + leap)}


def test_a_backup_dated_far_ahead_does_not_stay_for_ever():
    kept = live_through([(date(2099, 1, 1), True), *every_night(200)])
    assert max(backup.night.year for backup in kept) == 2026


def test_many_backups_in_one_night_push_out_no_other_night():
    history = every_night(30)
    kept = live_through(history + history[-1:] * 20)
    assert {backup.night for backup in kept} == {each.night for each in live_through(history)}


def test_an_incomplete_backup_stands_for_its_month_only_if_no_good_one_can():
    history = [(night, night > date(2026, 2, 10)) for night, _ in every_night(120)]
    assert [backup.night for backup in live_through(history)[:2]] == [START, date(2026, 2, 11)]
