"""From an empty installation to a patient graded by a model trained on a real cohort."""

import re

import pytest
from playwright.sync_api import expect

from tests.fixtures.browser import PASSWORD, assert_accessible, choose, create_account
from tests.fixtures.waiting import patience_ms
from tests.system.browser.her_page import open_her_menu


def grade(page, identifier, lbc):
    page.get_by_role("link", name="Grade a patient").click()
    page.get_by_label("Patient identifier").fill(identifier)
    page.get_by_label("LBC (cm)").fill(lbc)
    choose(page, "Scar visibility", "Good")
    choose(page, "Colour difference", "Good")
    page.get_by_role("button", name="Save assessment").click()
    return page.locator("#result .verdict .badge")


def files_holding(folder, text):
    files = (path for path in folder.rglob("*") if path.is_file())
    return [path.name for path in files if text.encode() in path.read_bytes()]


@pytest.mark.parametrize("servers", ["embedded", "PostgreSQL and Redis"])
def test_grade_import_train_activate_and_erase(installation, page, reference_dir, request, servers):
    # Given a new installation, with its administrator signed in
    installation.forks_servers = False  # It loads its own libraries, and hashes in earnest.
    if servers != "embedded":
        installation.environment |= {
            "DATABASE_URL": request.getfixturevalue("postgresql_url"),
            "CELERY_BROKER_URL": request.getfixturevalue("redis_server").url,
        }
    server = installation.serve()
    create_account(page, server.link)
    page.get_by_role("button", name="Sign out").click()
    page.get_by_label("Username").fill("admin")
    page.get_by_label("Password").fill(PASSWORD)
    page.get_by_role("button", name="Sign in").click()

    # When a patient is entered, the published rule grades her
    expect(grade(page, "first", "1,2")).to_have_text("Good")
    expect(page.locator("#main")).to_contain_text("Coding assumed, not validated here")

    # When the Porto cohort is imported and an oSVM is trained on LBC
    page.get_by_role("link", name="Import", exact=True).click()
    page.get_by_label("File").set_input_files(reference_dir / "data/porto/assessments.csv")
    page.get_by_role("button", name="Check the file").click()
    page.get_by_role("button", name="Import 904 rows").click()
    expect(page.get_by_role("heading", name="The file has been imported")).to_be_visible()
    page.get_by_role("link", name="Admin panel").click()
    page.get_by_role("link", name="Train a model").click()
    for ratio in page.get_by_role("checkbox", name=re.compile("^p[A-Z]")).all():
        expect(ratio).to_be_checked()
        ratio.uncheck()
    page.get_by_role("checkbox", name="LBC", exact=True).check()
    page.get_by_role("radio", name="oSVM: the published method").check()
    page.get_by_role("button", name="Train", exact=True).click()

    # Then the report counts patients, not rows
    expect(page.get_by_role("heading", level=1)).to_contain_text(
        "113 patients", timeout=patience_ms(90)
    )
    accuracy = page.locator("#agreement").get_by_role("row", name="Accuracy")
    expect(accuracy.get_by_role("cell").first).to_contain_text("66%")
    assert_accessible(page)

    # When it is activated, it grades the next patient: Poor, where the published rule says Fair
    page.get_by_role("link", name="Activate this model").click()
    page.get_by_role("button", name="Confirm and grade again").click()
    expect(page.get_by_role("heading", name="Active models")).to_be_visible()
    expect(grade(page, "second", "6")).to_have_text("Poor")
    expect(page.locator("#main")).to_contain_text("osvm-1")

    # When a patient who was imported and trained on is erased, no stored file holds her
    if servers == "embedded":
        assert files_holding(installation.data_dir, "PT057")
    page.goto(f"{server.url}/patients/")
    page.get_by_label("Identifier, or part of it").fill("PT057")
    page.get_by_role("button", name="Search").click()
    assert "PT057" not in page.url
    open_her_menu(page).get_by_role("link", name="Erase this patient").click()
    page.get_by_label("Her identifier").fill("PT057")
    page.get_by_role("button", name="Erase for good").click()
    expect(page.get_by_text("The patient has been erased.")).to_be_visible()
    assert files_holding(installation.folder, "PT057") == []
    assert "PT057" not in installation.run("dumpdata", "--all", "--skip-checks").stdout
    assert "Traceback" not in server.output
