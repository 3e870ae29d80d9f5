"""Replacing an installation's data with a backup's, all or nothing."""

import json
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, ExitStack, closing, contextmanager, nullcontext
from datetime import datetime
from itertools import islice
from pathlib import Path
from typing import IO, Any
from zipfile import BadZipFile, ZipFile

from django.core.exceptions import SuspiciousFileOperation, ValidationError
from django.core.files.storage import default_storage
from django.core.management import call_command
from django.core.management.color import no_style
from django.db import DataError, IntegrityError, connection, connections, transaction

from bcct_app.audit import trail
from bcct_app.audit.models import Event
from bcct_app.backups import archive, encryption, later, schema
from bcct_app.core import triggers, upgrades
from bcct_app.downloads import keeping
from bcct_app.patients import fragments
from bcct_app.photographs import files

ROWS_AT_A_TIME = 1000
_DAMAGE = (BadZipFile, zlib.error, EOFError, KeyError, ValueError, SuspiciousFileOperation)


class Backup:
    """A backup file that has been read through and found whole."""

    def __init__(self, path: Path, decrypted: IO[bytes] | None = None) -> None:
        self.path, self._zip = path, decrypted or path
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

    def restore(self, *, actor: trail.Actor, note: Callable[[str], None]) -> later.Kept | None:
        """Returns what it kept of later times, or None if nothing here could tell of them."""
        with self._opened() as zipped:
            # Any other file may be another database's, as on the way from SQLite to PostgreSQL.
            new = _absent(self.manifest["files"])
            with closing(files.announce(new)) as marker:
                try:
                    note("Restoring…")
                    kept = self._replace(zipped, actor)
                finally:
                    # Only the database knows whether an interrupted commit went through.
                    for name in new - _files_in_use():
                        default_storage.delete(name)
                    marker.remove()
        keeping.delete_unowned_files()  # No backup holds a download.
        fragments.overwrite()
        for name in sorted(_absent(_files_in_use())):
            note(f"Warning: {default_storage.path(name)} is missing, as the backup lacks it.")
        return kept

    def _replace(self, zipped: ZipFile, actor: trail.Actor) -> later.Kept | None:
        """New files come before the commit and old ones go after it, so no row lacks its file."""
        # SQLite can switch its key checks off only outside a transaction.
        with connection.constraint_checks_disabled(), transaction.atomic():
            replaced = _files_in_use()
            with self._reading_what_came_later(zipped) as known:
                schema.drop()
                schema.create(self.steps)
                self._load(zipped)
                _migrate()
                with later.explaining_faults():
                    kept = known.apply(actor) if known else None
            connection.check_constraints()
            # Only now, so that an erased patient's photographs never touch the disk again.
            in_use = _files_in_use()
            _add_files(zipped, in_use.intersection(self.manifest["files"]))
            files.delete_on_commit(replaced - in_use)
            fragments.overwrite_on_commit()  # An erasure here may still have been waiting for it.
            trail.record(actor=actor, action="backup.restored", after={"made_at": self.made_at})
        return kept

    def _reading_what_came_later(
        self, zipped: ZipFile
    ) -> AbstractContextManager[later.Later | None]:
        if not upgrades.applied():
            return nullcontext()
        if upgrades.are_pending():
            _migrate()  # So that today's models can read it.
        return later.read(self._events(zipped))

    def _events(self, zipped: ZipFile) -> Iterator[Event]:
        name = Event._meta.db_table
        if name not in self.manifest["tables"]:
            return
        columns = self.manifest["tables"][name]["columns"]
        fields: list[Any] = [Event._meta.get_field(column) for column in columns]
        with zipped.open(archive.table_entry(name)) as lines:
            for line in lines:
                yield Event(**dict(zip(columns, archive.decode_row(line, fields), strict=True)))

    def _load(self, zipped: ZipFile) -> None:
        tables = schema.tables(self.steps)
        _check_keys()
        with triggers.suspended(tables), connection.cursor() as cursor:
            # Release 1.0.0's. On PostgreSQL it refuses names that SQLite told apart: "é" and "É".
            cursor.execute("DROP INDEX IF EXISTS username_unique_in_any_case")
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
            with _explaining_file_faults(self.path), ZipFile(self._zip) as zipped:
                yield zipped
        except (DataError, IntegrityError) as error:
            raise ValidationError(
                f"The database refused the rows in {self.path}. Nothing was changed.\n{error}"
            ) from error
        except _DAMAGE as error:
            raise ValidationError(
                f"{self.path} is damaged, or was not made by the `backup` command. "
                "Nothing was changed. Try another copy of it."
            ) from error


@contextmanager
def opened(path: Path, identity: Path | None) -> Iterator[Backup]:
    """A plain or an encrypted backup. `identity` is the file that holds the private key."""
    with ExitStack() as stack:
        with _explaining_file_faults(path):
            decrypted = stack.enter_context(encryption.decrypted(path, identity))
        yield Backup(path, decrypted)


@contextmanager
def _explaining_file_faults(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise ValidationError(
            f"Cannot use {error.filename or path}: {error.strerror}. Nothing was changed."
        ) from error


def _migrate() -> None:
    call_command("migrate", verbosity=0, skip_checks=True)
    _check_keys()


def _check_keys() -> None:
    """PostgreSQL alters no table while a check of its keys is waiting for the commit."""
    if connection.vendor == "postgresql":
        connection.check_constraints()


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


def _add_files(zipped: ZipFile, names: Iterable[str]) -> None:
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
