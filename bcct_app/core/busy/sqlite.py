"""Waiting for SQLite's one write lock, which keeps no queue and does not say who has it."""

import sqlite3
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from time import monotonic
from typing import Any

from django.db import OperationalError, connection

# SQLite tries less and less often as a wait goes on, so in one long wait newcomers would pass us.
ONE_WAIT_MS = 50


class WriteLock:
    """The lock as this process's threads have found it."""

    def __init__(self) -> None:
        self._refused_since: float | None = None

    def run(self, statement: Callable[[], Any], gives_up: Callable[[float, float], bool]) -> Any:
        """Try until `gives_up(waited, stuck)`, and then raise SQLite's own error.

        `waited` is this caller's seconds, and `stuck` those in which no thread has had the lock.
        """
        started, wait_ms = monotonic(), 0
        while True:
            try:
                with busy_timeout(wait_ms):
                    result = statement()
            except OperationalError as error:
                if not is_refusal(error):
                    raise
                now = monotonic()
                since = self._refused_since = self._refused_since or now
                if gives_up(now - started, now - since):
                    raise
                wait_ms = ONE_WAIT_MS
            else:
                self._refused_since = None
                return result


def is_refusal(error: BaseException) -> bool:
    code = getattr(error.__cause__, "sqlite_errorcode", None)
    return code in (sqlite3.SQLITE_BUSY, sqlite3.SQLITE_BUSY_RECOVERY)


@contextmanager
def busy_timeout(milliseconds: int) -> Iterator[None]:
    database = connection.connection
    (usual,) = database.execute("PRAGMA busy_timeout").fetchone()
    database.execute(f"PRAGMA busy_timeout = {milliseconds}")
    try:
        yield
    finally:
        database.execute(f"PRAGMA busy_timeout = {usual}")
