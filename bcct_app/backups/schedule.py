"""When a nightly backup is due, and starting it.

It is not a job. A job's row would be in the backup and run again after each restore, and on SQLite
it could not start during an import.
"""

import logging
import secrets
from datetime import date, datetime, timedelta
from itertools import takewhile

from django.conf import settings
from django.utils import timezone

from bcct_app.backups import ledger, writing
from bcct_app.backups.ledger import Attempt, Source
from bcct_app.jobs import processes

logger = logging.getLogger(__name__)

PREFIX = "bcct-nightly-"
HOUR = 2
MINUTES_BEFORE_RETRY = (1, 5, 15, 60)  # The last is repeated.
NICENESS = 10


def night_of(moment: datetime) -> date:
    """The date on which the local clock last passed HOUR, even if it skipped or repeated it."""
    clock = timezone.localtime(moment).replace(tzinfo=None)
    return (clock - timedelta(hours=HOUR)).date()


def is_due(attempts: list[Attempt], now: datetime) -> bool:
    """Tonight's is looked for by its date, so one that a wrong clock dated ahead delays nothing."""
    if any(each.has_file and night_of(each.began_at) == night_of(now) for each in attempts):
        return False
    failures = list(takewhile(lambda each: not each.has_file, reversed(attempts)))
    if not failures:
        return True
    minutes = MINUTES_BEFORE_RETRY[: len(failures)][-1]
    failed_at = failures[0].ended_at or failures[0].began_at
    return abs(now - failed_at) >= timedelta(minutes=minutes)


def back_up_if_due() -> None:
    if not settings.BACKUP_DIR or not _is_due_here():
        return
    with ledger.turn() as is_our_turn:
        if is_our_turn and _is_due_here():  # Another worker may just have finished.
            ledger.save([*ledger.load(), _new_attempt()])
            _back_up_in_own_process()
            _record_end()


def _is_due_here() -> bool:
    """A restore, a new folder or a new key calls for a backup at once."""
    attempts = ledger.of_present_data(ledger.load(), Source.here())
    setting = (str(settings.BACKUP_DIR), settings.BACKUP_RECIPIENT)
    alike = [each for each in attempts if (each.folder, each.recipient) == setting]
    return is_due(alike, timezone.now())


def _new_attempt() -> Attempt:
    now = timezone.now()
    # The random part keeps apart installations that share a folder, and all start at HOUR.
    name = f"{PREFIX}{timezone.localtime(now):%Y-%m-%d-%H%M%S}-{secrets.token_hex(3)}"
    return Attempt(
        source=Source.here(),
        folder=str(settings.BACKUP_DIR),
        name=name + writing.suffix(),
        recipient=settings.BACKUP_RECIPIENT,
        began_at=now,
    )


def _back_up_in_own_process() -> None:
    """There it gives way to other work, and a share that hangs holds up nothing else."""
    with processes.start("bcct_app.backups.process") as process:
        processes.lower_priority(process, NICENESS)
        process.wait()


def _record_end() -> None:
    *earlier, attempt = ledger.load()
    attempt.ended_at = timezone.now()
    ledger.save([*earlier, attempt])
    if attempt.problem:
        logger.error("Nightly backup: %s", attempt.problem)
