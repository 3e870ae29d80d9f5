"""Writes that would sooner give up than queue behind a long import for SQLite's one write lock."""

import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager

from django.db import OperationalError, connection

PATIENCE_MS = 250  # Many times an ordinary write.


class Busy(Exception):
    """Something else is writing, and nothing was done."""


@contextmanager
def without_waiting() -> Iterator[None]:
    """Guard one statement or transaction. PostgreSQL is never busy: its writers pass each other."""
    if connection.vendor != "sqlite":
        yield
        return
    connection.ensure_connection()
    database = connection.connection
    (usual,) = database.execute("PRAGMA busy_timeout").fetchone()
    database.execute(f"PRAGMA busy_timeout = {PATIENCE_MS}")
    try:
        yield
    except OperationalError as error:
        if getattr(error.__cause__, "sqlite_errorcode", None) == sqlite3.SQLITE_BUSY:
            raise Busy from error
        raise
    finally:
        database.execute(f"PRAGMA busy_timeout = {usual}")
