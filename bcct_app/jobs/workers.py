"""Which workers are running.

Each has a row, which any machine can read, and a file, which it can touch while the database is
locked or the disk is full. Either shows that it is alive.
"""

import socket
from contextlib import suppress
from pathlib import Path

from django.conf import settings
from django.db import Error
from django.utils import timezone

from bcct_app.core.busy import Busy, without_waiting
from bcct_app.jobs import heartbeat
from bcct_app.jobs.models import Worker


def name_of(process_id: int) -> str:
    return f"{process_id}@{socket.gethostname()}"


def live() -> set[str]:
    rows = Worker.objects.filter(heartbeat_at__gte=heartbeat.cutoff())
    by_file = {file.name for file in _folder().glob("*@*") if heartbeat.is_fresh(file)}
    return by_file.union(rows.values_list("name", flat=True))


def any_on_this_machine() -> bool:
    return any(name.endswith(f"@{socket.gethostname()}") for name in live())


def touch(name: str) -> None:
    with suppress(OSError):  # Its row may still speak for it.
        _folder().mkdir(mode=0o700, exist_ok=True)
        (_folder() / name).touch()


def announce(name: str) -> None:
    """This waits for SQLite's lock, so it needs a thread that nothing urgent shares."""
    Worker.objects.update_or_create(name=name, defaults={"heartbeat_at": timezone.now()})
    Worker.objects.filter(heartbeat_at__lt=heartbeat.cutoff()).delete()
    for file in _folder().glob("*@*"):
        if not heartbeat.is_fresh(file):
            file.unlink(missing_ok=True)


def withdraw(name: str) -> None:
    (_folder() / name).unlink(missing_ok=True)
    with suppress(Busy, Error), without_waiting():  # Or the row expires by itself.
        Worker.objects.filter(name=name).delete()


def _folder() -> Path:
    return settings.DATA_DIR / "workers"
