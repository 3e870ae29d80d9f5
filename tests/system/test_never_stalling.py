"""A real server goes on answering behind an import that never ends, and among idle browsers."""

import resource
import socket
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from http.client import HTTPConnection
from urllib.parse import urlsplit

import requests

from bcct_app.core.busy import MOST_WAITING
from bcct_app.server.http import MOST_CONNECTIONS, THREADS
from tests.fixtures.browser import PASSWORD
from tests.fixtures.processes import ROOT
from tests.fixtures.waiting import patience, wait_for
from tests.system.test_under_pressure import signed_in_cookies

IMPORT_THAT_WAITS_TO_COMMIT = """
import os
from django.db import transaction
from bcct_app.accounts.keys import create_key
from tests.exchange.files import load
from tests.factories import ACTOR
from tests.fixtures.waiting import wait_for

load(b"patient_id,operator,lbc\\nStored,A,1\\nElsewhere,A,1\\n")
key = create_key(actor=ACTOR, name="pacs", scope="write")
print("ready", key, Patient.objects.get(identifier="Stored").get_absolute_url(), flush=True)
wait_for(lambda: os.path.exists("begin"), "the word to begin", 300)
with transaction.atomic():
    load(b"patient_id,operator,lbc\\nStored,B,2\\nNew,B,2\\n")
    print("importing", flush=True)
    wait_for(lambda: os.path.exists("commit"), "the word to commit", 300)
"""
# Its writers never give up, so whatever is answered has not merely waited for them to.
PATIENT_SERVER = """
import os, django
os.environ["DJANGO_SETTINGS_MODULE"] = "bcct_app.settings"
django.setup()
from bcct_app import cli
from bcct_app.core.busy import waiting
waiting.PATIENCE_SECONDS = 600
cli.main()
"""
WRITERS = 2 * THREADS


class Site:
    """A running server, a signed-in browser, a hospital system, and an import to hold open."""

    def __init__(self, installation):
        self.installation = installation
        self.importer = installation.start("shell", "--command", IMPORT_THAT_WAITS_TO_COMMIT)
        key, self.her_page = self.importer.wait_for_output(r"ready (\S+) (\S+)\n").groups()
        self.server = installation.serve(command="web")
        self.key = {"Authorization": f"Bearer {key}"}
        self.cookies = signed_in_cookies(self.server.link)

    @contextmanager
    def importing(self):
        (self.installation.folder / "begin").touch()
        self.importer.wait_for_output("importing")
        try:
            yield
        finally:
            (self.installation.folder / "commit").touch()

    def send(self, method, path, **options):
        url = self.server.url + path
        return requests.request(method, url, allow_redirects=False, timeout=patience(90), **options)

    def open(self, path):
        return self.send("get", path, cookies=self.cookies)

    def submit(self, path, values):
        values = values | {"csrfmiddlewaretoken": self.cookies["bcct_csrf"]}
        return self.send("post", path, data=values, cookies=self.cookies)

    def call(self, path, values, **headers):
        return self.send("post", f"/api/v1/{path}", json=values, headers=self.key | headers)


