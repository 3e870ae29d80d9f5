"""A worker's lanes: giving each its next job, and watching that job until it ends."""

import logging
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from datetime import timedelta
from queue import Empty
from tempfile import TemporaryDirectory

from django.db import Error, connection
from django.utils import timezone

from bcct_app.jobs import attempts, heartbeat, queue, recovery, running, workers
from bcct_app.jobs.lanes import Lane, lane_of
from bcct_app.jobs.models import Job, State
from bcct_app.jobs.runner import Died, Runner

logger = logging.getLogger(__name__)

SECONDS_BETWEEN_LOOKS = 1
SECONDS_BETWEEN_WATCHES = 0.5
SECONDS_TO_STOP = 2
MESSAGE_OVERDUE = timedelta(seconds=8)


class Dispatcher:
    """Its own thread only reads the database, so no lock can hold it up."""

    def __init__(self, name: str) -> None:
        self._name = name
        self._started_at = timezone.now()
        self._stopping = threading.Event()
        self._delivered: set[int] = set()
        self._shifts: dict[Lane, Shift] = {}

    @contextmanager
    def dispatching(self) -> Iterator[None]:
        thread = threading.Thread(target=self._loop, name="dispatcher", daemon=True)
        thread.start()
        try:
            yield
        finally:
            self._stopping.set()
            queue.deliveries.put(None)
            thread.join(SECONDS_TO_STOP)

    def due_jobs(self) -> dict[Lane, Job]:
        """The next job of each free lane."""
        waiting = list(Job.objects.filter(state=State.QUEUED).order_by("pk"))
        self._delivered &= {job.pk for job in waiting}
        due: dict[Lane, Job] = {}
        for job in waiting:
            lane = lane_of(job.task)
            is_taken = lane in due or (lane in self._shifts and self._shifts[lane].is_busy)
            if not is_taken and not job.is_being_cancelled and self._may_take(job):
                due[lane] = job
        return due

    def receive(self, wait_seconds: float = 0) -> None:
        with suppress(Empty):
            while True:
                if job_id := queue.deliveries.get(timeout=wait_seconds):
                    self._delivered.add(job_id)
                wait_seconds = 0

    def _may_take(self, job: Job) -> bool:
        # A job that is starting again has no second message.
        if job.pk in self._delivered or job.attempt:
            return True
        if workers.live() - {self._name}:
            return True  # Its message may have gone to a worker whose lane is busy.
        if max(job.heartbeat_at, self._started_at) > timezone.now() - MESSAGE_OVERDUE:
            return False
        logger.warning("Job %s did not come through the broker. Running it now.", job.public_id)
        return True

    def _loop(self) -> None:
        while not self._stopping.is_set():
            try:
                self._look()
            except Exception:
                logger.exception("The worker could not look for jobs. Trying again.")
                connection.close()
                self._stopping.wait(heartbeat.INTERVAL.total_seconds())
            self.receive(SECONDS_BETWEEN_LOOKS)
        for shift in self._shifts.values():
            shift.wait()

    def _look(self) -> None:
        for shift in self._shifts.values():
            if not shift.is_busy:
                shift.retire_spent_runner()
        for lane, job in self.due_jobs().items():
            self._shifts.setdefault(lane, Shift(lane, self._stopping)).begin(job.pk)
        workers.touch(self._name)


class Shift:
    """One lane of one worker. A thread sees each job through, and may wait for the database."""

    def __init__(self, lane: Lane, stopping: threading.Event) -> None:
        self._lane = lane
        self._stopping = stopping
        self._runner: Runner | None = None
        self._free = threading.Event()
        self._free.set()

    @property
    def is_busy(self) -> bool:
        return not self._free.is_set()

    def begin(self, job_id: int) -> None:
        self._free.clear()
        threading.Thread(
            target=self._work, args=[job_id], name=self._lane.name, daemon=True
        ).start()

    def wait(self) -> None:
        self._free.wait()

    def retire_spent_runner(self) -> None:
        if self._runner and self._runner.is_spent:
            self._kill_runner()

    def _work(self, job_id: int) -> None:
        try:
            if job := attempts.claim(job_id):
                self._see_through(job)
        except Exception:
            logger.exception("The worker could not start a job. Trying again.")
            time.sleep(heartbeat.INTERVAL.total_seconds())
        finally:
            connection.close()
            self._free.set()
            queue.deliveries.put(None)

    def _see_through(self, job: Job) -> None:
        try:
            with attempts.keeping_alive(job):
                if failure := self._run(job):
                    self._insist(attempts.fail, job, failure)
        except Died as death:
            logger.warning("The process of job %s died (status %s).", job.public_id, *death.args)
            self._insist(recovery.release_dead, job)
        except OSError as error:  # No folder or no process could be made for it.
            self._insist(attempts.fail, job, attempts.explain(job, error))
        if self._stopping.is_set():
            recovery.hand_back(job)

    def _run(self, job: Job) -> str:
        """Why it failed. Empty if it succeeded or was stopped."""
        self.retire_spent_runner()
        runner = self._runner = self._runner or Runner(self._lane)
        with TemporaryDirectory(dir=running.folder_of(job)) as temporary:
            runner.begin(job, temporary)
            while not runner.has_ended(SECONDS_BETWEEN_WATCHES):
                if self._stopping.is_set() or _is_unwanted(job):
                    self._kill_runner()
                    return ""
            return runner.outcome()

    def _kill_runner(self) -> None:
        if self._runner:
            self._runner.kill()
        self._runner = None

    def _insist(self, write: Callable[..., None], *arguments: object) -> None:
        """A job's end has to be recorded, even if the disk is full or the database away for now."""
        while True:
            try:
                return write(*arguments)
            except Error:
                logger.exception("The end of a job could not be recorded. Trying again.")
                connection.close()
            if self._stopping.wait(heartbeat.INTERVAL.total_seconds()):
                return None


def _is_unwanted(job: Job) -> bool:
    try:
        return not attempts.is_wanted(job)
    except Error:  # The job's own queries will decide whether it can go on.
        connection.close()
        return False
