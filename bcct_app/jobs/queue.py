"""Asking for jobs and cancelling them."""

import logging
import os
from contextlib import suppress
from queue import SimpleQueue
from typing import Any

from django.db import transaction
from django.utils import timezone

from bcct_app.audit import trail
from bcct_app.celery import app
from bcct_app.core.busy import Busy, without_waiting
from bcct_app.jobs import attempts, cancel_notes
from bcct_app.jobs.models import UNFINISHED, Job, State

logger = logging.getLogger(__name__)

# The ids that the broker has brought to this worker, for its dispatcher. None only wakes that.
deliveries: SimpleQueue[int | None] = SimpleQueue()


@app.task(name="bcct.run_job")
def run_job(job_id: int) -> None:
    deliveries.put(job_id)


def work_on(job_id: int) -> None:
    """Do a waiting job in this process."""
    if job := attempts.claim(job_id):
        attempts.run(job)


def enqueue(*, actor: trail.Actor, title: str, task: str, arguments: dict[str, Any]) -> Job:
    """Have a worker call the function named `task` once the caller's transaction commits."""
    job = Job.objects.create(
        title=title, task=task, arguments=arguments, requested_by=actor.actor_name
    )
    transaction.on_commit(lambda: send(job.pk))
    return job


def run_here(
    *,
    actor: trail.Actor,
    title: str,
    task: str,
    arguments: dict[str, Any],
    listener: attempts.Listener | None = None,
) -> Job:
    """Do a job in this process, for commands that need no worker. Returns it finished."""
    job = Job.objects.create(
        title=title,
        task=task,
        arguments=arguments,
        requested_by=actor.actor_name,
        state=State.RUNNING,
        attempt=1,
    )
    try:
        attempts.run(job, listener)
    except KeyboardInterrupt:
        cancel(actor=actor, job=job)
        raise
    record_cancellations()
    job.refresh_from_db()
    return job


def send(job_id: int) -> None:
    """A broker that is down loses nothing: an idle worker finds the row."""
    try:
        run_job.delay(job_id)
    except Exception as error:  # Each transport raises errors of its own.
        logger.warning("The broker did not take a job (%s).", type(error).__name__)


def broker_answers() -> bool:
    if folder := app.conf.broker_transport_options.get("data_folder_out"):
        return os.access(folder, os.W_OK)
    try:
        with app.connection_for_write() as broker:
            broker.ensure_connection(max_retries=0)
    except Exception:  # As in `send`.
        return False
    return True


@transaction.atomic
def cancel(*, actor: trail.Actor, job: Job) -> None:
    """Its worker kills it on seeing this. For a job that is storing its result, this waits."""
    stopped = {"state": State.CANCELLED, "message": "", "finished_at": timezone.now()}
    if Job.objects.filter(pk=job.pk, state__in=UNFINISHED).update(**stopped):
        job.with_helpers().filter(state__in=UNFINISHED).update(**stopped)
        trail.record(actor=actor, action="job.cancelled", subject=job)


def cancel_without_waiting(*, actor: trail.Actor, job: Job) -> None:
    """Stop the job now, and record that as soon as the database can. No rollback undoes this."""
    try:
        for each in job.with_helpers().filter(state__in=UNFINISHED):
            cancel_notes.leave(each.public_id, actor.actor_name)
    except OSError:
        cancel(actor=actor, job=job)
    with suppress(Busy), without_waiting():
        record_cancellations()


def record_cancellations() -> None:
    noted = cancel_notes.names()
    if not noted:
        return
    unfinished = Job.objects.filter(state__in=UNFINISHED).order_by("pk")
    for job in unfinished:
        if author := cancel_notes.author(job.public_id):
            with transaction.atomic():
                if unfinished.filter(pk=job.pk).select_for_update(skip_locked=True).exists():
                    cancel(actor=trail.Named(author), job=job)
    cancel_notes.discard(noted - {str(job.public_id) for job in unfinished.all()})
