"""The worker's side of a large import. A job's row holds no cell of the file, even on failure."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from django.conf import settings
from django.core.exceptions import ValidationError

from bcct_app.exchange import undoing, uploads
from bcct_app.exchange.models import Import
from bcct_app.jobs.attempts import Attempt
from bcct_app.jobs.models import Job
from bcct_app.spreadsheets import Refused


def check(attempt: Attempt, *, import_id: int) -> None:
    run = Import.objects.get(pk=import_id)
    attempt.report(0, "Reading the file and checking every row")
    uploads.check_now(attempt.actor, run)
    with attempt.finishing(run.get_absolute_url()):
        pass


def store(attempt: Attempt, *, import_id: int, **choices: Any) -> None:
    run = Import.objects.get(pk=import_id)
    attempt.report(0, "Reading the file")

    def storing() -> Any:
        attempt.report(0, "Storing and grading the rows")
        return attempt.finishing(run.get_absolute_url())

    with _reporting(attempt.job) as report:
        try:
            uploads.store_now(attempt.actor, run, storing=storing, report=report, **choices)
        except Refused:
            raise ValidationError("Nothing was imported. Check the file again.") from None


def undo(attempt: Attempt, *, import_id: int) -> None:
    run = Import.objects.get(pk=import_id)
    attempt.report(0, "Undoing the rows")
    with _reporting(attempt.job) as report, attempt.finishing(run.get_absolute_url()):
        undoing.undo_import(actor=attempt.actor, run=run, report=report)


def percent_stored(job: Job) -> int | None:
    """How far the job's one transaction has come, if it is in it."""
    with suppress(OSError, ValueError):
        return int(_progress_file(job).read_text())
    return None


@contextmanager
def _reporting(job: Job) -> Iterator[Callable[[float], None]]:
    """Progress goes by a file: written to the database, it would show only once it was over."""
    path = _progress_file(job)
    path.parent.mkdir(exist_ok=True)

    def report(share: float) -> None:
        path.write_text(str(int(100 * share)))

    try:
        yield report
    finally:
        path.unlink(missing_ok=True)


def _progress_file(job: Job) -> Path:
    return settings.DATA_DIR / "progress" / str(job.public_id)
