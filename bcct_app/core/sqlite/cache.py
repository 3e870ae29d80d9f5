"""A larger page cache for as long as a large write lasts."""

from collections.abc import Iterator
from contextlib import contextmanager

from django.db import connection

SQLITE_CACHE_KB = 64_000


@contextmanager
def room_for_indexes() -> Iterator[None]:
    """Random ids touch every page of their indexes, and SQLite caches only 2 MB by default."""
    if connection.vendor != "sqlite":
        yield
        return
    # On the driver's own connection, which still answers after a failure in the transaction.
    connection.ensure_connection()
    (usual,) = connection.connection.execute("PRAGMA cache_size").fetchone()
    connection.connection.execute(f"PRAGMA cache_size=-{SQLITE_CACHE_KB}")
    try:
        yield
    finally:
        connection.connection.execute(f"PRAGMA cache_size={usual}")
