"""The worker's side of a large import. A job's row holds no cell of the file, even on failure."""

from functools import partial
from typing import Any

from django.core.exceptions import ValidationError

from bcct_app.exchange import undoing, uploads
from bcct_app.exchange.models import Import
from bcct_app.jobs.attempts import Attempt
from bcct_app.spreadsheets import Refused

STORING = "Storing and grading the rows"
UNDOING = "Undoing the rows"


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
        attempt.report(0, STORING)
        return attempt.finishing(run.get_absolute_url())

    report = partial(attempt.report, message=STORING)
    try:
        uploads.store_now(attempt.actor, run, storing=storing, report=report, **choices)
    except Refused:
        raise ValidationError("Nothing was imported. Check the file again.") from None


def undo(attempt: Attempt, *, import_id: int) -> None:
    run = Import.objects.get(pk=import_id)
    report = partial(attempt.report, message=UNDOING)
    report(0)
    with attempt.finishing(run.get_absolute_url()):
        undoing.undo_import(actor=attempt.actor, run=run, report=report)
