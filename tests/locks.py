"""Seeing, with no second connection, what would have to wait for SQLite's write lock."""

from contextlib import contextmanager

from django.db import connection

from bcct_app.core.busy import waiting


@contextmanager
def waiting_for_locks():
    """Yields a list of the statements that would. Within a test, a transaction is a savepoint."""
    statements = []

    def note(execute, sql, *arguments):
        takes_lock = sql.startswith("SAVEPOINT") or waiting._takes_lock(sql)
        if takes_lock and not waiting._is_optional.get():
            statements.append(sql)
        return execute(sql, *arguments)

    with connection.execute_wrapper(note):
        yield statements
