import time
from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.core.management import CommandError
from django.utils import timezone

from bcct_app.accounts import users
from bcct_app.accounts.models import User
from bcct_app.backups import automatic, later, restoring, schema
from bcct_app.backups.archive import contents
from bcct_app.core import upgrades
from bcct_app.core.commands import STILL_RUNNING, BaseCommand
from bcct_app.jobs import heartbeat

UNKNOWN = (
    "Warning: nothing here could tell what happened after {made}. Patients erased since then are "
    "back, and so are withdrawn consents, deleted photographs, switched-off accounts, old "
    "passwords and revoked keys. If there is a newer backup, restore that one, and then this one "
    "over it. Otherwise repeat those steps before anyone else signs in."
)
FOREIGN = (
    "The data that was here belonged to another installation, so none of it was kept. "
    "To go back to it, restore the backup that was made first."
)


class Command(BaseCommand):
    help = "Put a backup's data into this installation, which has to be stopped."
    needs_migrated_database = False
    runs_alone = True

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path, help="a file that `backup` wrote")
        parser.add_argument(
            "--identity",
            type=Path,
            metavar="KEYFILE",
            help="for an encrypted backup, the file that holds its private age key",
        )
        parser.add_argument(
            "--overwrite", action="store_true", help="replace the data that is here now"
        )

    def handle(self, *, file: Path, identity: Path | None, overwrite: bool, **options: Any) -> None:
        self.note("Checking the backup…")
        with restoring.opened(file, identity) as backup:
            made = f"{timezone.localtime(backup.made_at):%d %B %Y, %H:%M %Z}"
            here = schema.tables(upgrades.applied())
            held_data = _holds_data(here)
            if held_data and not overwrite:
                raise CommandError(
                    "This installation holds data, so nothing was restored. Add --overwrite to "
                    f"take it back to {made}, or restore into a new data folder and database."
                )
            if _runs_elsewhere(here):
                raise CommandError(STILL_RUNNING)
            if held_data:
                automatic.back_up(before="restore", note=self.note)
            is_ahead = _count(here, "audit_event", at__gte=backup.made_at) > 0
            kept = backup.restore(actor=self, note=self.note)

        self.stdout.write(f"Restored {contents(backup.manifest)}, as of {made}.")
        if kept is not None:
            self._report(kept)
        if kept is None or not is_ahead:
            self.note(UNKNOWN.format(made=made))
        if kept is None and held_data:
            self.note(FOREIGN)
        if User.objects.exists() and not users.administrators().exists():
            self.note("No account is an administrator. The server prints a link that makes one.")

    def _report(self, kept: later.Kept) -> None:
        lines = [f"  {label}: {count:,}" for label, count in kept.items() if count]
        if lines:
            self.stdout.write("\n".join(["Kept from the data that was here:", *lines]))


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
