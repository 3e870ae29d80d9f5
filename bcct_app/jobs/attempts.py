"""Running a job: claiming it, showing progress, and storing its result at most once.

A task is a function `task(attempt, **arguments)`. It works outside any transaction, calls
`attempt.report` as it goes, and stores everything inside `with attempt.finishing():`. It may be
run again after a crash. A ValidationError that it raises is shown to the user.
"""

import logging
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from django.core.exceptions import ValidationError
from django.db import transaction
from django.db.models import F
from django.utils import timezone
from django.utils.module_loading import import_string

from bcct_app.accounts import actors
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
        self._next_report = 0.0

    def report(self, fraction: float, message: str) -> None:
        """Show how far the work has come. Raises Superseded if it is no longer wanted."""
        if message == self.job.message and time.monotonic() < self._next_report:
            return
        self._next_report = time.monotonic() + SECONDS_BETWEEN_REPORTS
        self.job.message = message
        percent = int(100 * fraction)
        self._require(percent=percent, message=message)
        if self._listener:
            self._listener(percent, message)

    @contextmanager
    def finishing(self, result_url: str = "") -> Iterator[None]:
        """One transaction for the task's results and the job's success."""
        with transaction.atomic():
            self._require(state=State.SUCCEEDED, percent=100, message="", result_url=result_url)
            yield
            Job.objects.filter(pk=self.job.pk).update(finished_at=timezone.now())

    def beat(self) -> None:
        self._update()

    def fail(self, reason: str) -> None:
        self._update(state=State.FAILED, message=reason, finished_at=timezone.now())

    def _require(self, **fields: Any) -> None:
        if not self._update(**fields):
            raise Superseded

    def _update(self, **fields: Any) -> bool:
        current = Job.objects.filter(pk=self.job.pk, state=State.RUNNING, attempt=self.job.attempt)
        return bool(current.update(heartbeat_at=timezone.now(), **fields))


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


def run(job: Job, listener: Listener | None = None) -> None:
    """Take a claimed job to success or to a failure that says why."""
    attempt = Attempt(job, listener)
    try:
        with beating(attempt.beat):
            find_task(job.task)(attempt, **job.arguments)
    except Superseded:
        pass
    except ValidationError as error:
        attempt.fail(" ".join(error.messages))
    except Exception as error:
        logger.exception("Job %s failed", job.public_id)
        attempt.fail(
            f"An unexpected error ({type(error).__name__}) stopped the job. "
            "The server's log has the details."
        )
