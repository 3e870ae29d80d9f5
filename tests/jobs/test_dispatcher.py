"""Which job each lane takes next. tests/system/test_job_lanes.py has the processes."""

from datetime import timedelta
from importlib import import_module
from inspect import getmembers, isfunction, signature
from pathlib import Path

import pytest
from django.utils import timezone

import bcct_app
from bcct_app.grading import regrading
from bcct_app.jobs import cancel_notes, dispatcher, lanes, queue, workers
from bcct_app.jobs.attempts import find_task
from bcct_app.jobs.dispatcher import Dispatcher
from bcct_app.jobs.models import Job
from bcct_app.photographs import proposals
from bcct_app.training.runs import TRAIN

pytestmark = pytest.mark.django_db

IMPORT = "bcct_app.exchange.tasks.store"
DOWNLOAD = "bcct_app.downloads.tasks.make"
FOLDER = "bcct_app.photographs.backlog.take_turn"


def waiting(task, *, delivered=True):
    job = Job.objects.create(title="A test", task=task, requested_by="user:ana")
    if delivered:
        queue.run_job(job.pk)
    return job


def due():
    worker = Dispatcher("1@here")
    worker.receive()
    return set(worker.due_jobs().values())


def test_each_kind_of_work_starts_its_oldest_job_whatever_waits_before_it():
    tasks = [TRAIN, DOWNLOAD, FOLDER, IMPORT, regrading.TASK, proposals.TASK]
    first = set()
    for task in tasks:
        first.add(waiting(task))
        waiting(task)
    assert due() == first


def test_a_job_that_is_being_cancelled_is_passed_over():
    cancelled, wanted = waiting(TRAIN), waiting(TRAIN)
    cancel_notes.leave(cancelled.public_id, "user:ana")
    assert due() == {wanted}
    queue.record_cancellations()


def test_a_job_with_no_message_starts_once_that_is_overdue(monkeypatch, caplog):
    job, worker = waiting(TRAIN, delivered=False), Dispatcher("1@here")
    assert not worker.due_jobs()
    later = timezone.now() + dispatcher.MESSAGE_OVERDUE + timedelta(seconds=1)
    monkeypatch.setattr(timezone, "now", lambda: later)
    assert worker.due_jobs() == {lanes.TRAINING: job}
    assert "did not come through the broker" in caplog.text


def test_a_free_lane_takes_a_job_whose_message_another_worker_may_have(caplog):
    job = waiting(TRAIN, delivered=False)
    workers.announce("1@here")
    assert not due()
    workers.announce("2@here")
    assert due() == {job}
    assert not caplog.text


def test_every_task_has_a_lane():
    package = Path(bcct_app.__file__).parent
    tasks = set()
    for file in package.rglob("*.py"):
        if "attempt: Attempt" in file.read_text():
            module = import_module(".".join(file.relative_to(package.parent).with_suffix("").parts))
            for name, function in getmembers(module, isfunction):
                if name[0] != "_" and list(signature(function).parameters)[:1] == ["attempt"]:
                    tasks.add(function)
    steps = {find_task("bcct_app.training.parallel_folds.fit_folds")}
    assert tasks - steps == set(map(find_task, lanes.LANES))
