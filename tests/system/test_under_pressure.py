"""A real server on each database, crowded and killed."""

import csv
import io
import os
import signal
import threading
from concurrent.futures import ThreadPoolExecutor

import requests

from tests.fixtures.browser import PASSWORD
from tests.fixtures.waiting import patience, wait_for

WRITERS = 16
ROUNDS = 4
ROWS = 4000

IMPORT_IN_A_WORKER = f"""
from bcct_app.exchange import uploads
from tests.factories import ACTOR

rows = "".join(f"P{{number}},1.5\\n" for number in range({ROWS}))
run = uploads.upload(actor=ACTOR, name="large.csv", content=f"patient_id,lbc\\n{{rows}}".encode())
uploads.confirm(actor=ACTOR, run=run, digest=uploads.summary(run)["digest"])
"""
STORED = """
events = Event.objects.filter(action="assessment.recorded")
print(*(rows.count() for rows in (Patient.objects, Assessment.objects, Prediction.objects, events)))
"""


def signed_in_cookies(link):
    browser = requests.Session()
    browser.get(link)
    values = {"username": "admin", "password": PASSWORD, "again": PASSWORD}
    browser.post(link, values | {"csrfmiddlewaretoken": browser.cookies["bcct_csrf"]})
    return browser.cookies.get_dict()


def test_sixteen_writers_by_form_and_api_lose_nothing_and_see_no_error(either_database):
    key = {
        "Authorization": f"Bearer {either_database.run('create_api_key', 'pacs').stdout.strip()}"
    }
    server = either_database.serve()
    cookies = signed_in_cookies(server.link)
    together = threading.Barrier(WRITERS)

    def write(writer):
        """In each round all of them write about one new patient, visit label and surgeon."""
        sent = set()
        for round in range(ROUNDS):
            values = {"patient_id": f"P{round}", "operator": f"O{writer}", "lbc": 1 + writer / 8}
            shared = {"visit": f"year {round + 1}", "surgeon": f"Surgeon {round}"}
            together.wait(patience(60))
            if writer % 2:
                url = f"{server.url}/api/v1/assessments/"
                reply = requests.post(url, json=values | shared, headers=key)
            else:
                form = values | shared | {"csrfmiddlewaretoken": cookies["bcct_csrf"]}
                url = f"{server.url}/assessments/new/"
                reply = requests.post(url, form, cookies=cookies, allow_redirects=False)
            sent.add((*values.values(), reply.status_code == (201 if writer % 2 else 302)))
        return sent

    with ThreadPoolExecutor(WRITERS) as pool:
        sent = set().union(*pool.map(write, range(WRITERS)))

    rows = list(csv.DictReader(io.StringIO(either_database.run("export_assessments").stdout)))
    assert len(rows) == WRITERS * ROUNDS
    assert sent == {(row["patient_id"], row["operator"], float(row["lbc"]), True) for row in rows}
    assert either_database.python(STORED) == f"{ROUNDS} {len(rows)} {len(rows)} {len(rows)}"
    assert "ERROR" not in server.output


def test_killed_in_mid_import_it_has_stored_nothing_and_then_stores_everything(either_database):
    installation = either_database
    server = installation.serve()
    worker = installation.worker_pid()
    installation.python(IMPORT_IN_A_WORKER)

    def has_written_some_rows():
        reports = installation.data_dir.glob("running/*/progress")
        return any(not report.read_text().startswith("0 ") for report in reports)

    wait_for(has_written_some_rows, "the import to begin")
    os.kill(worker, signal.SIGKILL)
    server.stop(signal.SIGKILL)
    # Ageing the heartbeat only spares us the wait for the worker to be taken for dead.
    age = "Job.objects.update(heartbeat_at=timezone.now().replace(year=2020))"
    assert installation.python(f"{STORED}\nfrom django.utils import timezone\n{age}") == "0 0 0 0"

    installation.start("worker")
    installation.wait_until("Patient.objects.exists()")
    assert installation.python(STORED).split() == [str(ROWS)] * 4
