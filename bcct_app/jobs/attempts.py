"""Running a job: claiming it, showing progress, and storing its result at most once.

A task is a function `task(attempt, **arguments)`. It works outside any transaction, calls
`attempt.report` as it goes, and stores everything inside `with attempt.finishing():`. It may be
killed at any moment, and run again. What it makes with `tempfile` is removed however it ends.
A ValidationError that it raises is shown to the user.
"""

import logging
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from django.core.exceptions import ValidationError
from django.db import transaction
from django.db.models import F
from django.utils import timezone
from django.utils.module_loading import import_string

from bcct_app.accounts import actors
from bcct_app.core import disk
from bcct_app.jobs import cancel_notes, running
from bcct_app.jobs.heartbeat import beating
from bcct_app.jobs.models import Job, State

logger = logging.getLogger(__name__)

SECONDS_BETWEEN_REPORTS = 0.25
MOVED_TASKS = {"bcct_app.training.sharing.help_with": "bcct_app.training.parallel_folds.help_with"}

Listener = Callable[[int, str], None]


class Superseded(Exception):
    """The job was cancelled or given to another worker, so this attempt must store nothing."""


class Attempt:
    def __init__(self, job: Job, listener: Listener | None = None) -> None:
        self.job = job
        self.actor = actors.find(job.requested_by)
        self._listener = listener
        self._message = ""
        self._next_report = 0.0

    def report(self, fraction: float, message: str) -> None:
        """Show how far the work has come, waiting for no lock. Raises Superseded if unwanted."""
        if message == self._message and time.monotonic() < self._next_report:
            return
        self._next_report = time.monotonic() + SECONDS_BETWEEN_REPORTS
        self._message = message
        if not is_wanted(self.job):
            raise Superseded
        progress = running.Progress(int(100 * fraction), message)
        running.write_progress(self.job, progress)
        if self._listener:
            self._listener(*progress)

    @contextmanager
    def finishing(self, result_url: str = "") -> Iterator[None]:
        """One transaction for the task's results and the job's success."""
        with transaction.atomic():
            is_current = self.job.while_current().update(
                state=State.SUCCEEDED, percent=100, message="", result_url=result_url
            )
            if not is_current:
                raise Superseded
            yield
            if cancel_notes.author(self.job.public_id):
                raise Superseded
            Job.objects.filter(pk=self.job.pk).update(finished_at=timezone.now())


def claim(job_id: int) -> Job | None:
    """Only one caller gets a waiting job, however often its message is delivered."""
    with transaction.atomic():
        claimed = Job.objects.filter(pk=job_id, state=State.QUEUED).update(
            state=State.RUNNING, attempt=F("attempt") + 1, heartbeat_at=timezone.now()
        )
        return Job.objects.get(pk=job_id) if claimed else None


def find_task(path: str) -> Callable[..., None]:
    """A stored job names its task by the path that it had in the release that asked for it."""
    return import_string(MOVED_TASKS.get(path, path))


def is_wanted(job: Job) -> bool:
    """Whether this attempt should go on. One that has stored its result may still be tidying up."""
    ours = Job.objects.filter(pk=job.pk, attempt=job.attempt)
    state = ours.values_list("state", flat=True).first()
    if state == State.RUNNING:
        return not cancel_notes.author(job.public_id)
    return state == State.SUCCEEDED


def run(job: Job, listener: Listener | None = None) -> None:
    """Take a claimed job, in this process, to success or to a failure that says why."""
    with keeping_alive(job):
        if failure := perform(job, listener):
            fail(job, failure)


@contextmanager
def keeping_alive(job: Job) -> Iterator[None]:
    """Keep other workers from taking a claimed job for abandoned."""

    def beat() -> None:
        job.while_current().update(heartbeat_at=timezone.now(), percent=job.progress.percent)

    with running.holding(job), beating(beat):
        yield


def perform(job: Job, listener: Listener | None = None) -> str:
    """Call the job's task. Returns why it failed, or nothing."""
    try:
        find_task(job.task)(Attempt(job, listener), **job.arguments)
    except Superseded:
        pass
    except Exception as error:
        return explain(job, error)
    return ""


def explain(job: Job, error: Exception) -> str:
    if isinstance(error, ValidationError):
        return " ".join(error.messages)
    logger.error("Job %s (%s) failed", job.public_id, job.task, exc_info=error)
    return disk.report(error) or (
        f"An unexpected error ({type(error).__name__}) stopped the job. "
        "The server's log has the details."
    )


def fail(job: Job, reason: str) -> None:
    job.while_current().update(state=State.FAILED, message=reason, finished_at=timezone.now())
