"""How long a write waits, and how many may wait at once."""

import re
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import partial
from typing import Any

from django.db import OperationalError, connection, transaction

from bcct_app.core.busy import postgresql, sqlite

PATIENCE_SECONDS = 5
MOMENT_SECONDS = 0.25  # Many times an ordinary write.
MOST_WAITING = 16  # The web server has threads for these, and more for the readers.

MESSAGE = "The database is busy with a long task, such as an import. Try again shortly."
RETRY_SECONDS = 5

_WRITE = re.compile(r"\s*(INSERT|UPDATE|DELETE)\b")
_LOCK = re.compile(
    r"^(BEGIN IMMEDIATE|LOCK TABLE)|\b(FOR (NO KEY )?UPDATE|pg_advisory_xact_lock)\b"
)

_places = threading.Semaphore(MOST_WAITING)
_write_lock = sqlite.WriteLock()
_is_optional = ContextVar("is_optional", default=False)

Execute = Callable[..., Any]


class Busy(Exception):
    """Something else is writing, and nothing was done."""


def is_cause_of(error: BaseException) -> bool:
    return isinstance(error, Busy) or postgresql.is_refusal(error)


@contextmanager
def waiting_briefly() -> Iterator[None]:
    """Guard one web request. Tell what it raises from other errors with `is_cause_of`."""
    with connection.execute_wrapper(_Request()):
        yield


@contextmanager
def without_waiting() -> Iterator[None]:
    """Guard a write that can be left for later. Raises Busy, but only on SQLite."""
    token = _is_optional.set(True)
    try:
        with connection.execute_wrapper(_run_optional):
            yield
    finally:
        _is_optional.reset(token)


class _Request:
    """One that has saved something goes on waiting, since "busy" says that nothing was done."""

    has_saved = False

    def __call__(self, execute: Execute, sql: str, *arguments: Any) -> Any:
        statement = partial(execute, sql, *arguments)
        if self.has_saved or _is_optional.get() or not _takes_lock(sql):
            return statement()
        with _place() as has_place:
            result = _run_required(statement, has_place=has_place)
        if _WRITE.match(sql):
            transaction.on_commit(self._note_saved)
        return result

    def _note_saved(self) -> None:
        self.has_saved = True


def _run_required(statement: Execute, *, has_place: bool) -> Any:
    if connection.vendor == "postgresql":
        if connection.in_atomic_block:  # Whatever is written outside one is no patient's.
            postgresql.limit_wait(PATIENCE_SECONDS if has_place else MOMENT_SECONDS)
        return statement()

    def gives_up(waited: float, stuck: float) -> bool:
        """A crowd of short writes is waited out, however long it takes."""
        if has_place:
            return min(waited, stuck) > PATIENCE_SECONDS
        return stuck > MOMENT_SECONDS

    return _run_on_sqlite(statement, gives_up)


def _run_optional(execute: Execute, sql: str, *arguments: Any) -> Any:
    statement = partial(execute, sql, *arguments)
    if connection.vendor == "postgresql" or not _takes_lock(sql):
        return statement()
    return _run_on_sqlite(statement, lambda waited, stuck: max(waited, stuck) > MOMENT_SECONDS)


def _run_on_sqlite(statement: Execute, gives_up: Callable[[float, float], bool]) -> Any:
    if connection.connection.in_transaction:  # It took the lock as it began.
        return statement()
    try:
        return _write_lock.run(statement, gives_up)
    except OperationalError as error:
        if sqlite.is_refusal(error):
            raise Busy from error
        raise


def _takes_lock(sql: str) -> bool:
    return bool(_WRITE.match(sql) or _LOCK.search(sql))


@contextmanager
def _place() -> Iterator[bool]:
    has_place = _places.acquire(blocking=False)
    try:
        yield has_place
    finally:
        if has_place:
            _places.release()
