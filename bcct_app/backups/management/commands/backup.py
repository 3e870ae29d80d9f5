from argparse import ArgumentParser
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from django.conf import settings
from django.core.management import CommandError
from django.db import Error

from bcct_app.audit import trail
from bcct_app.backups.archive import contents
from bcct_app.backups.writing import write_backup
from bcct_app.core import disk, upgrades
from bcct_app.core.commands import BaseCommand


class Command(BaseCommand):
    help = "Write all of the installation's data to one file. It may be running meanwhile."
    needs_migrated_database = False  # A backup is most wanted just before an upgrade.

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path, help="a new file, such as bcct-2026-01-31.zip")

    def handle(self, *, file: Path, **options: Any) -> None:
        if not upgrades.applied():
            raise CommandError(
                "This database is empty, so no backup was made. "
                "Check DATABASE_URL and BCCT_DATA_DIR."
            )
        if file.suffix == ".age" and not settings.BACKUP_RECIPIENT:
            raise CommandError(
                f"{file} is named as if encrypted, but BCCT_BACKUP_RECIPIENT is not set, "
                "so no backup was made. Set it to an age public key, or end the name with .zip."
            )
        can_audit = not upgrades.are_pending()
        if can_audit:
            with self._despite_full_disk("Some viewings have yet to enter the audit trail."):
                trail.catch_up()
        manifest, missing = write_backup(file, note=self.note)
        if can_audit:
            with self._despite_full_disk("The audit trail could not record this backup."):
                trail.record(actor=self, action="backup.made")
        self.stdout.write(f"Backed up {contents(manifest)} to {file}.")
        if recipient := settings.BACKUP_RECIPIENT:
            self.note(f"It is encrypted with age. Only the private key of {recipient} opens it.")
        else:
            self.note(
                "The file holds patient data and is not encrypted. "
                "Keep it somewhere that is, or set BCCT_BACKUP_RECIPIENT."
            )
        if missing:  # A script has only the status to tell it.
            raise CommandError(
                f"Photographs missing from this backup: {len(missing):,}. It holds all the rest. "
                "Check BCCT_DATA_DIR, or put the files back from an earlier backup."
            )

    @contextmanager
    def _despite_full_disk(self, consequence: str) -> Iterator[None]:
        """A backup to another disk is then wanted more than ever."""
        try:
            yield
        except Error as error:
            if not (cause := disk.why_full(error)):
                raise
            self.note(f"Warning: {cause} {consequence}")
