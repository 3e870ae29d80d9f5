"""Which nightly backups are kept."""

from collections.abc import Callable, Hashable, Sequence
from datetime import date, timedelta
from typing import NamedTuple

NIGHTS, WEEKS, MONTHS = 7, 4, 6
# Erasure does not reach into a backup, so none is kept for ever.
LIFETIME = timedelta(days=180)


class Backup(NamedTuple):
    name: str
    night: date
    is_good: bool


def surplus(backups: Sequence[Backup]) -> list[Backup]:
    """Those to delete. They are given in the order in which they were made, whatever their dates.

    Kept are all of the last 7 nights that have a good one and, of the earlier ones that are not
    too old, the first of each of the last 4 weeks and 6 months.
    """
    recent_nights: set[date] = set()
    first_recent = 0
    for place, backup in reversed(list(enumerate(backups))):
        if not backup.is_good:
            continue
        if len(recent_nights | {backup.night}) > NIGHTS:
            break
        recent_nights.add(backup.night)
        first_recent = place
    if len(recent_nights) < NIGHTS:
        return []

    # Not the clock's word, which after one leap forward would make every backup too old.
    today = min(recent_nights) + timedelta(days=NIGHTS - 1)
    earlier = backups[:first_recent]
    young = [backup for backup in earlier if today - backup.night < LIFETIME]
    weekly = _first_of_each(young, lambda night: night.isocalendar()[:2])[-WEEKS:]
    monthly = _first_of_each(young, lambda night: (night.year, night.month))[-MONTHS:]
    return [backup for backup in earlier if backup not in weekly + monthly]


def _first_of_each(backups: list[Backup], period_of: Callable[[date], Hashable]) -> list[Backup]:
    """The first good one of each period, or else its first."""
    firsts: dict[Hashable, Backup] = {}
    for backup in sorted(backups, key=lambda each: not each.is_good):
        firsts.setdefault(period_of(backup.night), backup)
    return sorted(firsts.values(), key=backups.index)
