"""Overwriting what an erasure leaves in SQLite's files, without waiting behind a long reader.

SQLite blanks a deleted row, but not the copies that it left as it moved it, nor its log. So the
file is rewritten and the log emptied. A backup or other reader needs the old pages until it ends,
so the duty is kept in a row, which the sweep takes up until it is done.
"""

import fcntl
import time
from contextlib import suppress

from django.conf import settings
from django.db import OperationalError, connection, transaction

from bcct_app.core import disk
from bcct_app.core.busy import sqlite
from bcct_app.patients.models import PendingOverwrite

QUICK_BYTES = 50 * 2**20  # A larger file is not rewritten while someone waits for a page.
QUICK_SECONDS = 1  # For passing readers and writers to get out of the way.
PATIENCE_MS = 250  # Emptying the log holds the write lock while it waits.

REMAIN = (
    "Fragments of what was erased are still in the database's file. They are overwritten "
    "automatically, once any backup or long export has ended and the disk has room."
)


def overwrite_on_commit() -> None:
    """Call it in the transaction that erases."""
    if connection.vendor == "sqlite":
        PendingOverwrite.objects.create()
        transaction.on_commit(_overwrite_if_quick, robust=True)


def remain() -> bool:
    return PendingOverwrite.objects.exists()


def overwrite() -> None:
    """Go as far as is possible now."""
    if not remain():
        return
    with suppress(BlockingIOError), (settings.DATA_DIR / "overwriting.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        try:
            _rewrite_file()
            _empty_log()
        except OperationalError as error:
            if not sqlite.is_refusal(error):
                raise


def _overwrite_if_quick() -> None:
    deadline = time.monotonic() + QUICK_SECONDS
    while disk.sqlite_bytes() <= QUICK_BYTES:
        overwrite()
        if not remain() or time.monotonic() > deadline:
            return
        time.sleep(0.1)


def _rewrite_file() -> None:
    due = list(PendingOverwrite.objects.filter(is_rewritten=False).values_list("pk", flat=True))
    # The whole file passes through the log, which must be able to hold it and to let it go.
    if due and _copy_log() and disk.has_room_to_copy_sqlite():
        with sqlite.busy_timeout(PATIENCE_MS), connection.cursor() as cursor:
            cursor.execute("VACUUM")
        PendingOverwrite.objects.filter(pk__in=due).update(is_rewritten=True)


def _empty_log() -> None:
    due = list(PendingOverwrite.objects.filter(is_rewritten=True).values_list("pk", flat=True))
    if due and _copy_log():
        with sqlite.busy_timeout(PATIENCE_MS), connection.cursor() as cursor:
            is_blocked, *_ = cursor.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()
        if not is_blocked:
            PendingOverwrite.objects.filter(pk__in=due).delete()


def _copy_log() -> bool:
    """Into the file, making nobody wait. False if a reader still needs some of the old pages."""
    with connection.cursor() as cursor:
        is_blocked, pages, copied = cursor.execute("PRAGMA wal_checkpoint(PASSIVE)").fetchone()
    return not is_blocked and copied == pages
