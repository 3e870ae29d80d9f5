"""How the nightly backups stand. It never looks at their folder, since a share can hang."""

from collections.abc import Iterator
from datetime import timedelta
from enum import StrEnum
from typing import NamedTuple

from django.conf import settings
from django.db import Error
from django.urls import reverse
from django.utils import timezone
from django.utils.html import format_html

from bcct_app.backups import ledger
from bcct_app.backups.ledger import Attempt, Source

LATE_AFTER = timedelta(hours=30)  # So a night that was missed shows by 08:00.


class State(StrEnum):
    """No word may hold "down" or "low", which monitors look for."""

    OK = "ok"
    FAILED = "failed"
    LATE = "late"
    UNKNOWN = "unknown"


class Status(NamedTuple):
    state: State
    last_good: Attempt | None = None
    last_failure: Attempt | None = None
    running: Attempt | None = None

    @property
    def warning(self) -> str:
        if self.state == State.OK:
            return ""
        if self.state == State.UNKNOWN:
            return "The record of the nightly backups cannot be read."
        if self.last_good is None:
            return "There is no good nightly backup of the present data yet."
        if _is_late(self.last_good):
            return "The nightly backup is overdue."
        return "The last nightly backup failed."


UNKNOWN = Status(State.UNKNOWN)


def current() -> Status:
    try:
        with ledger.turn(to_read=True) as is_idle:
            attempts = ledger.of_present_data(ledger.load(), Source.here())
    except (OSError, Error):
        return UNKNOWN
    running = None
    if attempts and not (is_idle or attempts[-1].ended_at or attempts[-1].has_file):
        running = attempts.pop()
    last_good = next((each for each in reversed(attempts) if each.is_good), None)
    last_failure = next((each for each in reversed(attempts) if not each.is_good), None)
    if attempts and not attempts[-1].is_good:
        state = State.FAILED
    elif last_good is None or _is_late(last_good):
        state = State.LATE
    else:
        state = State.OK
    return Status(state, last_good, last_failure, running)


def warnings() -> Iterator[str]:
    if settings.BACKUP_DIR and (warning := current().warning):
        address = reverse("admin:index", fragment="backups")
        yield format_html('{} <a href="{}">See the backups</a>', warning, address)


def _is_late(backup: Attempt) -> bool:
    return abs(timezone.now() - backup.began_at) > LATE_AFTER  # A wrong clock may date it ahead.
