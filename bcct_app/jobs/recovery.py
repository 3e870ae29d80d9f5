"""Putting right what a dead worker or a lost message leaves behind, without the broker."""

import logging
from datetime import timedelta

from django.db.models import QuerySet
from django.utils import timezone

from bcct_app.jobs import heartbeat, queue
from bcct_app.jobs.models import Job, State, Worker

logger = logging.getLogger(__name__)

MOST_ATTEMPTS = 3
MESSAGE_OVERDUE = timedelta(seconds=8)


def release_abandoned() -> None:
    """Safe to call from every worker at once: each change is one conditional UPDATE."""
    abandoned = Job.objects.filter(state=State.RUNNING, heartbeat_at__lt=heartbeat.cutoff())
    abandoned.filter(attempt__gte=MOST_ATTEMPTS).update(
        state=State.FAILED,
        finished_at=timezone.now(),
        message=f"The worker stopped {MOST_ATTEMPTS} times during this job. "
        "It may have run out of memory: tell an administrator.",
    )
    abandoned.update(state=State.QUEUED, percent=0, message="The worker stopped. Starting again.")


def run_overdue() -> None:
    """An idle worker takes the jobs whose messages have not come, oldest first."""
    overdue = Job.objects.filter(
        state=State.QUEUED, heartbeat_at__lt=timezone.now() - MESSAGE_OVERDUE
    )
    while not queue.busy.locked() and (job := overdue.order_by("pk").first()):
        logger.warning("Job %s did not come through the broker. Running it now.", job.public_id)
        queue.work_on(job.pk)


def announce(worker: str) -> None:
    Worker.objects.update_or_create(name=worker, defaults={"heartbeat_at": timezone.now()})
    Worker.objects.filter(heartbeat_at__lt=heartbeat.cutoff()).delete()


def worker_is_running() -> bool:
    return live_workers().exists()


def live_workers() -> QuerySet[Worker]:
    return Worker.objects.filter(heartbeat_at__gte=heartbeat.cutoff())
