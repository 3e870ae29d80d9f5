"""Django's SQLite backend, less a deadlock."""

from django.db.backends.sqlite3 import base


class DatabaseWrapper(base.DatabaseWrapper):
    transaction_mode: str

    def _start_transaction_under_autocommit(self) -> None:
        # Django leaves this cursor open, so one that finds the database busy is left to the
        # garbage collector, in whichever thread runs it. On Python 3.11, freeing it waits for this
        # connection, which may by then be waiting for the write lock that the other thread holds.
        with self.cursor() as cursor:
            cursor.execute(f"BEGIN {self.transaction_mode}")
