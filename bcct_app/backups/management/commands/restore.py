import time
from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.core.management import CommandError
from django.utils import timezone

from bcct_app.backups import automatic, schema
from bcct_app.backups.archive import contents
from bcct_app.backups.restoring import Backup
from bcct_app.core import upgrades
from bcct_app.core.commands import STILL_RUNNING, BaseCommand
from bcct_app.jobs import heartbeat


class Command(BaseCommand):
    help = "Put a backup's data into this installation, which has to be stopped."
    needs_migrated_database = False
    runs_alone = True

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path, help="a file that `backup` wrote")
        parser.add_argument(
            "--overwrite", action="store_true", help="replace the data that is here now"
        )

    def handle(self, *, file: Path, overwrite: bool, **options: Any) -> None:
        self.note("Checking the backup…")
        backup = Backup(file)
        made = f"{timezone.localtime(backup.made_at):%d %B %Y, %H:%M %Z}"
        here = schema.tables(upgrades.applied())
        self.note(
            f"Warning: patients erased since {made} come back with this backup, "
            "and so do consents withdrawn, accounts switched off, passwords changed, links used "
            "and keys revoked since then."
        )
        erased = _count(here, "audit_event", action="patient.erased", at__gt=backup.made_at)
        if erased:
            self.note(f"Erasures here since then: {erased}. You will have to repeat them.")

        if _holds_data(here) and not overwrite:
            raise CommandError(
                "This installation holds data, so nothing was restored. Add --overwrite to "
                "replace it, or restore into a new data folder and database."
            )
        if _runs_elsewhere(here):
            raise CommandError(STILL_RUNNING)
        if _holds_data(here):
            automatic.back_up(before="restore", note=self.note)
            self.note("Copy it elsewhere to keep the audit trail's later events.")
        backup.restore(actor=self, note=self.note)
        self.stdout.write(f"Restored {contents(backup.manifest)}, as of {made}.")


def _count(tables: schema.Tables, table: str, **conditions: Any) -> int:
    if table not in tables:
        return 0
    return tables[table].objects.filter(**conditions).count()


def _holds_data(tables: schema.Tables) -> bool:
    return any(
        _count(tables, table) for table in ("patients_patient", "accounts_user", "accounts_apikey")
    )


def _runs_elsewhere(tables: schema.Tables) -> bool:
    """Whether a worker uses this database from another data folder, whose lock we do not hold.

    A worker that has just been stopped still looks alive, until it misses a beat.
    """
    asked_at = timezone.now()
    if _count(tables, "jobs_worker", heartbeat_at__gt=heartbeat.cutoff()):
        time.sleep(1.5 * heartbeat.INTERVAL.total_seconds())
    return bool(_count(tables, "jobs_worker", heartbeat_at__gt=asked_at))
