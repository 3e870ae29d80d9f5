"""FHIR's dates and times, each of which stands for the whole span that its precision leaves."""

import re
from dataclasses import dataclass
from datetime import UTC, date, datetime, time, timedelta
from typing import Self

from django.utils import timezone

from bcct_app.api.parsing import within_reach

_FORMAT = re.compile(
    r"(?P<year>\d{4})(-(?P<month>\d\d)(-(?P<day>\d\d)"
    r"(?P<clock>T\d\d:\d\d(?P<second>:\d\d(\.(?P<fraction>\d{1,9}))?)?(Z|[+-]\d\d:\d\d)?)?)?)?",
    re.ASCII,
)
_LEAP_SECOND = re.compile(r"(?<=T\d\d:\d\d):60")  # FHIR allows one, and Python does not.


@dataclass(frozen=True)
class Span:
    """From `start` until just before `end`. Both are naive unless an offset was given."""

    start: datetime
    end: datetime

    @classmethod
    def parse(cls, text: str) -> Self:
        """Raises ValueError."""
        if not (parts := _FORMAT.fullmatch(text)):
            raise ValueError(text)
        day = "-".join(parts[name] or "01" for name in ("year", "month", "day"))
        clock = _LEAP_SECOND.sub(":59", parts["clock"] or "")
        start = within_reach(datetime.fromisoformat(day + clock))
        if parts["second"]:
            digits = min(len(parts["fraction"] or ""), 6)
            return cls(start, start + timedelta(microseconds=10 ** (6 - digits)))
        if parts["day"]:
            return cls(start, start + timedelta(minutes=1 if parts["clock"] else 24 * 60))
        return cls(start, (start + timedelta(days=31 if parts["month"] else 366)).replace(day=1))


def read_day(text: str) -> date:
    """Raises ValueError for a month or a year, and for a time that has no offset."""
    start = Span.parse(text).start
    return day_of(start) if start.tzinfo else date.fromisoformat(text)


def instant(moment: datetime) -> datetime:
    """In UTC, since PostgreSQL refuses an offset of 16 hours or more."""
    aware = moment if moment.tzinfo else timezone.make_aware(moment)
    return aware.astimezone(UTC)


def day_of(moment: datetime) -> date:
    return _on_the_clinics_clock(moment).date()


def first_day_from(moment: datetime) -> date:
    """The first day that begins no earlier than this."""
    clock = _on_the_clinics_clock(moment)
    return clock.date() + timedelta(days=clock.time() != time.min)


def _on_the_clinics_clock(moment: datetime) -> datetime:
    # An offset says what the sender's clock showed. UTC does not: many systems convert to it.
    return timezone.localtime(moment) if moment.utcoffset() == timedelta(0) else moment
