"""Asking for jobs and cancelling them."""

import logging
import os
import threading
from typing import Any

from django.db import close_old_connections, transaction
from django.utils import timezone

from bcct_app.audit import trail
from bcct_app.celery import app
from bcct_app.jobs import attempts
from bcct_app.jobs.models import UNFINISHED, Job, State

logger = logging.getLogger(__name__)

# A worker does one job at a time, whether it came by the broker or by recovery.
busy = threading.Lock()


@app.task(name="bcct.run_job")
def run_job(job_id: int) -> None:
    close_old_connections()
    work_on(job_id)


def work_on(job_id: int) -> None:
    with busy:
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
    unfinished = Job.objects.filter(pk=job.pk, state__in=UNFINISHED)
    if unfinished.update(state=State.CANCELLED, message="", finished_at=timezone.now()):
        trail.record(actor=actor, action="job.cancelled", subject=job)
