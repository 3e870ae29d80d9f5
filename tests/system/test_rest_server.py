"""One real server, used from a shell, by a fuzzer and in a browser."""

import os
import shutil
import sqlite3
from contextlib import closing

import pytest
import requests
import schemathesis
from hypothesis import HealthCheck, Phase, given, seed, settings
from playwright.sync_api import expect

from tests.api.clients import ASSESSMENT, CASE
from tests.fixtures.browser import assert_accessible, create_account
from tests.fixtures.processes import Installation
from tests.fixtures.waiting import patience, wait_for
from tests.system.manual import run_examples

# For each operation, valid and invalid. Raise it to search harder.
EXAMPLES = int(os.environ.get("BCCT_TEST_FUZZ_EXAMPLES", "6"))
SET_UP = """
from bcct_app.accounts.keys import create_key
from tests.factories import ACTOR
print(*(create_key(actor=ACTOR, name=scope, scope=scope) for scope in ("write", "train")))
"""


@pytest.fixture(scope="module")
def server(tmp_path_factory, migrated_database):
    installation = Installation(tmp_path_factory.mktemp("api"))
    shutil.copytree(migrated_database, installation.data_dir)
    installation.environment["BCCT_API_CALLS_PER_MINUTE"] = "100000"
    keys = installation.python(SET_UP).split()
    try:
        server = installation.serve()
        server.installation, server.api, server.key = installation, f"{server.url}/api/v1/", keys[0]
        server.writer, server.trainer = ({"Authorization": f"Bearer {key}"} for key in keys)
        yield server
    finally:
        installation.close()


def test_the_examples_in_the_manual_print_what_it_says(server):
    assert run_examples("api.md", server.installation, server) == 7


def test_grading_and_reading_go_on_during_an_import_and_are_audited_after_it(server):
    path = server.installation.data_dir / "bcct.sqlite3"
    with closing(sqlite3.connect(path, timeout=patience(30), isolation_level=None)) as database:

        def audited():
            query = "SELECT count(*) FROM audit_event WHERE actor = 'key:train'"
            return database.execute(f"{query} AND action LIKE 'api.%'").fetchone()[0]

        database.execute("BEGIN IMMEDIATE")  # The lock that an import holds.
        before, options = audited(), {"headers": server.trainer, "timeout": patience(20)}
        assert requests.post(f"{server.api}score/", json=CASE, **options).status_code == 200
        assert requests.get(f"{server.api}assessments/", **options).status_code == 200
        database.execute("COMMIT")
        wait_for(lambda: audited() == before + 2, "the two calls to reach the trail")


def test_generated_calls_find_no_server_error_and_no_reply_outside_the_schema(server):
    schema = schemathesis.openapi.from_url(f"{server.api}schema/")
    checks = schemathesis.checks
    wanted = [
        checks.not_a_server_error,
        checks.status_code_conformance,
        checks.content_type_conformance,
        checks.response_headers_conformance,
        checks.response_schema_conformance,
    ]
    real, statuses = _real_parameters(server), set()
    operations = [result.ok() for result in schema.get_all_operations()]
    for operation in operations:
        is_training = operation.label == "POST /api/v1/models/"
        headers = (server.trainer if is_training else server.writer) | {"If-Match": "*"}
        resource = operation.path.split("/")[3]
        for case in _generated(operation):
            case.path_parameters = real.get(resource, case.path_parameters)
            statuses.add(case.call_and_validate(headers=headers, checks=wanted).status_code)
    assert len(operations) > 25
    assert statuses >= {200, 201, 400, 404, 409, 422}
    assert "Traceback" not in server.output


def _generated(operation):
    cases = []
    for mode in schemathesis.GenerationMode:

        @seed(2007)
        @settings(
            max_examples=EXAMPLES,
            deadline=None,
            database=None,
            phases=[Phase.generate],
            suppress_health_check=list(HealthCheck),
        )
        @given(operation.as_strategy(generation_mode=mode))
        def collect(case):
            cases.append(case)

        collect()
    return cases


def _real_parameters(server):
    """A generated id would never get past the 404."""
    options = {"headers": server.writer}
    body = ASSESSMENT | {"patient_id": "FUZZED"}
    assessment = requests.post(f"{server.api}assessments/", json=body, **options).json()
    file = {"file": ("synthetic.csv", "patient_id,lbc (cm)\nF1,1.5\nF2,wide\n")}
    run = requests.post(f"{server.api}imports/", files=file, **options).json()
    return {
        "assessments": {"id": assessment["id"]},
        "patients": {"id": assessment["patient"]},
        "imports": {"id": run["id"]},
        "models": {"name": "published-rule"},
    }


def _authorize(page, key):
    page.get_by_role("button", name="Authorize", exact=True).click()
    page.get_by_label("auth-bearer-value").fill(key)
    page.get_by_role("button", name="Apply credentials").click()
    page.get_by_role("button", name="Close").last.click()
    expect(page.locator(".btn.authorize.locked")).to_be_visible()


def _assert_forgotten(page, key):
    expect(page.locator(".live-responses-table")).to_have_count(0)
    expect(page.locator(".btn.authorize.unlocked")).to_be_visible()
    assert key not in page.content()
    assert key not in page.evaluate("JSON.stringify([localStorage, sessionStorage])")


def test_the_docs_page_grades_and_uploads_and_forgets_it_all_when_left(server, page):
    loaded = []
    page.on("request", lambda request: loaded.append(request.url))
    page.clock.install()
    page.goto(f"{server.api}docs/")
    _authorize(page, server.key)
    page.get_by_text("Grade a case").click()
    page.get_by_role("button", name="Try it out").click()
    page.get_by_role("button", name="Execute").click()
    expect(page.locator(".live-responses-table")).to_contain_text('"predicted_grade": "good"')
    assert_accessible(page)

    page.get_by_text("Grade a case").click()
    page.get_by_text("Upload a file").click()
    page.get_by_role("button", name="Try it out").click()
    vague = b"patient_id,assessed_on,lbc (cm),notes\nB1,03/04/2024,1.5,Synthetic\n"
    file = {"name": "synthetic.csv", "mimeType": "text/csv", "buffer": vague}
    page.locator("input[type=file]").set_input_files(file)
    page.get_by_role("button", name="Execute").click()
    # The page has not answered the question of day and month for its user.
    expect(page.locator(".live-responses-table")).to_contain_text('"answer": null')
    assert all(url.startswith((server.url, "data:")) for url in loaded)

    # Left idle, with nobody signed in.
    page.clock.fast_forward("01:00:00")
    _assert_forgotten(page, server.key)

    # Its reader signs in, and then out, in another tab.
    other = page.context.new_page()
    create_account(other, server.link)
    expect(page.get_by_role("button", name="Sign out")).to_be_visible()
    _authorize(page, server.key)
    other.get_by_role("button", name="Sign out").click()
    _assert_forgotten(page, server.key)
