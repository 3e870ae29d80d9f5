"""Long exports on a real server and worker."""

import csv
import io
import re
import signal
from concurrent.futures import ThreadPoolExecutor

import requests

from bcct_app.exchange.downloads import MOST_AT_ONCE
from tests.fixtures.browser import PASSWORD
from tests.fixtures.waiting import patience, wait_for

PATIENTS = MOST_AT_ONCE + 1
HER = "SYNTHETIC-0000"

FILL = f"""
from bcct_app.patients import identifiers
from tests.accounts.people import person

person("admin", "administrator")
names = (f"SYNTHETIC-{{number:04}}" for number in range({PATIENTS}))
Patient.objects.bulk_create(Patient(**identifiers.columns(name)) for name in names)
"""
ASK_FOR_A_HELD_FILE = """
from bcct_app.downloads import sending
from tests.downloads.held import Held

job = sending.ask_for(Held(User.objects.get())).job
print(job.get_absolute_url(), Patient.objects.earliest("identifier").get_absolute_url())
"""
ASK_DURING_AN_ERASURE = """
import threading
from django.db import connection, transaction
from bcct_app.downloads import sending
from bcct_app.patients.actions.erasure import erase_patient
from tests.accounts.people import person
from tests.downloads.held import Held
from tests.factories import ACTOR, register
from tests.fixtures.waiting import wait_for

her, user = register("P1"), person()

def ask_and_read():
    sending.ask_for(Held(user))
    print("patients that its job could read:", Patient.objects.count())

def has_asked_or_waits():
    with connection.cursor() as cursor:
        cursor.execute("SELECT 1 FROM pg_locks WHERE pg_backend_pid() = ANY(pg_blocking_pids(pid))")
        return cursor.fetchone() or not asking.is_alive()

with transaction.atomic():
    erase_patient(actor=ACTOR, patient=her)
    (asking := threading.Thread(target=ask_and_read)).start()
    wait_for(has_asked_or_waits, "the request")
asking.join()
"""


class Browser:
    def __init__(self, url):
        self.url, self.cookies = url, {}
        self.get("/accounts/sign-in/")
        self.post("/accounts/sign-in/", login="admin", password=PASSWORD)

    def get(self, path):
        return self._send("GET", path)

    def post(self, path, **form):
        form["csrfmiddlewaretoken"] = self.cookies["bcct_csrf"]
        return self._send("POST", path, data=form, allow_redirects=False)

    def _send(self, method, path, **options):
        reply = requests.request(
            method, self.url + path, cookies=self.cookies, timeout=patience(60), **options
        )
        self.cookies = self.cookies | reply.cookies.get_dict()
        return reply


def test_exports_wait_for_a_worker_and_erasure_reaches_even_a_killed_ones_file(either_database):
    installation = either_database
    installation.python(FILL)
    server = installation.serve(command="web")
    browser = Browser(server.url)

    def files_holding_her():
        files = (installation.data_dir / "downloads").glob("*")
        return [each for each in files if HER.encode() in each.read_bytes()]

    # With no worker no export can end, so a web thread that waited for one would never answer.
    with ThreadPoolExecutor(8) as pool:
        replies = pool.map(lambda _: browser.post("/export/", format="csv"), range(8))
    [job] = {reply.headers["Location"] for reply in replies}
    assert "No worker is running" in browser.get(job).text
    assert "SYNTHETIC-" in browser.get("/patients/").text

    worker = installation.start("worker")
    link = wait_for(lambda: re.search(r"/downloads/\S+/file/", browser.get(job).text), "the file")
    rows = csv.DictReader(io.StringIO(browser.get(link[0]).content.decode("utf-8-sig")))
    assert len({row["patient_id"] for row in rows}) == PATIENTS

    held, her_page = installation.python(ASK_FOR_A_HELD_FILE).split()
    wait_for(lambda: len(files_holding_her()) == 2, "half of a second file")
    worker.stop(signal.SIGKILL)
    browser.post(f"{her_page}erase/", identifier=HER)
    assert not files_holding_her()
    assert browser.get(link[0]).status_code == 410
    assert "Some data was erased" in browser.get(held).text
    assert "ERROR" not in server.output


def test_no_download_is_begun_between_an_erasures_start_and_its_commit(
    installation, migrated_postgresql_url
):
    installation.environment["DATABASE_URL"] = migrated_postgresql_url
    assert installation.python(ASK_DURING_AN_ERASURE) == "patients that its job could read: 0"
