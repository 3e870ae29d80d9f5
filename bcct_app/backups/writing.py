"""Making a backup while others go on writing."""

import errno
import hashlib
import json
import os
import time
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from io import BufferedReader
from pathlib import Path
from typing import IO, Any, NamedTuple
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile

from django.conf import settings
from django.core.exceptions import ValidationError
from django.core.files.storage import default_storage
from django.db import connection
from django.utils import timezone

from bcct_app.backups import archive, encryption, schema
from bcct_app.core import drafts, folder_locks, upgrades

# What expires within a day must not live on in a backup.
SHORT_LIVED = {
    "accounts_failure",
    "api_reply",
    "django_session",
    "downloads_download",
    "exchange_upload",
    "folders_batch",
    "folders_storedfile",
    "jobs_worker",
    "patients_pendingoverwrite",
    "photographs_discardedfile",
}
ERASURES = ("patient.erased", "variable.deleted")
DRAFT_IDLE_SECONDS = 3600


class Written(NamedTuple):
    manifest: archive.Manifest
    missing: set[str]  # Files that rows refer to, and that were not there to copy.


def suffix() -> str:
    """For a backup that the product names."""
    return ".zip.age" if settings.BACKUP_RECIPIENT else ".zip"


def write_backup(path: Path, *, note: Callable[[str], None]) -> Written:
    """Encrypted if there is a recipient, and readable only by its owner.

    The file appears only once it is whole and has been read back.
    """
    if path.exists() and (not path.is_file() or path.stat().st_size):
        raise ValidationError(f"{path} already exists. Give the backup a new name.")
    try:
        discard_unmarked_drafts(path.parent)
        with drafts.whole_file(path) as file:
            written = _write_consistent(file, note)
    except OSError as error:
        raise ValidationError(
            f"Cannot write {path}: {error.strerror}. No backup was made. "
            "Choose a folder that exists, is yours and has room."
        ) from error
    return written


def discard_unmarked_drafts(folder: Path) -> None:
    """Those that `drafts.sweep` cannot find: of release 1.0.0, or begun on a full data folder."""
    for draft in folder.glob(f"{drafts.PREFIX}*/*"):
        if folder_locks.is_held(draft.parent):
            continue
        with suppress(OSError):  # It may be another account's.
            is_idle = time.time() - draft.stat().st_mtime > DRAFT_IDLE_SECONDS
            if not (is_idle and draft.is_file()):
                continue
            if archive.begins_as_backup(draft) or encryption.is_encrypted(draft):
                draft.unlink()
                draft.parent.rmdir()


def _write_consistent(file: IO[bytes], note: Callable[[str], None]) -> Written:
    """Begin again after an erasure, which a backup that ends later must respect, and after the
    deletion of a file, since files are outside the snapshot.

    A file that is missing from two snapshots was lost earlier, and is no reason to lose the rest.
    """
    write_and_check = _write_encrypted if settings.BACKUP_RECIPIENT else _write_plain
    missed_before: set[str] = set()
    while True:
        erasures = _count_erasures()
        manifest, missing = write_and_check(file, note)
        if missing <= missed_before and _count_erasures() == erasures:
            break
        note("Something was erased meanwhile, or a photograph is missing. Beginning again.")
        missed_before |= missing
        file.seek(0)
        file.truncate()
    for name in sorted(missing):
        note(f"Warning: {default_storage.path(name)} is missing, so the backup lacks it.")
    return Written(manifest, missing)


def _count_erasures() -> int:
    events = schema.tables(upgrades.applied()).get("audit_event")
    return events.objects.filter(action__in=ERASURES).count() if events else 0


def _write_plain(file: IO[bytes], note: Callable[[str], None]) -> Written:
    written = _write(file, note)
    damage = (BadZipFile, zlib.error, EOFError)
    with _reading_back(file, note) as stored, suppress(*damage), ZipFile(stored) as zipped:
        if zipped.testzip() is None:
            return written
    raise _misread()


