"""Replacing an installation's data with a backup's, all or nothing."""

import json
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing, contextmanager
from datetime import datetime
from itertools import islice
from pathlib import Path
from typing import Any
from zipfile import BadZipFile, ZipFile

from django.core.exceptions import SuspiciousFileOperation, ValidationError
from django.core.files.storage import default_storage
from django.core.management import call_command
from django.core.management.color import no_style
from django.db import DataError, IntegrityError, connection, connections, transaction

from bcct_app.audit import trail
from bcct_app.backups import archive, schema
from bcct_app.core import triggers, upgrades
from bcct_app.downloads import keeping
from bcct_app.patients import fragments
from bcct_app.photographs import files

ROWS_AT_A_TIME = 1000
_DAMAGE = (BadZipFile, zlib.error, EOFError, KeyError, ValueError, SuspiciousFileOperation)


class Backup:
    """A backup file that has been read through and found whole."""

    def __init__(self, path: Path) -> None:
        self.path = path
        with self._opened() as zipped:
            self.manifest: archive.Manifest = json.loads(zipped.read(archive.MANIFEST))
            if self.manifest["format"] > archive.FORMAT or not upgrades.are_known(self.steps):
                raise ValidationError(
                    f"{path} was made by a later release. Upgrade this installation first."
                )
            if zipped.testzip():
                raise BadZipFile
            self.made_at = datetime.fromisoformat(self.manifest["made_at"])

    @property
    def steps(self) -> set[upgrades.Step]:
        return {(app, name) for app, name in self.manifest["migrations"]}

    def restore(self, *, actor: trail.Actor, note: Callable[[str], None]) -> None:
        """New files come first and old ones go last, so no row is ever without its file."""
        with self._opened() as zipped:
            # Any other file may be another database's, as on the way from SQLite to PostgreSQL.
            new = _absent(self.manifest["files"])
            with closing(files.announce(new)) as marker:
                try:
                    _add_files(zipped, self.manifest["files"])
                    note("Restoring the database…")
                    self._replace_rows(zipped, actor)
                finally:
                    # Only the database knows whether an interrupted commit went through.
                    for name in new - _files_in_use():
                        default_storage.delete(name)
                    marker.remove()
        keeping.delete_unowned_files()  # No backup holds a download.
        fragments.overwrite()
        for name in sorted(_absent(_files_in_use())):
            note(f"Warning: {default_storage.path(name)} is missing, as the backup lacks it.")

    def _replace_rows(self, zipped: ZipFile, actor: trail.Actor) -> None:
        # SQLite can switch its key checks off only outside a transaction.
        with connection.constraint_checks_disabled(), transaction.atomic():
            replaced = _files_in_use()
            schema.drop()
            schema.create(self.steps)
            self._load(zipped)
            call_command("migrate", verbosity=0, skip_checks=True)
            files.delete_on_commit(replaced - _files_in_use())
            fragments.overwrite_on_commit()  # An erasure here may still have been waiting for it.
            trail.record(actor=actor, action="backup.restored", after={"made_at": self.made_at})

    def _load(self, zipped: ZipFile) -> None:
        tables = schema.tables(self.steps)
        # PostgreSQL alters no table while a check of its keys is waiting for the commit.
        connection.check_constraints()
        with triggers.suspended(tables), connection.cursor() as cursor:
            for name in tables:  # Migrations have put the roles and the built-in models there.
                cursor.execute(f"DELETE FROM {connection.ops.quote_name(name)}")
            for name, table in self.manifest["tables"].items():
                _load_table(zipped, tables[name], table)
            for statement in connection.ops.sequence_reset_sql(no_style(), [*tables.values()]):
                cursor.execute(statement)
            connection.check_constraints()

    @contextmanager
    def _opened(self) -> Iterator[ZipFile]:
        try:
            with ZipFile(self.path) as zipped:
                yield zipped
        except OSError as error:
            raise ValidationError(
                f"Cannot use {error.filename or self.path}: {error.strerror}. Nothing was changed."
            ) from error
        except (DataError, IntegrityError) as error:
            raise ValidationError(
                f"The database refused the rows in {self.path}. Nothing was changed.\n{error}"
            ) from error
        except _DAMAGE as error:
            raise ValidationError(
                f"{self.path} is damaged, or was not made by the `backup` command. "
                "Nothing was changed. Try another copy of it."
            ) from error


def _load_table(zipped: ZipFile, model: Any, table: archive.Table) -> None:
    """In plain SQL, which gives no field the chance to stamp a value of its own."""
    database = connections[connection.alias]  # Without the proxy's cost for every value.
    quote, name = database.ops.quote_name, model._meta.db_table
    fields = [model._meta.get_field(column) for column in table["columns"]]
    columns = ", ".join(quote(field.column) for field in fields)
    placeholders = ", ".join(["%s"] * len(fields))
    insert = f"INSERT INTO {quote(name)} ({columns}) VALUES ({placeholders})"

    def parameters(line: bytes) -> list[Any]:
        pairs = zip(fields, archive.decode_row(line, fields), strict=True)
        return [field.get_db_prep_save(value, database) for field, value in pairs]

    with zipped.open(archive.table_entry(name)) as lines, database.cursor() as cursor:
        rows = map(parameters, lines)
        while chunk := list(islice(rows, ROWS_AT_A_TIME)):
            cursor.executemany(insert, chunk)
    if model._base_manager.count() != table["rows"]:
        raise ValueError(f"Rows of {name} are missing.")


def _add_files(zipped: ZipFile, names: list[str]) -> None:
    """A stored file never changes and its name is random, so one of that name is the same file."""
    for name in names:
        content, path = zipped.read(archive.file_entry(name)), Path(default_storage.path(name))
        if not path.exists() or path.read_bytes() != content:
            default_storage.delete(name)  # The file here may be damaged or half written.
            files.save(name, content)


def _files_in_use() -> set[str]:
    return schema.stored_files(schema.tables(upgrades.applied()))


def _absent(names: Iterable[str]) -> set[str]:
    return {name for name in names if not default_storage.exists(name)}
