"""An uploaded file's life: kept, checked, confirmed and discarded. Large ones go to a worker."""

from collections.abc import Callable
from contextlib import AbstractContextManager, suppress
from dataclasses import asdict
from datetime import timedelta
from typing import Any

from django.db import transaction
from django.utils import timezone

from bcct_app.audit import trail
from bcct_app.core.models import Conflict
from bcct_app.exchange import importing, mappings, reviews, undoing
from bcct_app.exchange.models import Import, State, Upload
from bcct_app.exchange.shapes import ReviewSummary
from bcct_app.jobs import queue
from bcct_app.patients import sync
from bcct_app.patients.models import Patient
from bcct_app.spreadsheets import Options, Refused
from bcct_app.tables import Unreadable, unpacked_size

KEPT_FOR = timedelta(hours=24)
# Beyond these, the work takes more than a few seconds.
LARGE_BYTES = 300_000
LARGE_ROWS = 2000


class Discarded(Conflict):
    def __init__(self) -> None:
        super().__init__("The uploaded file is no longer kept. Upload it again.")


def upload(
    *, actor: trail.Actor, name: str, content: bytes, options: Options | None = None
) -> Import:
    """Keep a file and check it. A small one that cannot be read at all is refused at once.

    A page has no `options` yet, so its file is kept if choosing an encoding may help.
    """
    try:
        is_large = unpacked_size(content) > LARGE_BYTES
    except Unreadable as error:
        raise Refused(str(error)) from error
    with transaction.atomic():
        run = Import.objects.create(created_by=actor.actor_name)
        name = importing.name_to_keep(name)
        Upload.objects.create(run=run, name=name, content=content, is_large=is_large)
    check(actor=actor, run=run, options=options or Options())
    checked = summary(run) or {}
    if checked.get("refusal") and (options or not checked.get("needs_encoding")):
        run.delete()
        raise Refused(checked["refusal"])
    return run


def check(*, actor: trail.Actor, run: Import, options: Options) -> None:
    """Read the file with these options, and keep what that shows for `summary`."""
    with transaction.atomic():
        _claim(run, State.PENDING)
        if not Upload.objects.filter(run=run).update(
            options=asdict(options), review=None, rows_to_correct=b""
        ):
            raise Discarded
        if Upload.objects.filter(run=run, is_large=True).exists():
            return _enqueue(actor, run, "Checking a file", "check")
    return check_now(actor, run)


def keep_within_reach(*, actor: trail.Actor, run: Import) -> None:
    """Before showing an import: its last check may quote a patient whom the actor cannot see."""
    if not actor.limited_to or run.is_busy:
        return
    outdated = Upload.objects.filter(run=run).exclude(reach=sync.reach_of(actor))
    options = outdated.values_list("options", flat=True).first()
    if options is None:
        return
    if run.state != State.PENDING:
        discard(run=run)
    elif summary(run):
        with suppress(Conflict):  # It has just been taken further, and has no such review.
            check(actor=actor, run=run, options=Options(**options))


def summary(run: Import) -> ReviewSummary | None:
    return Upload.objects.filter(run=run).values_list("review", flat=True).first()


def confirm(
    *, actor: trail.Actor, run: Import, digest: str, update: bool = False, skip_faults: bool = False
) -> None:
    """Import the file as it was checked. `digest` is that of the summary which was agreed to."""
    choices: dict[str, Any] = {"digest": digest, "update": update, "skip_faults": skip_faults}
    with transaction.atomic():
        _claim(run, State.PENDING)
        if not Upload.objects.filter(run=run).exists():
            raise Discarded
        checked = summary(run)
        if not checked or checked.get("digest") != digest:
            raise Conflict("The file has been checked again since. Look at it, then confirm.")
        if checked["left_out"] and not skip_faults:
            raise Refused({"skip_faults": "Correct the faults, or choose to leave those rows out."})
        if checked["changed"] and not update:
            raise Refused({"update": "Confirm that the stored values are to be changed."})
        rows = max(checked["rows"], checked["new"] + checked["changed"])  # A wide row has many.
        if rows > LARGE_ROWS or Upload.objects.filter(run=run, is_large=True).exists():
            return _enqueue(actor, run, "Importing a file", "store", **choices)
    return store_now(actor, run, **choices)


def undo(*, actor: trail.Actor, run: Import) -> None:
    with transaction.atomic():
        _claim(run, State.STORED)
        if run.new + run.changed > LARGE_ROWS:
            return _enqueue(actor, run, "Undoing an import", "undo")
        return undoing.undo_import(actor=actor, run=run)


def discard(*, run: Import) -> None:
    Upload.objects.filter(run=run).delete()


def discard_old() -> None:
    old = Upload.objects.filter(run__created_at__lt=timezone.now() - KEPT_FOR)
    if old.exists():  # Deleting nothing would still wait for SQLite's write lock.
        old.delete()


def discard_all(patient: Patient) -> None:
    """No search could show that a file does not hold her, so every upload goes."""
    Upload.objects.all().delete()


def check_now(actor: trail.Actor, run: Import) -> None:
    reach = sync.reach_of(actor)
    _keep(run, _review(actor, run), reach)


def store_now(
    actor: trail.Actor,
    run: Import,
    *,
    digest: str,
    storing: Callable[[], AbstractContextManager[Any]] = transaction.atomic,
    **choices: Any,
) -> None:
    """`storing` opens the transaction, once the slow reading is done."""
    reach = sync.reach_of(actor)
    review = _review(actor, run)
    if not (review.survey and review.plan and review.plan.digest == digest):
        _keep(run, review, reach)
        raise importing.Outdated
    with storing():
        kept = Upload.objects.select_for_update().filter(run=run, run__state=State.PENDING)
        name = kept.values_list("name", flat=True).first()
        if name is None:
            raise Discarded
        importing.apply_import(actor=actor, plan=review.plan, run=run, file_name=name, **choices)
        mappings.remember(review.survey, run)
        if review.plan.remarks.faults:
            Upload.objects.filter(run=run).update(content=b"", review=None, options={})
        else:
            discard(run=run)


def _review(actor: trail.Actor, run: Import) -> reviews.Review:
    kept = Upload.objects.filter(run=run, run__state=State.PENDING)
    if not (found := kept.values_list("content", "options").first()):
        raise Discarded
    return reviews.review(actor, bytes(found[0]), Options(**found[1]))


def _keep(run: Import, review: reviews.Review, reach: str) -> None:
    rows, named = b"", []
    if review.survey and review.plan:
        rows = reviews.rows_to_correct(review.survey, review.plan)
        named = reviews.patients_to_correct(review.survey, review.plan)
    # An update, so that a file discarded in the meantime does not come back.
    kept = Upload.objects.filter(run=run, run__state=State.PENDING)
    kept.update(review=review.summary, rows_to_correct=rows, patients_to_correct=named, reach=reach)


def _claim(run: Import, state: State) -> None:
    """Lock it, so that a button pressed twice does its work once."""
    run.refresh_from_db(from_queryset=Import.objects.select_for_update())
    if run.state != state or run.is_busy:
        raise Conflict("This has been done already, or is being done now.")
    if run.job_id:  # A request that has saved something can no longer be answered "busy".
        run.job = None
        run.save(update_fields=["job"])


def _enqueue(actor: trail.Actor, run: Import, title: str, task: str, **arguments: Any) -> None:
    run.job = queue.enqueue(
        actor=actor,
        title=title,
        task=f"bcct_app.exchange.tasks.{task}",
        arguments={"import_id": run.pk, **arguments},
    )
    run.save(update_fields=["job"])