def _write_encrypted(file: IO[bytes], note: Callable[[str], None]) -> Written:
    """Without the private key, all that can be checked is that the disk has every byte."""
    digest = hashlib.sha256()

    def write(chunk: bytes) -> None:
        digest.update(chunk)
        file.write(chunk)

    with encryption.encrypting(write, settings.BACKUP_RECIPIENT) as stream:
        written = _write(stream, note)
    with _reading_back(file, note) as stored:
        if hashlib.file_digest(stored, "sha256").digest() == digest.digest():
            return written
    raise _misread()


def _reading_back(file: IO[bytes], note: Callable[[str], None]) -> BufferedReader:
    file.flush()
    os.fsync(file.fileno())
    if hasattr(os, "posix_fadvise"):  # So as to read the disk, and not the system's memory of it.
        os.posix_fadvise(file.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)
    note("Reading it back…")
    return Path(file.name).open("rb")


def _misread() -> OSError:
    return OSError(errno.EIO, "the disk did not give back what was written")


def _write(file: IO[bytes], note: Callable[[str], None]) -> Written:
    with ZipFile(file, "w", ZIP_DEFLATED, compresslevel=1, strict_timestamps=False) as zipped:
        note("Copying the database…")
        with _snapshot():
            made_at, steps = timezone.now(), upgrades.applied()
            kept, tables = {}, {}
            for name, model in schema.tables(steps).items():
                if name not in SHORT_LIVED:
                    kept[name] = model
                    with _releasing_locks():
                        tables[name] = _write_table(zipped, name, model)
            files = schema.stored_files(kept)
        note("Copying the photographs…")
        copied = []
        for name in sorted(files):
            if _write_file(zipped, name):
                copied.append(name)
        manifest = archive.Manifest(
            format=archive.FORMAT,
            made_at=made_at.isoformat(),
            migrations=sorted(steps),
            tables=tables,
            files=copied,
        )
        zipped.writestr(archive.MANIFEST, json.dumps(manifest))
    return Written(manifest, files.difference(copied))


@contextmanager
def _snapshot() -> Iterator[None]:
    """One unchanging view that makes no writer wait. `atomic` would take SQLite's write lock."""
    kind = "DEFERRED" if connection.vendor == "sqlite" else "ISOLATION LEVEL REPEATABLE READ"
    with connection.cursor() as cursor:
        cursor.execute(f"BEGIN {kind}")
        try:
            yield
        finally:
            cursor.execute("ROLLBACK")


@contextmanager
def _releasing_locks() -> Iterator[None]:
    """Regrading waits for whoever has read the active list, which PostgreSQL's locks tell it."""
    if connection.vendor != "postgresql":
        yield
        return
    with connection.cursor() as cursor:
        cursor.execute("SAVEPOINT before_reading")
        yield
        cursor.execute("ROLLBACK TO SAVEPOINT before_reading")  # The snapshot stays.


def _write_table(zipped: ZipFile, name: str, model: Any) -> archive.Table:
    columns = [field.attname for field in model._meta.local_concrete_fields]
    count = 0
    entry = zipped.open(archive.table_entry(name), "w", force_zip64=True)
    with entry, suppress(ValueError):  # SQLite does not notice that a value has become garbled.
        for row in model._base_manager.order_by("pk").values_list(*columns).iterator():
            entry.write(archive.encode_row(row))
            count += 1
        return archive.Table(columns=columns, rows=count)
    raise ValidationError(
        f"Row {count + 1:,} of the table {name} cannot be read, so no backup was made and nothing "
        'was changed. See "The database is damaged" in docs/restoring.md.'
    )


def _write_file(zipped: ZipFile, name: str) -> bool:
    """False if the file is not there."""
    try:
        zipped.write(default_storage.path(name), archive.file_entry(name), ZIP_STORED)
    except FileNotFoundError:
        return False
    except PermissionError as error:
        raise ValidationError(
            f"Cannot read {error.filename}, so no backup was made. "
            "Run this as the account that runs the server."
        ) from error
    return True
