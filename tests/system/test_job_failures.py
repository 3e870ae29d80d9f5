"""Real workers and brokers, stopped in real ways."""

import os
import signal

import pytest

from tests.fixtures.processes import running_redis
from tests.fixtures.waiting import wait_for

BYPASSED_BROKER = "did not come through the broker"


@pytest.fixture(params=["embedded", "redis"])
def either_broker(request, installation):
    if request.param == "redis":
        installation.environment |= {
            "DATABASE_URL": request.getfixturevalue("migrated_postgresql_url"),
            "CELERY_BROKER_URL": request.getfixturevalue("redis_server").url,
        }
    return installation


def enqueue(installation, name, *, deliveries=1):
    """Ask for a job that runs until its gate is opened. Returns the gate's path."""
    gate = installation.folder / name
    installation.python(
        "from bcct_app.audit.trail import Named; from bcct_app.jobs import queue\n"
        "job = queue.enqueue(actor=Named('user:tester'), title='A test', "
        f"task='tests.jobs.tasks.wait_for_file', arguments={{'path': '{gate}'}})\n"
        f"for _ in range({deliveries - 1}): queue.send(job.pk)"
    )
    return gate


def worker_on(gate):
    """The id of the process that does the job, once it has started."""
    file = gate.with_suffix(".pid")
    return int(wait_for(lambda: file.exists() and file.read_text(), "the job to start"))


def finish(installation, gate):
    """Every job's state and attempts, and the number of results stored."""
    gate.touch()
    return installation.python(
        "from tests.fixtures.waiting import wait_for\n"
        "wait_for(lambda: not Job.objects.filter(finished_at=None).exists(), 'the jobs', 60)\n"
        "print(*Job.objects.order_by('pk').values_list('state', 'attempt'), "
        "Event.objects.filter(action='test.done').count())"
    )


def start_worker(installation):
    worker = installation.start("worker")
    installation.worker_pid()
    return worker


def test_a_message_delivered_twice_to_two_workers_gives_one_result(either_broker):
    workers = [start_worker(either_broker), either_broker.start("worker")]
    gate = enqueue(either_broker, "gate", deliveries=2)
    worker_on(gate)
    assert finish(either_broker, gate) == "('succeeded', 1) 1"
    assert all(BYPASSED_BROKER not in worker.output for worker in workers)


def test_a_job_whose_process_is_killed_starts_again_and_finishes_once(either_broker):
    either_broker.start("worker")
    gate = enqueue(either_broker, "gate")
    os.kill(worker_on(gate), signal.SIGKILL)
    assert finish(either_broker, gate) == "('succeeded', 2) 1"


@pytest.mark.parametrize("how", [signal.SIGKILL, signal.SIGSTOP], ids=["stopped", "paused"])
def test_jobs_finish_once_while_redis_is_down_and_after_it_returns(installation, redis_server, how):
    installation.environment["CELERY_BROKER_URL"] = redis_server.url
    worker = start_worker(installation)
    in_hand = enqueue(installation, "in-hand")
    worker_on(in_hand)

    redis_server.popen.send_signal(how)
    in_hand.touch()
    once = "('succeeded', 1) "
    assert finish(installation, enqueue(installation, "during")) == once * 2 + "2"
    assert BYPASSED_BROKER in worker.output

    redis_server.stop(signal.SIGKILL)
    with running_redis(installation.folder, redis_server.port):
        assert finish(installation, enqueue(installation, "after")) == once * 3 + "3"
    assert worker.popen.poll() is None
