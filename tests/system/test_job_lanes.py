"""Real workers whose jobs will not end by themselves."""

import os
import re
import signal

import requests

from tests.fixtures.processes import is_alive
from tests.fixtures.waiting import patience, wait_for
from tests.system.test_job_failures import either_broker, worker_on  # noqa: F401
from tests.system.test_under_pressure import signed_in_cookies

JOBS = "print(*Job.objects.order_by('pk').values_list('state', 'attempt'))"


def ask_for(installation, *tasks):
    """Each job's page. A job is asked for once the one before it has started."""
    return installation.python(
        "import os; from bcct_app.audit.trail import Named; from bcct_app.jobs import queue\n"
        "from tests.fixtures.waiting import wait_for\n"
        f"for task in {tasks}:\n"
        f"    path = '{installation.folder}/' + task\n"
        "    print(queue.enqueue(actor=Named('user:admin'), title='A test', "
        "task='tests.jobs.tasks.' + task, arguments={'path': path}).get_absolute_url())\n"
        "    wait_for(lambda: os.path.exists(path + '.pid'), task)"
    ).split()


def drafts(installation):
    return list(installation.data_dir.rglob("*.draft"))


def test_a_training_holds_up_no_other_work_and_cancelling_frees_its_lane(either_broker):  # noqa: F811
    worker = either_broker.start("worker")
    either_broker.python(
        "from tests.jobs.scenarios import work_beside_a_training\n"
        f"work_beside_a_training({worker.popen.pid})"
    )
    assert worker.output == ""


def test_while_a_job_stores_all_count_as_alive_others_go_on_and_it_can_be_cancelled(
    either_database,
):
    installation = either_database
    server = installation.serve()
    assert requests.get(f"{server.url}/health/").json()["worker"] == "ok"
    cookies = signed_in_cookies(server.link)
    signed_in = {"cookies": cookies, "timeout": patience(20)}
    installation.start("worker")

    def get(path):
        return requests.get(server.url + path, **signed_in)

    counting, storing = ask_for(installation, "count_for_ever", "store_for_ever")
    storer = worker_on(installation.folder / "store_for_ever")
    assert drafts(installation)

    # The job has made every heartbeat in the database old, and we remove the other signs of life.
    signs = list(installation.data_dir.glob("workers/*"))
    for sign in signs:
        sign.unlink()
    wait_for(lambda: sum(sign.exists() for sign in signs) == 2, "both workers")
    assert get("/health/").json()["worker"] == "ok"
    installation.run("worker", "--check")

    def step():
        return re.search(r"Step \d+", get(counting).text)[0]

    first = step()
    wait_for(lambda: step() != first, "the other job to go on")

    token = {"csrfmiddlewaretoken": cookies["bcct_csrf"]}
    reply = requests.post(f"{server.url}{storing}cancel/", token, **signed_in)
    assert re.search("Cancelling|Cancelled", reply.text)
    wait_for(lambda: not is_alive(storer), "the job's process to be killed", seconds=10)
    wait_for(lambda: "Cancelled" in get(storing).text, "the cancellation to be recorded")
    assert not drafts(installation)
    actions = "print(*Event.objects.filter(action__regex='^(job|test)').values_list('action'))"
    assert installation.python(f"{JOBS}\n{actions}").splitlines() == [
        "('running', 1) ('cancelled', 1)",
        "('job.cancelled',)",
    ]


def test_no_process_or_draft_outlives_a_worker_that_is_stopped_or_killed(installation):
    gate = installation.folder / "solve_for_ever"

    def next_solver():
        solver = worker_on(gate)
        gate.with_suffix(".pid").unlink()
        return solver

    # As a full disk leaves them.
    (installation.data_dir / "queue/control").mkdir(exist_ok=True)
    (installation.data_dir / "queue/control/celery.exchange").touch()
    (installation.data_dir / f"queue/0_{installation.folder.name}.celery.msg").touch()
    worker = installation.start("worker")
    ask_for(installation, "solve_for_ever")
    solver = next_solver()
    assert int(gate.with_suffix(".patience").read_text()) >= 3600  # It would outwait any import.
    assert worker.stop(signal.SIGTERM) == 0
    assert not is_alive(solver)
    assert not drafts(installation)
    assert "Traceback" not in worker.output
    assert "broker" not in worker.output

    server = installation.serve()
    solver = next_solver()  # The first worker handed the job back.
    [sign] = installation.data_dir.glob("workers/*")
    os.kill(int(sign.name.partition("@")[0]), signal.SIGKILL)
    wait_for(lambda: not is_alive(solver), "the job's process to go too", seconds=10)
    [draft] = drafts(installation)

    # Ageing only spares us the wait for the job to be taken for abandoned.
    os.utime(draft.parent.parent, (0, 0))
    installation.python("Job.objects.update(heartbeat_at='2020-01-01T00:00Z')")
    solver = next_solver()
    wait_for(lambda: not draft.exists(), "the sweep")
    server.stop(signal.SIGKILL)
    wait_for(lambda: not is_alive(solver) and not drafts(installation), "nothing to be left", 10)
