"""Whether the disk has room, and whether an error means that it had none."""

import errno
import shutil
import sqlite3
import tempfile
import time
from contextlib import suppress
from enum import StrEnum
from pathlib import Path

from django.conf import settings
from django.db import connection

from bcct_app.core.errors import causes

FULL_BELOW = 2**20
LOW_BELOW = 2**30
POSTGRESQL_DISK_FULL = "53100"
POSTGRESQL_FULL_FOR_SECONDS = 60

OURS_IS_FULL = "The server's disk is full."
POSTGRESQL_IS_FULL = "The database server's disk is full."
WAY_OUT = "Try again once an administrator has made room."


class State(StrEnum):
    OK = "ok"
    LOW = "low"
    FULL = "down"  # The word that monitors look for.


def why_full(error: BaseException | None) -> str:
    """A sentence that says which disk was full, or nothing if the error has another cause."""
    for each in causes(error):  # Clearing up after a full disk often fails too.
        if getattr(each, "sqlstate", None) == POSTGRESQL_DISK_FULL:
            return POSTGRESQL_IS_FULL
        if isinstance(each, OSError) and each.errno in (errno.ENOSPC, errno.EDQUOT):
            return OURS_IS_FULL
        code = getattr(each, "sqlite_errorcode", 0) & 0xFF  # Without its extension.
        if code == sqlite3.SQLITE_FULL:
            return OURS_IS_FULL
        # SQLite says only this when it cannot make or extend the index of its log.
        if code in (sqlite3.SQLITE_IOERR, sqlite3.SQLITE_CANTOPEN) and not _can_write():
            return OURS_IS_FULL
    return ""


def report(error: BaseException | None) -> str:
    """As `why_full`, with the way out, for whoever met the error. Health hears of it too."""
    cause = why_full(error)
    if cause == POSTGRESQL_IS_FULL:  # We cannot measure that disk, only see it refuse.
        with suppress(OSError):
            _postgresql_refusal().touch()
    return cause and f"{cause} {WAY_OUT}"


def state() -> State:
    if free_bytes() < FULL_BELOW or not _can_write() or _postgresql_was_just_full():
        return State.FULL
    return State.LOW if is_low() else State.OK


def is_low() -> bool:
    return free_bytes() < LOW_BELOW + sqlite_bytes()  # An erasure needs a copy of SQLite's file.


def has_room_for(size: int) -> bool:
    """For a temporary file."""
    return shutil.disk_usage(tempfile.gettempdir()).free >= size + FULL_BELOW


def has_room_to_copy_sqlite() -> bool:
    file = _sqlite_file()
    return file is None or shutil.disk_usage(file).free >= sqlite_bytes() + FULL_BELOW


def free_bytes() -> int:
    """On the fullest of the disks that hold the data folder, the photographs and SQLite's file."""
    places = [settings.DATA_DIR, Path(settings.MEDIA_ROOT), _sqlite_file()]
    return min(shutil.disk_usage(place).free for place in places if place and place.exists())


def holds_data_folder(path: Path) -> bool:
    """Whether the disk that this path is on does."""
    return path.stat().st_dev == settings.DATA_DIR.stat().st_dev


def sqlite_bytes() -> int:
    file = _sqlite_file()
    return file.stat().st_size if file else 0


def _sqlite_file() -> Path | None:
    file = Path(connection.settings_dict["NAME"])
    return file if connection.vendor == "sqlite" and file.is_file() else None


def _can_write() -> bool:
    """A quota, or a want of inodes, does not show in the free space."""
    try:
        with tempfile.TemporaryFile(dir=settings.DATA_DIR) as probe:
            probe.write(bytes(2**15))
    except OSError:
        return False
    return True


def _postgresql_was_just_full() -> bool:
    try:
        return time.time() - _postgresql_refusal().stat().st_mtime < POSTGRESQL_FULL_FOR_SECONDS
    except FileNotFoundError:
        return False


def _postgresql_refusal() -> Path:
    return settings.DATA_DIR / "database-was-full"
