"""Settings that suit a large write, for as long as it lasts."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager

from django.db import connection

SQLITE_CACHE_KB = 64_000
OBJECTS_BETWEEN_COLLECTIONS = 200_000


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


@contextmanager
def fewer_collections() -> Iterator[None]:
    """A chunk's objects all live until it is stored, so searching them for garbage is in vain."""
    usual = gc.get_threshold()
    gc.set_threshold(OBJECTS_BETWEEN_COLLECTIONS)
    try:
        yield
    finally:
        if usual[0] != OBJECTS_BETWEEN_COLLECTIONS:  # Or another thread will put it back.
            gc.set_threshold(*usual)
