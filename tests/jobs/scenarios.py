"""Steps of tests/system/test_job_lanes.py that run inside the installation."""

import os
import signal
import subprocess

from bcct_app.exchange import uploads
from bcct_app.grading.grader import Grader
from bcct_app.jobs import queue
from bcct_app.jobs.models import UNFINISHED, Job, State
from bcct_app.patients.models import Patient
from bcct_app.photographs import evidence
from bcct_app.photographs.models import Proposal
from bcct_app.training import activation, runs
from bcct_app.training.plan import Method, Plan
from tests.factories import ACTOR
from tests.fixtures.waiting import wait_for
from tests.photographs.torsos import stored_torso
from tests.training import cohorts


def children_of(parent):
    listing = subprocess.check_output(["ps", "-A", "-o", "pid=", "-o", "ppid="], text=True)
    pairs = (map(int, line.split()) for line in listing.splitlines())
    return [child for child, its_parent in pairs if its_parent == parent]


def work_beside_a_training(worker):
    """The training's process is frozen, so it can neither finish nor notice anything."""
    cohorts.store(cohorts.synthetic_rows())
    training = runs.start_training(actor=ACTOR, plan=Plan(["lbc", "scar"], Method.CSVME)).job
    [trainer] = wait_for(lambda: children_of(worker), "the training to start")
    wait_for(lambda: os.getpriority(os.PRIO_PROCESS, trainer) > os.nice(0), "it to give way")
    os.kill(trainer, signal.SIGSTOP)
    try:
        next_in_lane = evidence.start(ACTOR)
        _ask_for_other_work()
        others = Job.objects.exclude(pk__in=[training.pk, next_in_lane.pk])
        wait_for(lambda: not others.filter(state__in=UNFINISHED).exists(), "the other jobs")
        assert [job.state for job in others] == [State.SUCCEEDED] * 3
        assert Patient.objects.filter(identifier="IMPORTED").exists()
        assert Proposal.objects.exists()
        assert (_state(training), _state(next_in_lane)) == (State.RUNNING, State.QUEUED)

        queue.cancel(actor=ACTOR, job=training)
        wait_for(lambda: _state(next_in_lane) == State.SUCCEEDED, "the lane's next job")
    finally:
        if is_left := trainer in children_of(worker):
            os.kill(trainer, signal.SIGKILL)
    assert not is_left


def _ask_for_other_work():
    uploads.LARGE_ROWS = 0
    run = uploads.upload(actor=ACTOR, name="a.csv", content=b"patient_id,lbc\nIMPORTED,1.5\n")
    uploads.confirm(actor=ACTOR, run=run, digest=uploads.summary(run)["digest"])
    activation.change_active_list(actor=ACTOR, models=Grader.active().models[:1])
    stored_torso()


def _state(job):
    return Job.objects.get(pk=job.pk).state
