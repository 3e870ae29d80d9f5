"""Database triggers that keep a table's rows as they were written.

SQLite drops a table's triggers when a migration rebuilds it, so a migration that alters one of
these tables has to end with `forbid` again. The tests try each trigger after all migrations.
"""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from django.apps.registry import Apps
from django.db import connection, migrations
from django.db.backends.base.schema import BaseDatabaseSchemaEditor

_POSTGRESQL_FUNCTION = """
CREATE OR REPLACE FUNCTION refuse_change() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    RAISE integrity_constraint_violation USING MESSAGE = TG_TABLE_NAME || ' is append-only';
END $$
"""


def forbid(table: str, *statements: str) -> migrations.RunPython:
    """A migration step after which `table` refuses these statements: "UPDATE", "DELETE"."""

    def create(apps: Apps, editor: BaseDatabaseSchemaEditor) -> None:
        for statement in statements:
            trigger = f"{table}_no_{statement.lower()}"
            if editor.connection.vendor == "sqlite":
                editor.execute(
                    f"CREATE TRIGGER IF NOT EXISTS {trigger} BEFORE {statement} ON {table} "
                    f"BEGIN SELECT RAISE(ABORT, '{table} is append-only'); END"
                )
            else:
                events = "DELETE OR TRUNCATE" if statement == "DELETE" else statement
                editor.execute(_POSTGRESQL_FUNCTION)
                editor.execute(
                    f"CREATE OR REPLACE TRIGGER {trigger} BEFORE {events} ON {table} "
                    "EXECUTE FUNCTION refuse_change()"
                )

    return migrations.RunPython(create, migrations.RunPython.noop)


@contextmanager
def suspended(tables: Iterable[str]) -> Iterator[None]:
    """For restoring a backup. Use it in a transaction, whose rollback puts the triggers back."""
    with connection.cursor() as cursor:
        if connection.vendor == "sqlite":
            cursor.execute("SELECT name, sql FROM sqlite_master WHERE type = 'trigger'")
            switches = [(f"DROP TRIGGER {name}", create) for name, create in cursor.fetchall()]
        else:
            alter = [f"ALTER TABLE {connection.ops.quote_name(table)}" for table in tables]
            switches = [(f"{a} DISABLE TRIGGER USER", f"{a} ENABLE TRIGGER USER") for a in alter]
        for off, _ in switches:
            cursor.execute(off)
        yield
        for _, on in switches:
            cursor.execute(on)
