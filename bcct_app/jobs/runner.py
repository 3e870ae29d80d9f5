"""The process that does a lane's jobs. Killing it stops a job, whatever the job is doing."""

import sys
import tempfile
import time
from contextlib import suppress
from multiprocessing.connection import Connection, Pipe
from typing import TYPE_CHECKING

import django
from django import db

from bcct_app.jobs import processes
from bcct_app.jobs.lanes import Lane

if TYPE_CHECKING:
    from bcct_app.jobs.models import Job


SQLITE_WAIT_SECONDS = 24 * 3600


class Died(Exception):
    """The process has gone in mid-job."""


class Runner:
    """The worker's end. The process starts with the first job, and stays for the next."""

    def __init__(self, lane: Lane) -> None:
        self._lane = lane
        self._pipe, theirs = Pipe()
        with theirs:
            descriptor = theirs.fileno()
            self._process = processes.start(__name__, str(descriptor), pass_fds=[descriptor])
        processes.lower_priority(self._process, lane.niceness)
        self._last_used = time.monotonic()

    @property
    def is_spent(self) -> bool:
        has_idled = time.monotonic() - self._last_used > self._lane.idle_seconds
        return has_idled or self._process.poll() is not None

    def begin(self, job: "Job", temporary_folder: str) -> None:
        with suppress(ConnectionError):  # `outcome` will tell of its death.
            self._pipe.send((job, temporary_folder))

    def has_ended(self, within_seconds: float) -> bool:
        return self._pipe.poll(within_seconds)

    def outcome(self) -> str:
        """Why the job failed. Empty if it did not."""
        self._last_used = time.monotonic()
        try:
            return self._pipe.recv()
        except (EOFError, ConnectionError):
            self.kill()
            raise Died(self._process.returncode) from None

    def kill(self) -> None:
        """The database takes back whatever it had not committed."""
        with self._process, self._pipe:
            self._process.kill()


def _do_jobs(worker: Connection) -> None:
    processes.die_with_parent()
    django.setup()
    from bcct_app.jobs import attempts

    _outwait_any_import()
    with suppress(EOFError, ConnectionError):
        while True:
            job, tempfile.tempdir = worker.recv()
            _have_postgresql_notice_our_death()
            failure = attempts.perform(job)
            db.connection.close()
            worker.send(failure)


def _outwait_any_import() -> None:
    """A job that gave up on SQLite's lock would lose its work. Cancelling still ends the wait."""
    if db.connection.vendor == "sqlite":
        db.connection.settings_dict["OPTIONS"]["timeout"] = SQLITE_WAIT_SECONDS


def _have_postgresql_notice_our_death() -> None:
    """Or a statement that is waiting for one lock would keep all its others until it got that."""
    if db.connection.vendor == "postgresql":
        with suppress(db.Error), db.connection.cursor() as cursor:  # Not on every system.
            cursor.execute("SET client_connection_check_interval = '1s'")


if __name__ == "__main__":
    _do_jobs(Connection(int(sys.argv[1])))
