import fcntl
import os
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from django.conf import settings
from django.core.exceptions import ValidationError
from django.core.management import base

from bcct_app.core import upgrades

STILL_RUNNING = "This installation is running. Stop its server, workers and commands first."


class BaseCommand(base.BaseCommand):
    """Fails with a sentence, not a traceback, and is the actor of whatever it writes."""

    requires_system_checks = ()
    suppressed_base_arguments = {  # Django's, and no part of the product.
        *("--version", "--verbosity", "--settings", "--pythonpath", "--traceback"),
        *("--no-color", "--force-color"),
    }
    needs_migrated_database = True
    runs_alone = False
    limited_to = ()  # Whoever can run a command can read the database.

    @property
    def actor_name(self) -> str:
        return f"command:{type(self).__module__.rpartition('.')[2]}"

    def create_parser(self, prog_name: str, subcommand: str, **kwargs: Any) -> base.CommandParser:
        # An abbreviation that works today would break when an option is added.
        return super().create_parser(prog_name, subcommand, allow_abbrev=False, **kwargs)

    def execute(self, *args: Any, **options: Any) -> str | None:
        with self._holding_data_folder():
            self._require_usable_database()
            try:
                return super().execute(*args, **options)
            except ValidationError as error:
                raise base.CommandError("\n".join(error.messages)) from error

    def note(self, message: str) -> None:
        """Progress and warnings go to standard error, so that results can be piped."""
        self.stderr.write(message, style_func=str)

    @contextmanager
    def _holding_data_folder(self) -> Iterator[None]:
        """The system lets go of this lock however the process ends."""
        folder = os.open(settings.DATA_DIR, os.O_RDONLY)
        try:
            try:
                kind = fcntl.LOCK_EX if self.runs_alone else fcntl.LOCK_SH
                fcntl.flock(folder, kind | fcntl.LOCK_NB)
            except BlockingIOError:
                raise base.CommandError(
                    STILL_RUNNING
                    if self.runs_alone
                    else "A backup is being restored here. Try again when that has finished."
                ) from None
            yield
        finally:
            os.close(folder)

    def _require_usable_database(self) -> None:
        if not upgrades.are_known(upgrades.applied()):
            raise base.CommandError(
                "A later release has upgraded this database, and this one could damage it. Use "
                "that release, or restore an earlier backup into a new data folder and database."
            )
        if self.needs_migrated_database and upgrades.are_pending():
            raise base.CommandError("The database is not ready. Run the `migrate` command first.")
