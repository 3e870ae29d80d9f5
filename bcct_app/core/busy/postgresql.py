"""Waiting for a row that another transaction has locked or inserted. PostgreSQL keeps the queue."""

from django.db import connection

LOCK_NOT_AVAILABLE = "55P03"


def limit_wait(seconds: float) -> None:
    """For the rest of the transaction, and so for the checks of foreign keys at its commit."""
    with connection.wrap_database_errors:
        connection.connection.execute(f"SET LOCAL lock_timeout = {int(1000 * seconds)}")


def is_refusal(error: BaseException) -> bool:
    return getattr(error.__cause__, "sqlstate", None) == LOCK_NOT_AVAILABLE
