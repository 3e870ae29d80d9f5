"""What only a real server shows: logs, limits after a restart, and SQLite's lock and files."""

import json
import re
import sqlite3
from contextlib import closing
from http.cookiejar import CookieJar
from urllib.error import HTTPError
from urllib.parse import urlencode
from urllib.request import HTTPCookieProcessor, Request, build_opener

from tests.fixtures.browser import PASSWORD
from tests.fixtures.waiting import patience, wait_for
from tests.test_erasure import files_holding

HER, MEASURE = "ZQ-7731", "7.654321"
PREPARE = f"""
from django.test import Client, override_settings
from bcct_app.accounts import keys
from bcct_app.audit.trail import Named
from bcct_app.patients.actions.assessments import record_assessment

me, rui = Named("command:test"), User.objects.create(username="rui")
values = dict(patient_id="{HER}", lbc={MEASURE})
assessment, _ = record_assessment(actor=me, values=values, grade_source="import")
with override_settings(PASSWORD_HASHERS=["django.contrib.auth.hashers.MD5PasswordHasher"]):
    for _ in range(5):
        Client(HTTP_HOST="localhost").post("/accounts/sign-in/", dict(login="rui", password="x"))
print(assessment.visit.patient.get_absolute_url())
print(keys.create_key(actor=me, name="k", scope="write"))
"""


class Browser:
    def __init__(self, url):
        self.url, self.cookies = url, CookieJar()
        self.opener = build_opener(HTTPCookieProcessor(self.cookies))

    def send(self, path, body=None, **headers):
        request = Request(self.url + path, body and body.encode(), headers)
        try:
            response = self.opener.open(request, timeout=patience(60))
        except HTTPError as refusal:
            response = refusal
        with response:
            self.text = response.read().decode()
        return response.status

    def submit(self, path, **form):
        self.send(path)
        token = re.search(r'csrfmiddlewaretoken" value="(\w+)', self.text)[1]
        return self.send(path, urlencode({"csrfmiddlewaretoken": token, **form}))

    def upload(self, path, content):
        token = next(each.value for each in self.cookies if each.name == "bcct_csrf")
        part = f'Content-Disposition: form-data; name="file"; filename="{HER}.csv"'
        headers = {"X-CSRFToken": token, "Content-Type": "multipart/form-data; boundary=B"}
        return self.send(path, f"--B\r\n{part}\r\n\r\n{content}\r\n--B--\r\n", **headers)


def test_a_real_server_keeps_its_limits_its_trail_and_its_discretion(installation):
    her_page, key = installation.python(PREPARE).split()
    server = installation.serve()
    browser, link = Browser(server.url), server.link.removeprefix(server.url)
    api = {"Authorization": f"Bearer {key}", "Content-Type": "application/json"}
    database = sqlite3.connect(installation.data_dir / "bcct.sqlite3", isolation_level=None)

    # The wrong passwords were tried on another process, which has since ended.
    browser.submit("/accounts/sign-in/", login="rui", password=PASSWORD)
    assert "Too many wrong attempts" in browser.text

    assert browser.send(link, "username=admin") == 403
    browser.submit(link, username="admin", password=PASSWORD, again=PASSWORD)

    with closing(database):
        # As during a long import: she is shown at once, and the viewing is stored afterwards.
        database.execute("UPDATE django_session SET expire_date = datetime('now', '+5 minutes')")
        database.execute("BEGIN IMMEDIATE")
        assert browser.send(f"{her_page}consent/") == 200
        viewings = "SELECT 1 FROM audit_event WHERE action = 'consent.viewed'"
        assert not database.execute(viewings).fetchall()
        # A database's errors quote the row, as PostgreSQL's do.
        for table, when in (
            ("patients_assessment", "INSERT"),
            ("exchange_upload", "UPDATE OF reach"),
        ):
            database.execute(
                f"CREATE TRIGGER broken_{table} BEFORE {when} ON {table} "
                f"BEGIN SELECT RAISE(ABORT, 'Failing row contains ({HER}, {MEASURE})'); END"
            )
        database.execute("COMMIT")

        rows = "".join(f"{HER}-{n},1.{n},{'a note ' * 200}\n" for n in range(250))
        values = {"patient_id": f"{HER}-2", "lbc": float(MEASURE)}
        assert [
            browser.upload("/imports/", f"patient_id,lbc,notes\n{rows}"),
            browser.submit("/assessments/new/", patient_id=f"{HER}-1", lbc="1.654321"),
            browser.send("/api/v1/score/", json.dumps(values)[:-1], **api),
            browser.send(f"/patients/{HER}/?lbc={MEASURE}"),
            browser.send(f"/patients/?{'&'.join([f'q={HER}'] * 15_000)}"),
            browser.send(f"/patients/?q={HER}", Host="elsewhere.invalid"),
        ] == [200, 500, 400, 404, 400, 400]
        wait_for(lambda: database.execute(viewings).fetchall(), "the viewing to be stored")
        wait_for(lambda: server.output.count("utils.IntegrityError") >= 2, "the worker's error")
        # This leaves her identifier in unused space, as SQLite now and then does by moving a row.
        database.execute("PRAGMA secure_delete=OFF")
        for table in ("patients_assessment", "exchange_upload"):
            database.execute(f"DROP TRIGGER broken_{table}")

    log = server.output.partition("Running at")[2]
    for place in ("500 at /assessments/new/", "403 at /accounts/welcome/<", "bcct_app.jobs"):
        assert place in log
    assert server.output.count(link) == 1  # Where it was printed on purpose.
    for secret in (HER, "654321", PASSWORD, key):
        assert secret not in server.output

    # Erasure leaves nothing of hers in the database's own files either, while they are open.
    assert files_holding(installation.data_dir, HER.encode())
    browser.submit(f"{her_page}erase/", identifier=HER)
    assert not files_holding(installation.data_dir, HER.encode())
