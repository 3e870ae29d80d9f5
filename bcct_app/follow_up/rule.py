"""Where a patient stands in her schedule on a given day. It reads no database."""

import calendar
from dataclasses import dataclass
from datetime import date, timedelta
from enum import StrEnum
from functools import lru_cache
from typing import NamedTuple

from bcct_app.clinical.eligibility import Side

EARLY_MONTHS = 12  # A visit sooner than this after treatment is graded Early.
LAPSE_MONTHS = 12  # How long she stays overdue for her last time point.
_DAY = timedelta(days=1)


class Start(StrEnum):
    """What a schedule counts from."""

    RADIOTHERAPY = "radiotherapy"  # Its end, or surgery if that is later or the only date.
    SURGERY = "surgery"


class State(StrEnum):
    DUE = "due"
    OVERDUE = "overdue"
    NOT_YET_DUE = "not_yet_due"
    DONE = "done"
    # She is left out. If several of these hold, the first is her state.
    ENDED = "ended"
    MASTECTOMY = "mastectomy"
    BOTH_BREASTS = "both_breasts"
    NO_SCHEDULE = "no_schedule"
    NO_SURGERY_DATE = "no_surgery_date"
    LAPSED = "lapsed"


class Plan(NamedTuple):
    months: tuple[int, ...]  # The time points, in order.
    start: Start
    window_months: int  # On either side of each.


class Case(NamedTuple):
    """What the rule needs to know of her."""

    surgery_date: date | None = None
    radiotherapy_end: date | None = None
    treated_side: str = ""
    had_mastectomy: bool = False
    had_other_breast_surgery: bool = False
    has_ended: bool = False
    last_seen: date | None = None


@dataclass(frozen=True)
class TimePoint:
    months: int
    counts_from: date  # A visit on or after this day meets it, however late.
    due_from: date
    due_until: date


class Status(NamedTuple):
    state: State
    point: TimePoint | None = None  # The one that she is due or overdue for, or comes to next.


def status(plan: Plan | None, case: Case, today: date) -> Status:
    """One visit makes up for all that she has missed, so only the latest of those is named."""
    if case.has_ended:
        return Status(State.ENDED)
    if case.had_mastectomy:
        return Status(State.MASTECTOMY)
    if case.treated_side == Side.BOTH or case.had_other_breast_surgery:
        return Status(State.BOTH_BREASTS)
    if plan is None:
        return Status(State.NO_SCHEDULE)
    start = _start(plan, case)
    if start is None:
        return Status(State.NO_SURGERY_DATE)

    points = time_points(plan, start)
    last_seen = case.last_seen or date.min
    coming = None
    for point in reversed(points):
        if point.counts_from <= last_seen:  # So she has met the earlier ones too.
            break
        if point.due_from <= today:
            return _reached(point, today, is_last=point is points[-1])
        coming = point
    return Status(State.NOT_YET_DUE, coming) if coming else Status(State.DONE)


def _reached(point: TimePoint, today: date, *, is_last: bool) -> Status:
    if today <= point.due_until:
        return Status(State.DUE, point)
    if is_last and today > add_months(point.due_until, LAPSE_MONTHS):
        return Status(State.LAPSED, point)
    return Status(State.OVERDUE, point)


@lru_cache(maxsize=20_000)  # In a large unit, many patients share a day.
def time_points(plan: Plan, start: date) -> tuple[TimePoint, ...]:
    """A window stops halfway to the next time point or the one before, so no two overlap."""
    days = [start, *(add_months(start, months) for months in plan.months)]
    points = []
    for number, months in enumerate(plan.months, 1):
        opens = add_months(start, months - plan.window_months)
        opens = max(opens, _halfway(days[number - 1], days[number]) + _DAY)
        closes = add_months(start, months + plan.window_months)
        if number < len(plan.months):
            closes = min(closes, _halfway(days[number], days[number + 1]))
        due_from = opens
        if plan.start == Start.RADIOTHERAPY and months >= EARLY_MONTHS:
            due_from = max(opens, _first_day_not_early(start))
        points.append(TimePoint(months, opens, due_from, closes))
    return tuple(points)


def add_months(day: date, months: int) -> date:
    """The same day of the month, or the last of a month that is too short for it."""
    year, month = divmod(12 * day.year + day.month - 1 + months, 12)
    _, length = calendar.monthrange(year, month + 1)
    return date(year, month + 1, min(day.day, length))


def _start(plan: Plan, case: Case) -> date | None:
    if plan.start == Start.SURGERY:
        return case.surgery_date
    if case.surgery_date and case.radiotherapy_end:
        return max(case.surgery_date, case.radiotherapy_end)
    return case.surgery_date or case.radiotherapy_end


def _halfway(earlier: date, later: date) -> date:
    return earlier + (later - earlier) // 2


def _first_day_not_early(treated_on: date) -> date:
    anniversary = add_months(treated_on, EARLY_MONTHS)
    if anniversary.day < treated_on.day:  # A year from 29 February is whole only on 1 March.
        return anniversary + _DAY
    return anniversary
