from datetime import UTC, datetime, timedelta
from itertools import pairwise

import pytest
from django.utils import timezone

from bcct_app.backups.ledger import Attempt, Outcome, Source
from bcct_app.backups.schedule import is_due

NOON = datetime(2026, 6, 1, 12, tzinfo=UTC)


def attempt(at, outcome=Outcome.GOOD):
    return Attempt(Source("", "", ""), "", "", "", began_at=at, ended_at=at, outcome=outcome)


def beginnings(start, *, minutes, step, outcome=Outcome.GOOD):
    attempts = []
    for minute in range(0, minutes, step):
        if is_due(attempts, now := start + timedelta(minutes=minute)):
            attempts.append(attempt(now, outcome))
    return [each.began_at for each in attempts]


@pytest.mark.parametrize(
    ("zone", "day", "clocks"),
    [
        ("Europe/Berlin", "2026-03-27", ["28 02:00", "29 03:00", "30 02:00"]),  # It skips 02:00.
        ("Europe/Berlin", "2026-10-23", ["24 02:00", "25 02:00", "26 02:00"]),  # It has two.
        ("Europe/Lisbon", "2026-03-27", ["28 02:00", "29 02:00", "30 02:00"]),
        ("America/New_York", "2026-10-30", ["31 02:00", "01 02:00", "02 02:00"]),
    ],
)
def test_one_is_made_at_once_and_then_one_a_night_across_a_clock_change(zone, day, clocks):
    start = datetime.fromisoformat(f"{day}T12:00Z")
    with timezone.override(zone):
        first, *later = beginnings(start, minutes=3 * 24 * 60, step=15)
        assert first == start
        assert [f"{timezone.localtime(each):%d %H:%M}" for each in later] == clocks


def test_nights_that_were_missed_are_made_up_for_once():
    attempts = [attempt(NOON - timedelta(days=5))]
    assert is_due(attempts, NOON)
    assert not is_due([*attempts, attempt(NOON)], NOON + timedelta(minutes=1))


def test_failures_are_tried_again_ever_less_often():
    times = beginnings(NOON, minutes=150, step=1, outcome=Outcome.FAILED)
    assert [(later - each).seconds // 60 for each, later in pairwise(times)] == [1, 5, 15, 60, 60]


def test_a_lost_photograph_is_no_reason_to_back_up_all_day():
    assert not is_due([attempt(NOON, Outcome.INCOMPLETE)], NOON + timedelta(minutes=90))


@pytest.mark.parametrize("outcome", Outcome)
def test_an_attempt_dated_ahead_by_a_wrong_clock_delays_nothing(outcome):
    assert is_due([attempt(NOON + timedelta(days=400), outcome)], NOON)
