"""The folder of an attempt that is running: its progress, its temporary files, and a lock.

These are not in the job's row, which cannot be written while an import holds the database.
"""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from django.conf import settings

from bcct_app.core import folder_locks
from bcct_app.jobs import heartbeat

if TYPE_CHECKING:
    from bcct_app.jobs.models import Job


class Progress(NamedTuple):
    percent: int
    message: str


def folder_of(job: "Job") -> Path:
    return _all_folders() / f"{job.public_id}.{job.attempt}"


@contextmanager
def holding(job: "Job") -> Iterator[None]:
    """The system lets go of the lock however the process ends, so a held job is a live one."""
    folder = folder_of(job)
    _all_folders().mkdir(mode=0o700, exist_ok=True)
    folder.mkdir(mode=0o700, exist_ok=True)
    with folder_locks.holding(folder):
        try:
            yield
        finally:
            shutil.rmtree(folder, ignore_errors=True)


def discard_abandoned() -> None:
    """What a killed worker left. A new folder is spared, since it may be about to be locked."""
    for folder in _all_folders().glob("*"):
        if not heartbeat.is_fresh(folder) and not folder_locks.is_held(folder):
            shutil.rmtree(folder, ignore_errors=True)


def write_progress(job: "Job", progress: Progress) -> None:
    draft = folder_of(job) / "next-progress"
    with suppress(OSError):  # The work matters more than the news of it.
        draft.write_text(f"{progress.percent} {progress.message}", encoding="utf-8")
        draft.replace(draft.with_name("progress"))


def read_progress(job: "Job") -> Progress | None:
    try:
        percent, message = (folder_of(job) / "progress").read_text(encoding="utf-8").split(" ", 1)
        return Progress(int(percent), message)
    except (OSError, ValueError):
        return None


def _all_folders() -> Path:
    return settings.DATA_DIR / "running"
