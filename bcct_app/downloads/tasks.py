import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from django.core.exceptions import ValidationError

from bcct_app.audit import trail
from bcct_app.core import disk
from bcct_app.downloads import keeping
from bcct_app.downloads.models import Download, folder, path_of, patients_beside
from bcct_app.jobs.attempts import Attempt

# A file that can be made again must not take the room that the database needs.
ROOM_TO_LEAVE = 100_000_000


def make(attempt: Attempt) -> None:
    """If its process is killed, `keeping.sweep` deletes what it had written."""
    download = Download.objects.filter(job=attempt.job).first()
    if download is None or download not in keeping.kept_for(download.user):
        raise ValidationError("This request is no longer kept. Ask for the file again.")
    try:
        _write(attempt, download)
        with attempt.finishing(download.get_absolute_url()):
            pass
    except BaseException:
        path_of(attempt.job).unlink(missing_ok=True)
        patients_beside(path_of(attempt.job)).unlink(missing_ok=True)
        raise


def _write(attempt: Attempt, download: Download) -> None:
    def progress(done: int, total: int) -> None:
        if disk.free_bytes() < ROOM_TO_LEAVE:
            raise ValidationError(f"The server's disk is nearly full. {disk.WAY_OUT}")
        attempt.report(done / max(total, 1), "Making the file. It will wait on your home page.")

    progress(0, 1)
    folder().mkdir(mode=0o700, exist_ok=True)
    with _new_file(path_of(attempt.job)) as file, trail.gathering() as patients:
        download.recipe.write(file, progress)
    with _new_file(patients_beside(path_of(attempt.job))) as file:
        file.writelines(f"{each}\n".encode() for each in patients)


@contextmanager
def _new_file(path: Path) -> Iterator[IO[bytes]]:
    with open(path, "xb", opener=_privately) as file:
        yield file
        file.flush()
        os.fsync(file.fileno())  # Or a power cut could leave a shorter file, marked as ready.


def _privately(path: str, flags: int) -> int:
    return os.open(path, flags, 0o600)
