import os
from datetime import timedelta

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from bcct_app.audit.models import Event
from bcct_app.core import hooks
from bcct_app.core.logs import DiscreetFormatter
from bcct_app.jobs import attempts, cancel_notes, queue, recovery, running, workers
from bcct_app.jobs.models import Job
from tests.factories import ACTOR

pytestmark = pytest.mark.django_db


@pytest.fixture(autouse=True)
def sent(monkeypatch):
    sent = []
    monkeypatch.setattr(queue.run_job, "delay", sent.append)
    return sent


def enqueue(task="finish", actor=ACTOR, **arguments):
    task = f"tests.jobs.tasks.{task}"
    return queue.enqueue(actor=actor, title="A test", task=task, arguments=arguments)


def deliver(job):
    queue.work_on(job.pk)
    return Job.objects.get(pk=job.pk)


def results():
    return Event.objects.filter(action="test.done").count()


def fall_silent():
    Job.objects.update(heartbeat_at=timezone.now() - timedelta(minutes=5))


def test_the_id_is_sent_only_after_commit(sent, django_capture_on_commit_callbacks):
    with django_capture_on_commit_callbacks(execute=True):
        job = enqueue()
        assert sent == []
    assert sent == [job.pk]


def test_a_message_delivered_twice_gives_one_result():
    job = enqueue()
    assert [deliver(job).state, deliver(job).state, results()] == ["succeeded", "succeeded", 1]


def test_a_worker_taken_for_dead_cannot_store_its_result():
    job = enqueue()
    slow = attempts.claim(job.pk)
    fall_silent()
    recovery.release_abandoned()
    second = attempts.claim(job.pk)
    attempts.run(slow)
    assert results() == 0
    attempts.run(second)
    assert results() == 1


def test_recovery_leaves_a_job_that_is_alive():
    attempts.claim(enqueue().pk)
    recovery.release_abandoned()
    assert Job.objects.get().state == "running"


def test_recovery_leaves_a_silent_job_for_as_long_as_a_process_holds_it():
    job = attempts.claim(enqueue().pk)
    fall_silent()
    with running.holding(job):
        recovery.release_abandoned()
        assert Job.objects.get().state == "running"
    recovery.release_abandoned()
    assert Job.objects.get().state == "queued"


def test_only_the_folder_of_a_killed_attempt_is_swept():
    held, killed, starting = (attempts.claim(enqueue().pk) for _ in range(3))
    folders = [running.folder_of(job) for job in (held, killed, starting)]
    with running.holding(held):
        for folder in folders:
            folder.mkdir(exist_ok=True)
            (folder / "draft").touch()
        for folder in folders[:2]:
            os.utime(folder, (0, 0))
        running.discard_abandoned()
        assert [folder.exists() for folder in folders] == [True, False, True]


def test_progress_is_shown_without_a_write_to_the_database(data_manager):
    job = attempts.claim(enqueue().pk)
    with running.holding(job):
        with CaptureQueriesContext(connection) as queries:
            attempts.Attempt(job).report(0.4, "Fitting the model")
        assert {query["sql"].split()[0] for query in queries} == {"SELECT"}
        page = data_manager.get(job.get_absolute_url()).text
        assert "Fitting the model" in page
        assert 'value="40"' in page
        assert "running, 40" in data_manager.get("/").text


def test_a_cancellation_that_is_only_noted_is_obeyed_shown_and_then_recorded(data_manager):
    job = attempts.claim(enqueue().pk)
    cancel_notes.leave(job.public_id, "user:ana")
    attempts.run(job)
    assert results() == 0
    assert "Cancelling" in data_manager.get(job.get_absolute_url()).text

    queue.record_cancellations()
    assert Job.objects.get().state == "cancelled"
    assert Event.objects.get(action="job.cancelled").actor == "user:ana"
    assert not cancel_notes.names()


def test_a_cancellation_that_comes_too_late_changes_nothing():
    job = deliver(enqueue())
    cancel_notes.leave(job.public_id, "user:ana")
    assert attempts.is_wanted(job)
    queue.record_cancellations()
    assert (Job.objects.get().state, results(), cancel_notes.names()) == ("succeeded", 1, set())


def test_a_failing_heartbeat_hook_does_not_stop_the_next(settings, monkeypatch, caplog):
    monkeypatch.setattr(hooks, "close_old_connections", lambda: None)  # The test's own.
    settings.HOOKS = {"heartbeat": ["tests.jobs.tasks.crash", "tests.jobs.tasks.tidy"]}
    hooks.run_each("heartbeat")
    assert results() == 1
    assert "tests.jobs.tasks.crash failed" in caplog.text


def test_a_job_that_keeps_killing_its_worker_fails_with_a_reason():
    job = enqueue()
    while attempts.claim(job.pk):
        fall_silent()
        recovery.release_abandoned()
    job.refresh_from_db()
    assert (job.state, job.attempt) == ("failed", recovery.MOST_ATTEMPTS)
    assert "worker stopped" in job.message


def test_a_job_cancelled_while_it_runs_stores_nothing():
    job = attempts.claim(enqueue().pk)
    queue.cancel(actor=ACTOR, job=job)
    attempts.run(job)
    assert (Job.objects.get().state, results()) == ("cancelled", 0)


def test_a_refusal_is_shown_as_the_reason_for_failure(data_manager):
    assert (
        "Too few patients." in data_manager.get(deliver(enqueue("refuse")).get_absolute_url()).text
    )


def test_a_full_disk_is_shown_as_the_reason_for_failure():
    assert "disk is full" in deliver(enqueue("fill_the_disk")).message


def test_a_crash_stores_nothing_and_keeps_its_values_out_of_the_log(caplog):
    caplog.handler.setFormatter(DiscreetFormatter())
    job = deliver(enqueue("crash_while_storing", value="ZQ-7731"))
    assert (job.state, results()) == ("failed", 0)
    log = caplog.text
    assert "KeyError" in log
    assert "ZQ-7731" not in log + job.message


def test_the_log_names_a_failed_jobs_task_and_the_causes_behind_its_error(caplog):
    caplog.handler.setFormatter(DiscreetFormatter())
    deliver(enqueue("fail_to_open", name="ZQ-7731"))
    for part in ("(tests.jobs.tasks.fail_to_open)", "LookupError", "FileNotFoundError (ENOENT)"):
        assert part in caplog.text
    assert "ZQ-7731" not in caplog.text


def test_the_page_says_when_no_worker_is_running_and_leads_to_the_result(data_manager):
    url = enqueue().get_absolute_url()
    assert "No worker is running" in data_manager.get(url).text
    workers.announce("1@here")
    assert "No worker is running" not in data_manager.get(url).text
    deliver(Job.objects.get())
    assert data_manager.get(url)["Location"] == "/patients/"


def test_a_clinician_sees_and_cancels_only_their_own_jobs(clinician):
    theirs, anothers = enqueue(actor=clinician.user), enqueue()
    assert clinician.post(f"{anothers.get_absolute_url()}cancel/").status_code == 404
    assert "Cancelled" in clinician.post(f"{theirs.get_absolute_url()}cancel/", follow=True).text
