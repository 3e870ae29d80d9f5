"""Putting right what a dead process leaves behind."""

from django.db.models import QuerySet
from django.utils import timezone

from bcct_app.core import folder_locks
from bcct_app.jobs import heartbeat, running, workers
from bcct_app.jobs.models import Job, State

MOST_ATTEMPTS = 3


def release_abandoned() -> None:
    """Silence is not enough: a live job's heartbeat may be waiting for a lock."""
    for job in Job.objects.filter(state=State.RUNNING, heartbeat_at__lt=heartbeat.cutoff()):
        if not folder_locks.is_held(running.folder_of(job)):
            _release(job.while_current().filter(heartbeat_at=job.heartbeat_at))


def release_dead(job: Job) -> None:
    """For a worker that has seen the job's process die, and need not wait for silence."""
    _release(job.while_current())


def hand_back(job: Job) -> None:
    """For a worker that is told to stop, which is no fault of the job's."""
    _queue_again(job.while_current())


def worker_is_running() -> bool:
    return bool(workers.live())


def _release(jobs: QuerySet[Job]) -> None:
    """Safe to call from every worker at once: each change is one conditional UPDATE."""
    jobs.filter(attempt__gte=MOST_ATTEMPTS).update(
        state=State.FAILED,
        finished_at=timezone.now(),
        message=f"The worker stopped {MOST_ATTEMPTS} times during this job. "
        "It may have run out of memory: tell an administrator.",
    )
    _queue_again(jobs)


def _queue_again(jobs: QuerySet[Job]) -> None:
    jobs.update(state=State.QUEUED, percent=0, message="The worker stopped. Starting again.")
