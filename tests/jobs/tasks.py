"""Tasks for the tests of jobs. Each stores one audit event, so that results can be counted."""

import ctypes
import errno
import itertools
import os
import tempfile
import time
from datetime import UTC, datetime
from pathlib import Path

from django.core.exceptions import ValidationError
from django.db import connection, transaction

from bcct_app.audit import trail
from bcct_app.jobs.models import Job, Worker


def finish(attempt):
    with attempt.finishing("/patients/"):
        trail.record(actor=attempt.actor, action="test.done")


def wait_for_file(attempt, path):
    Path(f"{path}.pid").write_text(str(os.getpid()))
    while not Path(path).exists():
        attempt.report(0.5, "Waiting")
        time.sleep(0.05)
    finish(attempt)


def count_for_ever(attempt, path):
    Path(f"{path}.pid").write_text(str(os.getpid()))
    for number in itertools.count():
        attempt.report(0.5, f"Step {number}")
        time.sleep(0.05)


def store_for_ever(attempt, path):
    """As a long import: in its transaction, with a draft on disk, and deaf to everything."""
    long_ago = datetime(2020, 1, 1, tzinfo=UTC)  # Which spares a test the wait for silence.
    with transaction.atomic():
        Job.objects.update(heartbeat_at=long_ago)
        Worker.objects.update(heartbeat_at=long_ago)
    with attempt.finishing():
        trail.record(actor=attempt.actor, action="test.done")
        _block_every_thread(path)


def solve_for_ever(attempt, path):
    if connection.vendor == "sqlite":
        (milliseconds,) = connection.cursor().execute("PRAGMA busy_timeout").fetchone()
        Path(f"{path}.patience").write_text(str(milliseconds // 1000))
    _block_every_thread(path)


def _block_every_thread(path):
    """As compiled code does that keeps the interpreter's lock. PostgreSQL is left at work too."""
    tempfile.mkstemp(suffix=".draft")
    if connection.vendor == "postgresql":
        connection.connection.pgconn.send_query(b"SELECT pg_sleep(3600)")
    Path(f"{path}.pid").write_text(str(os.getpid()))
    ctypes.PyDLL(None).sleep(3600)


def fill_the_disk(attempt):
    raise OSError(errno.ENOSPC, "No space left on device")


def fail_to_open(attempt, name):
    try:
        Path(name).read_bytes()
    except OSError as error:
        raise LookupError(name) from error


def crash():
    raise KeyError


def tidy():
    trail.record(actor=trail.Named("test:"), action="test.done")


def refuse(attempt):
    raise ValidationError("Too few patients.")


def crash_while_storing(attempt, value):
    with attempt.finishing():
        trail.record(actor=attempt.actor, action="test.done")
        raise KeyError(value)