def test_reading_and_grading_go_on_however_many_writers_wait(either_database):
    either_database.program = [sys.executable, "-c", PATIENT_SERVER]
    either_database.environment["PYTHONPATH"] = str(ROOT)
    site = Site(either_database)

    def write(number):
        patient = ("Stored", "New")[number % 2]
        values = {"patient_id": patient, "operator": f"O{number}", "lbc": 1.5}
        if number % 4 < 2:
            return site.call("assessments/", values).status_code
        return site.submit("/assessments/new/", values).status_code

    with ThreadPoolExecutor(WRITERS) as pool:
        with site.importing():
            # When more writers come than there are threads, those with no place are turned away
            writes = [pool.submit(write, number) for number in range(WRITERS)]
            turned_away = WRITERS - MOST_WAITING
            wait_for(lambda: sum(each.done() for each in writes) == turned_away, "refusals")

            # Then whoever reads or grades is answered while the others wait
            case = {"lbc": 1.2, "scar": 1, "colour": 1}
            assert site.open("/health/").json()["database"] == "ok"
            assert site.call("score/", case).json()["predicted_grade"] == "good"
            assert ">Good<" in site.submit("/assessments/new/preview/", case).text
            assert "Stored" in site.open(site.her_page).text
            assert [each.result() for each in writes if each.done()] == [503] * turned_away

        # And those who waited are saved after the import, and none of those turned away
        saved = {f"O{number}" for number, each in enumerate(writes) if each.result() < 400}
    listed = site.send("get", "/api/v1/assessments/", headers=site.key).json()["results"]
    assert len(saved) == MOST_WAITING
    assert {each["operator"] for each in listed} == saved | {"A", "B"}
    assert "Traceback" not in site.server.output


def test_a_writer_who_cannot_be_served_is_told_so_and_can_send_it_again(either_database):
    site = Site(either_database)
    is_sqlite = not either_database.environment["DATABASE_URL"]
    values = {"patient_id": "Stored", "operator": "C", "lbc": 1.5}
    once = {"Idempotency-Key": "first"}
    account = {"login": "admin", "password": PASSWORD}
    files = {"file": b"patient_id,operator,lbc\nStored,D,3\n"}
    small = site.send("post", "/api/v1/imports/", files=files, headers=site.key).json()
    confirmation = f"imports/{small['id']}/confirm/", {"digest": small["review"]["digest"]}

    with site.importing(), ThreadPoolExecutor() as pool:
        by_form = pool.submit(site.submit, "/assessments/new/", values)
        by_api = pool.submit(site.call, "assessments/", values, **once)
        by_file = pool.submit(site.call, *confirmation)
        another = pool.submit(site.call, "assessments/", values | {"patient_id": "Elsewhere"})
        visitor = requests.Session()
        visitor.get(sign_in := f"{site.server.url}/accounts/sign-in/")
        signing_in = visitor.post(
            sign_in, account | {"csrfmiddlewaretoken": visitor.cookies["bcct_csrf"]}
        )

        for refusal in (by_form.result(), by_api.result(), by_file.result()):
            assert (refusal.status_code, refusal.headers["Retry-After"]) == (503, "5")
            assert "Nothing was saved" in refusal.text
        # PostgreSQL holds back only what concerns the import's own patients.
        assert another.result().status_code == (503 if is_sqlite else 201)
        assert ("The database is busy" in signing_in.text) == is_sqlite

        signed_out = site.submit("/accounts/sign-out/", {})
        assert 'bcct_session=""' in signed_out.headers["Set-Cookie"]

    assert site.call("assessments/", values, **once).status_code == 201
    wait_for(lambda: site.open("/patients/").status_code == 302, "the session to end")
    assert "Traceback" not in site.server.output


def test_idle_connections_keep_nobody_out_and_a_slow_request_keeps_its_own(installation):
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (256, hard))  # As macOS starts the server.
    try:
        server = installation.serve(command="web")
    finally:
        resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, 2 * MOST_CONNECTIONS), hard))
    address = ("127.0.0.1", urlsplit(server.url).port)

    with ExitStack() as connections:
        slow = connections.enter_context(socket.create_connection(address, patience(30)))
        slow.sendall(b"GET /health/ HTTP/1.1\r\n")
        for number in range(MOST_CONNECTIONS + 100):
            browser = HTTPConnection(*address, timeout=patience(30))
            connections.callback(browser.close)
            browser.connect()
            if number % 5 == 0:  # The others are opened ahead of need, and never used.
                browser.request("GET", "/static/icon.svg")
                assert browser.getresponse().read()

        assert requests.get(f"{server.url}/health/", timeout=patience(30)).ok
        slow.sendall(b"Host: localhost\r\n\r\n")
        assert slow.recv(100).startswith(b"HTTP/1.1 200")
